// One sheet for questions: a name, a folder, or the actions of a row.
{
  const { make } = leaf;
  const title = make("b");
  const close = make("button", { className: "icon-button", ariaLabel: "Close", textContent: "✕" });
  const body = make("div");
  const sheet = make("div", { className: "sheet asking", popover: "auto", role: "dialog" });
  sheet.append(make("div", { className: "sheet-top" }, title, close), body);
  close.onclick = () => sheet.hidePopover();
  document.body.append(sheet);
  leaf.load("lazy/writing/manage.css");

  const open = (heading, ...content) => {
    title.textContent = sheet.ariaLabel = heading;
    body.replaceChildren(...content);
    body.onclick = null;
    // After the tap that led here has closed its own sheet.
    queueMicrotask(() => sheet.matches(":popover-open") || sheet.showPopover());
  };

  leaf.sheet = {
    close: () => sheet.hidePopover(),

    async fetch(heading, url) {
      try {
        const html = await leaf.send("GET", url);
        open(heading);
        body.innerHTML = html;
        return true;
      } catch (error) {
        sheet.hidePopover();
        leaf.toast(error.message, "Close", () => {});
      }
    },

    // `use` gets the name. If it fails, the sheet stays and says why.
    askName(heading, verb, value, use) {
      const field = make("input", { value, required: true, ariaLabel: "Name", placeholder: "Name", autocomplete: "off" });
      const problem = make("p", { className: "notice bad", role: "alert", hidden: true });
      const button = make("button", { className: "button primary", textContent: verb });
      const form = make("form", { className: "form" }, field, problem, button);
      form.onsubmit = async (event) => {
        event.preventDefault();
        button.disabled = true;
        await use(field.value).catch((error) => Object.assign(problem, { textContent: error.message, hidden: false }));
        button.disabled = false;
      };
      open(heading, form);
      queueMicrotask(() => {
        field.focus();
        field.setSelectionRange(0, value.lastIndexOf(".") > 0 ? value.lastIndexOf(".") : value.length);
      });
    },

    async askFolder(heading, verb, folder, use) {
      const go = (to) => leaf.sheet.askFolder(heading, verb, to, use);
      if (!(await leaf.sheet.fetch(heading, leaf.at("places", folder)))) return;
      body.querySelector("[data-here]")?.replaceChildren(verb);
      body.querySelector("button")?.focus({ preventScroll: true });
      body.onclick = ({ target }) => {
        const { go: to, here, newIn } = target.closest("button")?.dataset ?? {};
        if (to !== undefined) go(to);
        else if (here) (sheet.hidePopover(), use(here));
        else if (newIn) {
          const create = async (name) => go((await leaf.send("POST", leaf.at("new-folder", newIn), { name })).location);
          leaf.sheet.askName("New folder", "Create", "", create);
        }
      };
    },
  };
}
