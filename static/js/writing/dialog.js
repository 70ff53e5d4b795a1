// One sheet asks for a name, a choice or a folder, or offers the actions of a row.
import { addStylesheet, createElement, swapFromPage, toast } from "../app.js";
import { send, urlFor } from "./requests.js";

export const closeDialog = () => sheet.hidePopover();

const title = createElement("b");
const close = createElement("button", { className: "icon-button", ariaLabel: "Close", onclick: closeDialog }, "✕");
const header = createElement("div", { className: "sheet-top" }, title, close);
const body = createElement("div");
const sheet = createElement("div", { className: "sheet dialog", role: "dialog" }, header, body);
sheet.setAttribute("popover", "");
body.setAttribute("hx-sync", "this:replace");
document.body.append(sheet);
addStylesheet("writing/manage");

// Opens a sheet, as a menu at a point of the window if one is given.
export const showSheet = (shown, point) => {
  shown.classList.toggle("at-pointer", Boolean(point));
  if (!shown.matches(":popover-open")) shown.showPopover();
  if (!point) return;
  shown.style.setProperty("--x", `${Math.max(Math.min(point.x, innerWidth - shown.offsetWidth - 8), 0)}px`);
  shown.style.setProperty("--y", `${Math.max(Math.min(point.y, innerHeight - shown.offsetHeight - 8), 0)}px`);
  shown.addEventListener("beforetoggle", () => shown.classList.remove("at-pointer"), { once: true });
};

// Resolves once the sheet is open. The tap that led here closes its own sheet first.
const openDialog = async (heading, onclick = null, point = null) => {
  title.textContent = sheet.ariaLabel = heading;
  body.onclick = onclick;
  await Promise.resolve();
  showSheet(sheet, point);
};

// Fills a part of the sheet with the `data-dialog` element at `url`, and resolves to whether it could.
const fill = async (part, url) => {
  const { swapped, problem } = await swapFromPage("GET", url, { source: part, select: "[data-dialog]" });
  if (problem) {
    closeDialog();
    toast(problem, "Close");
  }
  return swapped;
};

export const showMenu = async (heading, url, point) => {
  if (!(await fill(body, url))) return;
  await openDialog(heading, null, point);
  body.querySelector(".choice").focus();
};

// If `useName` fails, the sheet stays and says why.
export const askName = async (heading, verb, value, useName, { whole = false } = {}) => {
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
  await openDialog(heading);
  field.focus();
  field.setSelectionRange(0, !whole && value.lastIndexOf(".") > 0 ? value.lastIndexOf(".") : value.length);
};

// Resolves to the label that is chosen, of which the last is the usual one, or to null if the sheet is closed.
export const askChoice = async (heading, text, labels) => {
  const buttons = labels.map((label) => createElement("button", { className: "button" }, label));
  buttons.at(-1).classList.add("primary");
  const row = createElement("div", { className: "button-row" }, ...buttons);
  body.replaceChildren(createElement("div", { className: "form" }, createElement("p", {}, text), row));
  let chosen = null;
  await openDialog(heading, ({ target }) => {
    chosen = target.closest("button")?.textContent;
    if (chosen) closeDialog();
  });
  buttons.at(-1).focus();
  await new Promise((resolve) => sheet.addEventListener("beforetoggle", resolve, { once: true }));
  return chosen;
};

// Shows a search field above what `urlOf(query)` gives. The arrow keys mark a `data-option`, and Enter presses it.
// Returns a function that loads the results again, for an empty field.
export const askWithSearch = (heading, placeholder, urlOf, { onclick, onload, focus }) => {
  const field = createElement("input", { type: "search", placeholder, ariaLabel: placeholder, autocomplete: "off", spellcheck: false });
  const results = createElement("div", { className: "found" });
  const status = createElement("p", { className: "visually-hidden", role: "status" });
  results.setAttribute("hx-sync", "this:replace");
  const options = () => [...results.querySelectorAll("[data-option]")];
  const marked = () => results.querySelector(".marked");
  const mark = (option) => {
    marked()?.classList.remove("marked");
    option?.classList.add("marked");
    option?.scrollIntoView({ block: "nearest" });
    status.textContent = option?.ariaLabel ?? option?.textContent ?? "";
  };
  let loading;
  const load = () => {
    loading = fill(results, urlOf(field.value.trim())).then((swapped) => {
      if (!swapped) return;
      onload?.(results);
      mark(results.querySelector("[data-option=first]") ?? options()[0]);
    });
  };
  field.oninput = load;
  field.onkeydown = async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    // A search field would take Escape to empty itself.
    if (event.key === "Escape") closeDialog();
    if (event.isComposing || !(step || ["Enter", "Escape"].includes(event.key))) return;
    event.preventDefault();
    // A quick typist presses Enter before the matches have come.
    for (let awaited; awaited !== loading; await awaited) awaited = loading;
    if (step) mark(options().at((options().indexOf(marked()) + step) % options().length));
    else if (sheet.matches(":popover-open")) marked()?.click();
  };
  body.replaceChildren(createElement("div", { className: "form" }, field), results, status);
  // A phone's keyboard would cover the places that are offered.
  const takesFocus = focus || matchMedia("(any-pointer: fine)").matches;
  const start = () => {
    field.value = "";
    load();
    if (takesFocus) field.focus();
  };
  openDialog(heading, onclick).then(start);
  return start;
};

// Opens on the recent and pinned folders, and those around `folder`. With `inside` it opens in that folder.
export const askFolder = (heading, verb, folder, useFolder, { inside = false } = {}) => {
  let [shown, isBrowsing] = [folder, inside];
  const urlOf = (q) => `${urlFor("places", shown)}?${new URLSearchParams(isBrowsing ? { q } : { q, start: 1 })}`;
  const create = async (name) => {
    const { location: made } = await send("POST", urlFor("new-folder", shown), { name });
    askFolder(heading, verb, made, useFolder, { inside: true });
  };
  const onclick = ({ target }) => {
    const { go, here, newFolder } = target.closest("button")?.dataset ?? {};
    if (go !== undefined) {
      [shown, isBrowsing] = [go || folder, Boolean(go)];
      reload();
    } else if (newFolder !== undefined) askName("New folder", "Create", "", create);
    else if (here) {
      closeDialog();
      useFolder(here);
    }
  };
  const onload = (results) => {
    for (const button of results.querySelectorAll("[data-here]")) {
      const isRow = !button.matches(".primary");
      button.textContent = isRow || verb === "Choose" ? verb : `${verb} here`;
      if (isRow) button.ariaLabel = `${verb}: ${button.dataset.here}`;
    }
  };
  const reload = askWithSearch(heading, "Find a folder", urlOf, { onclick, onload });
};
