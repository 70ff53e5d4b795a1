// One sheet asks for a name or a folder, or offers the actions of a row.
import { createElement, staticPath, swapFromPage, toast } from "../app.js";
import { send, urlFor } from "./requests.js";

export const closeDialog = () => sheet.hidePopover();

const title = createElement("b");
const close = createElement("button", { className: "icon-button", ariaLabel: "Close", onclick: closeDialog }, "✕");
const header = createElement("div", { className: "sheet-top" }, title, close);
const body = createElement("div");
const sheet = createElement("div", { className: "sheet dialog", popover: "auto", role: "dialog" }, header, body);
document.body.append(sheet);
document.head.append(createElement("link", { rel: "stylesheet", href: `${staticPath}css/writing/manage.css` }));

const openDialog = (heading, onclick = null) => {
  title.textContent = sheet.ariaLabel = heading;
  body.onclick = onclick;
  // The tap that led here closes its own sheet first.
  queueMicrotask(() => sheet.matches(":popover-open") || sheet.showPopover());
};

// Shows the `data-dialog` element at `url`, and resolves to whether it could.
export const loadDialog = async (heading, url, onclick) => {
  const { swapped, problem } = await swapFromPage("GET", url, { source: body, select: "[data-dialog]" });
  if (swapped) openDialog(heading, onclick);
  else if (problem) {
    closeDialog();
    toast(problem, "Close");
  }
  return swapped;
};

// If `useName` fails, the sheet stays and says why.
export const askName = (heading, verb, value, useName) => {
  const field = createElement("input", { value, required: true, ariaLabel: "Name", placeholder: "Name", autocomplete: "off" });
  const problem = createElement("p", { className: "notice bad", role: "alert", hidden: true });
  const button = createElement("button", { className: "button primary" }, verb);
  const onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    await useName(field.value).catch((error) => Object.assign(problem, { textContent: error.message, hidden: false }));
    button.disabled = false;
  };
  body.replaceChildren(createElement("form", { className: "form", onsubmit }, field, problem, button));
  openDialog(heading);
  queueMicrotask(() => {
    field.focus();
    field.setSelectionRange(0, value.lastIndexOf(".") > 0 ? value.lastIndexOf(".") : value.length);
  });
};

export const askFolder = async (heading, verb, folder, useFolder) => {
  const enter = (other) => askFolder(heading, verb, other, useFolder);
  const create = async (name) => enter((await send("POST", urlFor("new-folder", folder), { name })).location);
  const onclick = ({ target }) => {
    const { go, here, newFolder } = target.closest("button")?.dataset ?? {};
    if (go !== undefined) enter(go);
    else if (newFolder !== undefined) askName("New folder", "Create", "", create);
    else if (here) {
      closeDialog();
      useFolder(here);
    }
  };
  if (!(await loadDialog(heading, urlFor("places", folder), onclick))) return;
  body.querySelector("[data-here]")?.replaceChildren(verb);
  body.querySelector("button")?.focus({ preventScroll: true });
};
