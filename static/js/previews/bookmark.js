// A long PDF or a book offers to go on where it was left. `data-bookmark` names the place, as "page 9".
import { onContent, toast } from "../app.js";
import { readPositions, savePosition } from "./saved-positions.js";

const KEY = "leaf:bookmarks";
let handled;

export const saveBookmark = (place) => savePosition(KEY, location.pathname, { place, search: location.search });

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
