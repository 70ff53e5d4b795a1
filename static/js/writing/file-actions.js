// A `data-action` button acts on the `data-item` around it, or else on all that is selected.
import { createElement, on, onContent, openList, toast, tryOrNull, wideScreen } from "../app.js";
import { chosenPaths, isFolder, setSelection, shownFolder, startSelecting } from "../files/selection.js";
import { Change, changeEach, describe } from "./changes.js";
import { askChoice, askFolder, askName, closeDialog, showMenu } from "./dialog.js";
import { announce } from "./refresh.js";
import { folderOf, isWithin, nameOf, send, urlFor } from "./requests.js";

// Longer addresses are refused by some proxies.
const MAX_URL_LENGTH = 2000;

const trash = async (path, change) => {
  const answer = await change.send("DELETE", urlFor("api/v1/files", path));
  change.record(path, null, ["POST", urlFor("api/v1/trash", `${answer.trash}/restore`)]);
};

// A folder that was merged into another can't be taken out again, so it has no undo.
const moveOne = async (path, fields, change) => {
  const { location: now, joined } = await change.send("POST", urlFor("move", path), { remember: 1, ...fields });
  change.record(path, now, !joined && ["POST", urlFor("move", now), { to: folderOf(path), name: nameOf(path) }]);
};

const askIfTaken = (path, folder, isOneOfMany) => {
  const rest = isOneOfMany ? " Your answer holds for the others too." : "";
  const text = `${nameOf(folder)} already has ${nameOf(path)}. Replace puts that one in the trash.${rest}`;
  return askChoice("The name is taken", text, ["Skip", "Replace", "Keep both"]);
};

export const move = (paths, to) => {
  const moving = paths.filter((path) => folderOf(path) !== to && path !== to);
  if (!moving.length) return toast(`Already in ${nameOf(to)}.`);
  let ifTaken;
  const apply = (path, change) =>
    moveOne(path, { to }, change).catch(async (error) => {
      if (error.status !== 409 || change.stopped) throw error;
      const target = `${to}/${nameOf(path)}`;
      const { location: free } = await send("GET", urlFor("free-name", target) + (isFolder(path) ? "?folder" : ""));
      // Nothing is replaced that holds one of the things to be moved.
      if (free === target || moving.some((each) => isWithin(each, target))) throw error;
      ifTaken ??= (await askIfTaken(path, to, moving.length > 1)) ?? "Skip";
      if (ifTaken === "Skip") return false;
      if (ifTaken === "Replace") await trash(target, change);
      return moveOne(path, ifTaken === "Replace" ? { to } : { to, name: nameOf(free) }, change);
    });
  return changeEach(moving, ["Moving", "Moved"], apply, ` to ${nameOf(to)}`);
};

export const copy = (paths, to) => {
  const apply = async (path, change) => {
    const { location: made } = await change.send("POST", urlFor("copy", path), { to, remember: 1 });
    change.record(null, made, ["DELETE", urlFor("api/v1/files", made)]);
  };
  return changeEach(paths, ["Copying", "Copied"], apply, ` to ${nameOf(to)}`);
};

const stemOf = (path) => nameOf(path).replace(/\.[^.]*$/, "");

// The companions of a photo take its new name, and keep their endings.
const rename = ([path, ...companions]) => {
  const renameOne = async (from, fields, change) => {
    const { location: now } = await change.send("POST", urlFor("rename", from), fields);
    change.record(from, now, ["POST", urlFor("rename", now), { name: nameOf(from), exact: true }]);
    return now;
  };
  const useName = async (name) => {
    const change = new Change();
    announce("pocketleaf:changing");
    const now = await renameOne(path, { name }, change);
    closeDialog();
    for (const each of companions) {
      const fields = { name: stemOf(now) + nameOf(each).slice(stemOf(path).length), exact: true };
      await renameOne(each, fields, change).catch((error) => change.problems.push(error.message));
    }
    change.finish(`Renamed to ${nameOf(now)}`);
  };
  askName("Rename", "Rename", nameOf(path), useName, { whole: isFolder(path) || path === shownFolder() });
};

const setPinned = async (path, pinned) => {
  const [change, request] = [new Change(), (value) => ["POST", urlFor("pin", path), { pinned: value }]];
  try {
    await send(...request(pinned));
  } catch (error) {
    return toast(error.message, "Close");
  }
  change.record(path, path, request(!pinned));
  change.finish(`${pinned ? "Pinned to Files:" : "Unpinned"} ${nameOf(path)}`, { isPin: true });
};

// One file comes as it is, and anything else as a ZIP.
const download = (paths) => {
  const [zip, names] = [urlFor("zip", folderOf(paths[0])), paths.map(nameOf).join("/")];
  const single = isFolder(paths[0]) === false ? `${urlFor("raw", paths[0])}?download=1` : null;
  const href = (paths.length === 1 && single) || `${zip}?${new URLSearchParams({ names })}`;
  const field = createElement("input", { type: "hidden", name: "names", value: names });
  const control =
    href.length > MAX_URL_LENGTH
      ? createElement("form", { method: "post", action: zip, target: "_blank" }, field)
      : createElement("a", { href, download: "" });
  control.dataset.download = "";
  document.body.append(control);
  if (control.matches("form")) control.submit();
  else control.click();
  control.remove();
};

// What was cut or copied stays in this tab until it is pasted or cleared.
export const readClipboard = () => tryOrNull(() => JSON.parse(sessionStorage.clipboard));

const showClipboard = () => {
  const held = readClipboard();
  const cut = new Set(held?.isCut ? held.paths : []);
  for (const part of document.querySelectorAll("[data-if-clipboard]")) part.hidden = !held;
  for (const label of document.querySelectorAll("[data-paste-label]")) label.textContent = held && `Paste ${describe(held.paths)}`;
  for (const item of document.querySelectorAll("#list .item")) item.classList.toggle("cut", cut.has(item.dataset.item));
};

const setClipboard = (held) => {
  tryOrNull(() => sessionStorage.setItem("clipboard", JSON.stringify(held)));
  showClipboard();
};

const hold = (paths, isCut) => {
  setClipboard({ paths, isCut });
  if (!wideScreen.matches) setSelection([]);
  toast(`${isCut ? "Cut" : "Copied"} ${describe(paths)}. Open a folder to paste.`);
};

const paste = ([folder]) => {
  const { paths, isCut } = readClipboard();
  if (isCut) setClipboard(null);
  (isCut ? move : copy)(paths, folder);
};

const makeFolder = ([folder]) =>
  askName("New folder", "Create", "", async (name) => {
    const { location: made, url } = await send("POST", urlFor("new-folder", folder), { name });
    closeDialog();
    announce("pocketleaf:changed", { moves: [[null, made]] });
    if (wideScreen.matches) openList(`${url}/`);
    else location.assign(`${url}/`);
  });

export const ACTIONS = {
  more: ([path], point) => showMenu(nameOf(path), urlFor("actions", path), point),
  select: startSelecting,
  download,
  rename,
  paste,
  cut: (paths) => hold(paths, true),
  hold: (paths) => hold(paths, false),
  "clear-clipboard": () => setClipboard(null),
  pin: ([path]) => setPinned(path, true),
  unpin: ([path]) => setPinned(path, false),
  move: (paths) => askFolder(`Move ${describe(paths)}`, "Move", folderOf(paths[0]), (to) => move(paths, to)),
  copy: (paths) => askFolder(`Copy ${describe(paths)}`, "Copy", folderOf(paths[0]), (to) => copy(paths, to)),
  delete: (paths) => changeEach(paths, ["Deleting", "In the trash:"], trash),
  "new-folder": makeFolder,
  "new-file": ([folder]) =>
    askName("New note", "Start writing", "", async (name) => {
      location.assign((await send("GET", `${urlFor("new-file", folder)}?${new URLSearchParams({ name })}`)).url);
      closeDialog();
    }),
};

on("click", "[data-action]", async (button) => {
  const path = button.closest("[data-item]")?.dataset.item;
  const { right: x, bottom: y } = button.getBoundingClientRect();
  const paths = path ? [path] : await chosenPaths();
  if (paths.length) ACTIONS[button.dataset.action](paths, wideScreen.matches ? { x, y } : null);
});
onContent(showClipboard);
