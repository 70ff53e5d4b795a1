// This device remembers where the most recent films, sounds, PDFs and books were left.
import { onContent, toast, tryOrNull } from "../app.js";

const MAX_POSITIONS = 100;
const KEY = "leaf:bookmarks";
let handled;

export const readPositions = (key) => tryOrNull(() => JSON.parse(localStorage[key])) ?? {};

// Saves one file's position, or drops it if there is none.
export const savePosition = (key, file, position) => {
  const entries = Object.entries(readPositions(key)).filter(([other]) => other !== file);
  if (position) entries.push([file, position]);
  tryOrNull(() => localStorage.setItem(key, JSON.stringify(Object.fromEntries(entries.slice(-MAX_POSITIONS)))));
};

export const saveBookmark = (place) => savePosition(KEY, location.pathname, { place, search: location.search });

// A long PDF or a book offers to go on where it was left. `data-bookmark` names the place, as "page 9".
onContent(() => {
  const element = document.querySelector("[data-bookmark]");
  if (!element || element === handled) return;
  handled = element;
  const saved = readPositions(KEY)[location.pathname];
  if (location.search) saveBookmark(element.dataset.bookmark);
  else if (saved && saved.place !== element.dataset.bookmark) {
    toast(`You were at ${saved.place}.`, "Go on", () => location.assign(location.pathname + saved.search));
  }
});
