// Go to finds a screen, a folder, a project or a file by a few letters.
import { basePath } from "../app.js";
import { askWithSearch, closeDialog } from "../writing/dialog.js";

export const goTo = () =>
  askWithSearch("Go to", "A folder, a file or a screen", (q) => `${basePath}/go?${new URLSearchParams({ q })}`, {
    onclick: ({ target }) => target.closest("a") && closeDialog(),
    focus: true,
  });

// On a desktop this module is loaded ahead, so that no key after Ctrl+K is lost.
document.querySelector("[data-go-to]").onclick = goTo;
