// These keys work in a folder, unless the focus is in the pane, the side bar, a field or a sheet.
import { closePane, isTyping, loadRows, wideScreen } from "../app.js";
import { undoLast } from "../writing/changes.js";
import { ACTIONS, readClipboard } from "../writing/file-actions.js";
import { followWithPreview, openFolder, preview } from "./pointer.js";
import { chosenPaths, cursorItem, focusItem, isOneItem, items, linkOf, pathsOf, selectAll, selectItem, selectionSize, setSelection, shownFolder } from "./selection.js";

// An action is possible where the page offers its button.
const offers = (action) => document.querySelector(`.folder-view [data-action=${action}], #add [data-action=${action}]`);

// In the pane, an action is meant for the file that is open there.
const onChosen = (action) => async ({ target }) => {
  const open = document.querySelector(".item:has([aria-current])");
  const chosen = target.id === "pane" ? [] : await chosenPaths();
  const paths = chosen.length || !open ? chosen : pathsOf(open);
  if (paths.length && offers(action) && (action !== "rename" || isOneItem(paths))) ACTIONS[action](paths);
};
const onFolder = (action) => () => offers(action) && ACTIONS[action]([shownFolder()]);

const firstItem = () => document.querySelector(".item:has([data-came-from], [aria-current])") ?? items()[0];

const columns = () => {
  const tiles = document.querySelector("#list .tiles");
  return tiles ? getComputedStyle(tiles).gridTemplateColumns.split(" ").length : 1;
};

// Returns how many items on the one below or above the cursor is. A month's last row may be short.
const stepsToRow = (direction) => {
  const [all, from] = [items(), cursorItem()];
  if (!from || columns() === 1) return direction;
  const onward = direction > 0 ? all.slice(all.indexOf(from) + 1) : all.slice(0, all.indexOf(from)).reverse();
  const top = onward.find(({ offsetTop }) => offsetTop !== from.offsetTop)?.offsetTop;
  const nearest = onward.filter(({ offsetTop, offsetLeft }) => offsetTop === top && offsetLeft <= from.offsetLeft).at(direction > 0 ? -1 : 0);
  return nearest ? direction * (onward.indexOf(nearest) + 1) : direction * columns();
};
const rowsOnScreen = () => Math.max(Math.floor(innerHeight / items()[0].offsetHeight) - 4, 1);

// Shift selects the rows on the way, and Ctrl leaves the selection as it is.
const moveCursor = (steps) => async (event) => {
  if (!items().length) return;
  const [from, by] = [cursorItem(), steps()];
  const index = items().indexOf(from ?? firstItem()) + (from || !Number.isFinite(by) ? by : 0);
  if (index >= items().length) await loadRows(index + 1);
  const item = items()[Math.min(Math.max(index, 0), items().length - 1)];
  if (event.shiftKey || !(event.ctrlKey || event.metaKey)) selectItem(item, { range: event.shiftKey });
  focusItem(item);
  if (!event.shiftKey) followWithPreview(item);
};

const togglePreview = () => {
  const item = cursorItem();
  if (!wideScreen.matches) linkOf(item).click();
  else if (linkOf(item).ariaCurrent) closePane();
  else preview(item);
};

const toggleSelected = () => cursorItem() && selectItem(cursorItem(), { toggle: true });
const goUp = () => openFolder(document.querySelector("#list [data-back]").href);
const down = moveCursor(() => stepsToRow(1));
const up = moveCursor(() => stepsToRow(-1));

const MOVES = {
  ArrowDown: down,
  ArrowUp: up,
  ArrowRight: moveCursor(() => (columns() > 1 ? 1 : 0)),
  ArrowLeft: moveCursor(() => (columns() > 1 ? -1 : 0)),
  PageDown: moveCursor(() => rowsOnScreen() * columns()),
  PageUp: moveCursor(() => -rowsOnScreen() * columns()),
  Home: moveCursor(() => -Infinity),
  End: moveCursor(() => Infinity),
};

const KEYS = {
  " ": togglePreview,
  x: toggleSelected,
  "Ctrl+ ": toggleSelected,
  "Ctrl+a": selectAll,
  Escape: () => setSelection([]),
  Backspace: goUp,
  "Alt+ArrowUp": goUp,
  F2: onChosen("rename"),
  Delete: onChosen("delete"),
  // A Mac has no Delete key.
  "Ctrl+Backspace": onChosen("delete"),
  m: onChosen("move"),
  d: onChosen("download"),
  "Ctrl+x": onChosen("cut"),
  "Ctrl+c": onChosen("hold"),
  "Ctrl+v": onFolder("paste"),
  "Ctrl+z": undoLast,
  n: onFolder("new-folder"),
  u: () => document.querySelector("#add [data-choose=files]")?.click(),
  q: () => document.querySelector(".activity[aria-label=Progress] button")?.click(),
};

const IN_PANE_TOO = ["F2", "Delete", "m", "d", "z"];

// Where one of these holds, the key keeps its usual meaning.
const LEFT_ALONE = {
  " ": ({ target }) => !cursorItem() || target.closest("button, input"),
  Escape: () => !selectionSize() || (wideScreen.matches && history.state?.list),
  "Ctrl+c": () => !getSelection().isCollapsed,
  "Ctrl+v": () => !readClipboard(),
};

const onKey = (event) => {
  const { target, key } = event;
  const scope = IN_PANE_TOO.includes(key) ? "body, #list, #list *, #toast *, #pane" : "body, #list, #list *, #toast *";
  if (!shownFolder() || !target.matches(scope) || document.querySelector(":popover-open")) return;
  if (isTyping(event) && !target.matches("[type=checkbox]")) return;
  const prefix = event.altKey ? "Alt+" : event.ctrlKey || event.metaKey ? "Ctrl+" : "";
  const name = prefix + (key.length === 1 ? key.toLowerCase() : key);
  // On a Mac, Cmd and an arrow to the side goes back or forward.
  const isMove = !event.altKey && !(event.metaKey && /Left|Right/.test(key));
  const move = (isMove && MOVES[key]) || { j: down, k: up }[name];
  const action = move || KEYS[name];
  if (!action || LEFT_ALONE[name]?.(event)) return;
  event.preventDefault();
  // A key that is held down must not delete row after row.
  if (move || !event.repeat) action(event);
};
// This comes before the shell's own keys.
document.addEventListener("keydown", onKey, { capture: true });
