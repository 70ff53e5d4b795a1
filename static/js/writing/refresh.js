// After a change to files, the list and the pane show how things are now, and follow what has moved.
import { basePath, closePane, listRows, listUrl, openInPane, openList, refreshList, updateCopies, wideScreen } from "../app.js";
import { folderOf, isWithin, pathOf, send, urlFor } from "./requests.js";

const MAX_WAITS = 5;
const FRESH = { "Pocketleaf-Fresh": "1" };
// Counts the changes, so that rows that were asked for before the latest one are not shown.
let generation = 0;

export const announce = (name, detail) => {
  generation += 1;
  document.dispatchEvent(new CustomEvent(name, { detail }));
};

const folderUrl = (path) => `${urlFor("files", path)}/`;

// Returns where a path is after the moves. For one that is gone, `gone` is the folder that it was taken from.
const follow = (path, moves) => {
  let now = path;
  for (const [from, to] of moves) {
    if (!from || !isWithin(now, from)) continue;
    if (!to) return { gone: folderOf(from) };
    now = to + now.slice(from.length);
  }
  return { now };
};

// A folder is listed from its source at once. What the catalog adds to it, and any other list, takes a moment.
const refreshRows = async () => {
  const mine = generation;
  const isWanted = () => mine === generation;
  const isFolder = Boolean(document.querySelector("[data-shows]"));
  // Morphing keeps the rows that stay, and with them the focus.
  const refresh = (headers) => refreshList({ beforeSwap: isWanted, ...(isFolder && { swap: "outerMorph ignoreTitle:true", headers }) });
  if (isFolder) await refresh(FRESH);
  let idle = false;
  for (let waits = 0; waits < MAX_WAITS && !idle && isWanted(); waits += 1) {
    ({ idle } = await send("GET", `${basePath}/settled`).catch(() => ({})));
  }
  if (isWanted() && (idle || !isFolder) && !document.querySelector("#list :popover-open")) await refresh({});
};

// Returns the address of the file that takes the open one's place in the list.
const nextFile = (moves) => {
  const rows = listRows().filter((row) => row.matches("[data-open]"));
  const index = rows.findIndex((row) => row.ariaCurrent);
  const gone = new Set(moves.map(([from]) => from));
  return [...rows.slice(index + 1), ...rows.slice(0, index).reverse()].find((row) => !gone.has(pathOf(row.href)))?.href;
};

const updatePane = (path, moves, listPath, isPin) => {
  const { now } = follow(path, moves);
  const hasLeftList = listPath === folderOf(path) && now && folderOf(now) !== follow(listPath, moves).now;
  if (now && !hasLeftList) {
    const isTouched = now !== path || (isPin && moves.some(([from]) => from === path));
    if (isTouched) openInPane(urlFor("files", now) + location.search, { replace: true });
    return;
  }
  const next = listPath && follow(listPath, moves).now === listPath && nextFile(moves);
  if (next) openInPane(next, { replace: true });
  else closePane({ replace: true });
};

// `moves` are pairs of the path that went and the path that came. Returns false if another page is loaded for it.
export const showChange = (moves, { isPin = false } = {}) => {
  updateCopies(moves.flat().filter(Boolean).map((path) => urlFor("files", path)));
  const isPaneAlone = !wideScreen.matches && document.body.matches(".shows-pane");
  const panePath = (isPaneAlone || history.state?.list) && pathOf(location.href);
  if (isPaneAlone) {
    if (!panePath || !moves.some(([from]) => from && isWithin(panePath, from))) return true;
    const { now, gone } = follow(panePath, moves);
    const isHere = now && folderOf(now) === folderOf(panePath);
    if (now === panePath) location.reload();
    else location.replace(isHere ? urlFor("files", now) + location.search : folderUrl(gone ?? folderOf(panePath)));
    return false;
  }
  const listPath = pathOf(listUrl().href);
  if (panePath) updatePane(panePath, moves, listPath, isPin);
  announce("pocketleaf:changed", { moves, isPin });
  const { now, gone } = listPath ? follow(listPath, moves) : {};
  const isAboutList = listPath && (now !== listPath || moves.some(([from]) => from === listPath));
  if (isAboutList) openList(now ? folderUrl(now) + listUrl().search : folderUrl(gone), { replace: true });
  else if (isPin && !listPath) refreshList();
  else refreshRows();
  return true;
};
