// Rows of a folder are selected where they stand. The selection is a set of paths, so it can hold rows that aren't loaded.
import { on, onContent, listUrl, setListUrl, toast, wideScreen } from "../app.js";
import { folderOf, send, urlFor } from "../writing/requests.js";

let selected = new Set();
// A range reaches from the anchor. The cursor is the row that has the focus, or had it last.
let [folder, anchor, cursor] = [];
// By touch, a tap selects only after Select was chosen.
let isSelecting = false;
let loadingAll;
// The cursor is on a row that has yet to come, as after a rename.
let wantsFocus = false;
// What a change brings is selected, unless the person has gone on to select something else meanwhile.
let followsChange = false;
let openPath;

const view = () => document.querySelector(".folder-view");
const total = () => Number(document.querySelector("[data-shows]").dataset.total);
export const shownFolder = () => document.querySelector("[data-shows]")?.dataset.shows;
export const items = () => [...document.querySelectorAll("#list .item")];
export const itemAt = (path) => items().find(({ dataset }) => dataset.item === path);
export const linkOf = (item) => item.querySelector("[data-row]");
export const cursorItem = () => itemAt(cursor);
export const isSelected = (item) => selected.has(item.dataset.item);
export const selectionSize = () => selected.size;

// Returns undefined for a path that has no row.
export const isFolder = (path) => itemAt(path)?.hasAttribute("data-folder");

// A photo's tile stands for its RAW file, its clip and its sidecars too, so that they stay together.
export const pathsOf = ({ dataset }) => [dataset.item, ...(dataset.companions?.split("/") ?? []).map((name) => `${folder}/${name}`)];
export const isOneItem = (paths) => paths.length === 1 || (Boolean(itemAt(paths[0])) && `${pathsOf(itemAt(paths[0]))}` === `${paths}`);

// Resolves to what an action applies to: the selection, or else the row that has the focus.
export const chosenPaths = async () => {
  await loadingAll;
  const focused = document.activeElement.closest("#list .item");
  return selected.size || !focused ? [...selected] : pathsOf(focused);
};

const showSelection = () => {
  const count = selected.size;
  if (!view()) return;
  for (const item of items()) {
    item.classList.toggle("selected", isSelected(item));
    item.querySelector("input").checked = isSelected(item);
  }
  view().classList.toggle("selecting", isSelecting || count > 0);
  view().querySelector("[data-total-label]").textContent = `${total().toLocaleString("en")} item${total() === 1 ? "" : "s"}`;
  view().querySelector("[data-count]").textContent = count ? `${count.toLocaleString("en")} selected` : "Select";
  for (const button of view().querySelectorAll(".selection-actions button")) button.disabled = !count;
  for (const part of view().querySelectorAll("[data-if-one]")) part.hidden = !isOneItem([...selected]);
  const isAll = count > 0 && count >= total();
  view().querySelector("button[data-all]").textContent = isAll ? "None" : "All";
  Object.assign(view().querySelector("input[data-all]") ?? {}, { checked: isAll, indeterminate: count > 0 && !isAll });
};

export const setSelection = (paths, keepsSelecting = false) => {
  selected = new Set(paths);
  for (const item of document.querySelectorAll("#list [data-companions]")) {
    for (const path of pathsOf(item).slice(1)) selected[isSelected(item) ? "add" : "delete"](path);
  }
  isSelecting = keepsSelecting;
  followsChange = false;
  showSelection();
};

export const startSelecting = (paths) => setSelection(paths.filter((path) => path !== folder), true);

export const selectAll = () => {
  const asked = folder;
  const use = ({ names }) => asked === folder && setSelection(names.map((name) => `${asked}/${name}`), isSelecting);
  if (!view().querySelector(".next-page, .month-before")) setSelection(items().map(({ dataset }) => dataset.item), isSelecting);
  else loadingAll = send("GET", urlFor("select", asked) + (listUrl().searchParams.has("clutter") ? "?clutter" : "")).then(use, (error) => toast(error.message, "Close"));
};

export const focusItem = (item, { scroll = true } = {}) => {
  cursor = item.dataset.item;
  linkOf(item).focus({ preventScroll: true });
  if (scroll) item.scrollIntoView({ block: "nearest" });
};

// Selects a row alone, or with `toggle` adds or drops it. With `range`, all from the anchor to it is selected.
export const selectItem = (item, { range = false, toggle = false } = {}) => {
  const [all, path] = [items().map(({ dataset }) => dataset.item), item.dataset.item];
  if (!range || !all.includes(anchor)) anchor = range && all.includes(cursor) ? cursor : path;
  const ends = [all.indexOf(anchor), all.indexOf(path)];
  const reached = all.slice(Math.min(...ends), Math.max(...ends) + 1);
  const kept = toggle ? [...selected] : [];
  const drops = toggle && !range && selected.has(path);
  cursor = path;
  setSelection(drops ? kept.filter((each) => each !== path) : [...kept, ...reached], isSelecting && toggle);
};

// Returns whether a tap on a row selects it, and does not open it.
export const tapSelects = () => isSelecting || (!wideScreen.matches && selected.size > 0);

on("click", "[data-all]", () => (selected.size && selected.size >= total() ? setSelection([], isSelecting) : selectAll()));
on("click", "[data-select-none]", () => setSelection([]));
on("focusin", "#list .item", ({ dataset }) => {
  cursor = dataset.item;
});

document.addEventListener("pocketleaf:changing", () => {
  followsChange = true;
});

// Rows that have gone are taken out at once, and the focus goes on to the next. A renamed one keeps its place.
document.addEventListener("pocketleaf:changed", ({ detail: { moves } }) => {
  const left = new Map(moves.filter(([from, to]) => from && from !== to && folderOf(from) === folder));
  const arrived = moves.filter(([from, to]) => followsChange && to && from !== to && folderOf(to) === folder).map(([, to]) => to);
  const [all, hadFocus] = [items(), document.activeElement.matches("body, #list *, .activity *, #toast *")];
  const index = all.indexOf(cursorItem());
  const stays = ({ dataset }) => !left.has(dataset.item);
  const next = left.has(cursor) && (all.slice(index).find(stays) ?? all.slice(0, index).findLast(stays));
  for (const item of all) if (!stays(item) && !arrived.includes(left.get(item.dataset.item))) item.remove();
  if (next && hadFocus && !arrived.length) focusItem(next, { scroll: false });
  if (arrived.length) [cursor, wantsFocus] = [arrived[0], hadFocus];
  const remaining = [...selected].filter((path) => !left.has(path));
  if (!followsChange) setSelection(remaining, isSelecting);
  else setSelection(wideScreen.matches && arrived.length ? arrived : left.size ? remaining : []);
});

onContent(() => {
  if (shownFolder() !== folder) {
    [folder, selected, anchor, cursor, wantsFocus] = [shownFolder(), new Set(), null, null, false];
    const url = listUrl();
    isSelecting = Boolean(folder) && url.searchParams.has("select");
    url.searchParams.delete("select");
    if (isSelecting) setListUrl(url);
  }
  // Previous and Next in the preview take a selection of one along.
  const nowOpen = document.querySelector(".item:has([aria-current])")?.dataset.item;
  if (nowOpen && nowOpen !== openPath && isOneItem([...selected]) && selected.has(openPath)) selectItem(itemAt(nowOpen));
  openPath = nowOpen;
  if (wantsFocus && cursorItem()) {
    wantsFocus = false;
    if (!document.querySelector(":popover-open")) focusItem(cursorItem());
  }
  showSelection();
});
