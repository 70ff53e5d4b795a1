// These are the keyboard shortcuts of every signed-in page. The sheet "Keys" lists them, and those of a folder.
import { basePath, isTyping, on, wideScreen } from "./page.js";
import { listRows } from "./list-position.js";

const focusRow = (step) => {
  const rows = listRows();
  const from = rows.includes(document.activeElement) ? document.activeElement : rows.find((row) => row.ariaCurrent);
  const row = rows[Math.max(rows.indexOf(from) + step, 0)];
  row?.focus();
  if (wideScreen.matches && row?.matches("[data-open]")) row.click();
};

const focusSearch = (field) => (field ? field.select() : location.assign(`${basePath}/search`));
const press = (selector) => [...document.querySelectorAll(selector)].find((each) => each.offsetParent)?.click();

const SHORTCUTS = {
  "/": () => focusSearch(document.getElementById("q")),
  j: () => focusRow(1),
  k: () => focusRow(-1),
  "[": () => document.querySelector("a[rel=prev]")?.click(),
  "]": () => document.querySelector("a[rel=next]")?.click(),
  c: () => document.querySelector("[data-writes]") && location.assign(`${basePath}/capture`),
  e: () => document.querySelector(".bar [aria-label=Edit]")?.click(),
  w: () => press("[data-widen-pane]"),
  // What was typed into a form would be lost.
  Escape: () => press("#pane:not(:has(> .form, .guide .form)) [data-close-pane]"),
  "?": () => document.getElementById("keys").togglePopover(),
};

// In a sheet, the arrow keys go from choice to choice, as in a menu.
const focusChoice = (sheet, step) => {
  const choices = [...sheet.querySelectorAll(".choice")].filter((each) => each.offsetParent);
  const index = choices.indexOf(document.activeElement);
  choices.at(index < 0 ? Math.min(step, 0) : (index + step) % choices.length)?.focus();
  return choices.length;
};

document.addEventListener("keydown", (event) => {
  if (!document.getElementById("list") || event.defaultPrevented) return;
  const [sheet, hasModifier] = [document.querySelector(":popover-open"), event.ctrlKey || event.metaKey];
  if (hasModifier && event.key === "k") {
    event.preventDefault();
    document.querySelector("[data-go-to]").click();
  }
  if (isTyping(event) || hasModifier) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (sheet && step && focusChoice(sheet, step)) event.preventDefault();
  const shortcut = (!sheet || (sheet.id === "keys" && event.key !== "Escape")) && SHORTCUTS[event.key];
  if (!shortcut) return;
  event.preventDefault();
  shortcut();
});
on("keydown", "form:is(.correction, .capture)", (form, { key, ctrlKey, metaKey }) => {
  if ((ctrlKey || metaKey) && key === "Enter") form.requestSubmit();
});
