// These are the keyboard shortcuts of every signed-in page. The sheet "Keys" lists them.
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

const SHORTCUTS = {
  "/": () => focusSearch(document.getElementById("q")),
  j: () => focusRow(1),
  k: () => focusRow(-1),
  "[": () => document.querySelector("a[rel=prev]")?.click(),
  "]": () => document.querySelector("a[rel=next]")?.click(),
  c: () => document.querySelector("[data-writes]") && location.assign(`${basePath}/capture`),
  e: () => document.querySelector(".bar [aria-label=Edit]")?.click(),
  "?": () => document.getElementById("keys").togglePopover(),
};

document.addEventListener("keydown", (event) => {
  const shortcut = document.getElementById("list") && SHORTCUTS[event.key];
  if (!shortcut || isTyping(event) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  shortcut();
});
on("keydown", "form:is(.correction, .capture)", (form, { key, ctrlKey, metaKey }) => {
  if ((ctrlKey || metaKey) && key === "Enter") form.requestSubmit();
});
