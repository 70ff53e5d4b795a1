// More of a long file in place, in both directions, and following a log as it grows.
{
  const FOLLOW_MS = 2000;
  const pieces = (preview) => preview.querySelector("[data-pieces]");

  const load = async (url) => {
    const response = await fetch(url);
    const preview = new DOMParser().parseFromString(await response.text(), "text/html").querySelector(".preview");
    if (!preview || !pieces(preview)) throw new Error("The answer is not a part of the file.");
    return preview;
  };

  const scroller = (element) => {
    while ((element = element.parentElement)) {
      if (/auto|scroll/.test(getComputedStyle(element).overflowY) && element.scrollHeight > element.clientHeight) return element;
    }
    return document.scrollingElement;
  };

  const extend = async (link) => {
    const here = pieces(link.closest(".preview"));
    const loaded = await load(link.href);
    loaded.querySelector("#match")?.removeAttribute("id");
    if (link.dataset.more === "later") {
      here.append(...pieces(loaded).childNodes);
      link.after(...loaded.querySelectorAll("[data-follow]"));
    } else {
      // Safari does not keep the place when something is added above it.
      const anchor = here.firstElementChild;
      const top = anchor.getBoundingClientRect().top;
      here.prepend(...pieces(loaded).childNodes);
      scroller(here).scrollBy(0, anchor.getBoundingClientRect().top - top);
    }
    if (here.querySelector("[data-diagram]")) leaf.load("lazy/diagram.js");
    here.dispatchEvent(new Event("extended", { bubbles: true }));
    const next = loaded.querySelector(`[data-more="${link.dataset.more}"]`);
    if (next) link.href = next.href;
    else link.remove();
  };

  const follow = async (button, turn) => {
    const preview = button.closest(".preview");
    const following = () => button.isConnected && button.turn === turn;
    while (following()) {
      // A failed round is tried again: the server may be restarting.
      const loaded = document.hidden ? null : await load(button.dataset.follow).catch(() => null);
      const reading = button.getBoundingClientRect().top > innerHeight;
      if (loaded && following() && !reading && pieces(loaded).textContent !== pieces(preview).textContent) {
        pieces(preview).replaceChildren(...pieces(loaded).childNodes);
        preview.querySelector('[data-more="earlier"]')?.remove();
        pieces(preview).parentElement.before(...loaded.querySelectorAll('[data-more="earlier"]'));
        button.scrollIntoView({ block: "center" });
      }
      await new Promise((resolve) => setTimeout(resolve, FOLLOW_MS));
    }
  };

  // A link marked `data-eager` opens itself as it comes near, so pages follow one another as you scroll.
  const near = new IntersectionObserver((links) => {
    for (const { target, isIntersecting } of links) if (isIntersecting) open(target).catch(() => {});
  }, { rootMargin: "0px 0px 1200px" });
  const watch = () => document.querySelectorAll("a[data-eager]").forEach((link) => near.observe(link));

  const open = async (link) => {
    if (link.ariaBusy) return;
    link.ariaBusy = "true";
    await extend(link).finally(() => (link.ariaBusy = null));
    near.unobserve(link);
    watch();
  };

  leaf.onContent(watch);
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-more]");
    const button = event.target.closest("[data-follow]");
    if (link) {
      event.preventDefault();
      open(link).catch(() => location.assign(link.href));
    } else if (button) {
      button.turn = button.turn ? null : Symbol();
      button.ariaPressed = Boolean(button.turn);
      if (button.turn) follow(button, button.turn);
    }
  }, true);
}
