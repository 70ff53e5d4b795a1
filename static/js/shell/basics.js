// What the other scripts share. They are joined into one file, this one first.
const leaf = {
  base: document.documentElement.dataset.base,
  wide: matchMedia("(min-width: 1000px)"),

  // Also for elements that arrive later.
  on(type, selector, handle) {
    document.addEventListener(type, (event) => {
      const element = event.target.closest?.(selector);
      if (element && !event.defaultPrevented) handle(element, event);
    });
  },

  // A click that means "go there", not "open in a new tab".
  onFollow(selector, handle) {
    leaf.on("click", selector, (link, event) => {
      if (!(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) handle(link, event);
    });
  },

  // Now, and whenever a part of the page is replaced.
  onContent(handle) {
    handle();
    document.addEventListener("htmx:after:swap", () => handle());
  },

  remember(facts, url) {
    history.replaceState({ ...history.state, ...facts }, "", url);
  },

  toast(text, action, act) {
    const box = document.createElement("div");
    box.append(Object.assign(document.createElement("span"), { textContent: text }));
    if (action) {
      const onclick = () => (box.remove(), act());
      box.append(Object.assign(document.createElement("button"), { textContent: action, onclick }));
    }
    document.getElementById("toast").replaceChildren(box);
    setTimeout(() => box.remove(), action ? 10000 : 3000);
    return box;
  },
};
