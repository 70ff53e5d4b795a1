// Rows are dragged onto a folder to move them, or with Ctrl or Alt to copy them. Files from outside are uploaded.
import { createElement, isTyping, on, toast } from "../app.js";
import { chosenPaths, isSelected, selectItem, selectionSize } from "../files/selection.js";
import { counted } from "./activity.js";
import { copy, move } from "./file-actions.js";
import { folderOf, isWithin, nameOf } from "./requests.js";
import { upload } from "./upload.js";

const OWN_TYPE = "application/x-pocketleaf";
const OPEN_BRANCH_MS = 700;
let [dragged, highlighted, branchTimer] = [[]];

const uploadFolder = () => document.querySelector("[data-uploads]")?.dataset.item;

// A branch of the tree opens when something is held over it.
const highlight = (element) => {
  if (element === highlighted) return;
  highlighted?.classList.remove("drop-here");
  element?.classList.add("drop-here");
  highlighted = element;
  clearTimeout(branchTimer);
  const toggle = element?.closest(".branch")?.querySelector("[aria-expanded=false]");
  if (toggle) branchTimer = setTimeout(() => toggle.click(), OPEN_BRANCH_MS);
};

// Resolves to a [path, file] pair for each file below the entry, and [path, null] for each empty folder.
const listFiles = async (entry) => {
  const path = entry.fullPath.slice(1);
  if (entry.isFile) return [[path, await new Promise((resolve, reject) => entry.file(resolve, reject))]];
  const [reader, children] = [entry.createReader(), []];
  // A folder is read a hundred names at a time.
  const readMore = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let batch = await readMore(); batch.length; batch = await readMore()) children.push(...batch);
  return children.length ? (await Promise.all(children.map(listFiles))).flat() : [[path, null]];
};

const listItem = (item) => {
  const entry = item.webkitGetAsEntry();
  return entry ? listFiles(entry) : [[item.getAsFile().name, item.getAsFile()]];
};

const uploadDropped = async (folder, dataTransfer) => {
  const items = [...dataTransfer.items].filter((item) => item.kind === "file");
  try {
    upload(folder, (await Promise.all(items.map(listItem))).flat());
  } catch (error) {
    toast(`Nothing was uploaded: ${error.message}`, "Close");
  }
};

on("dragstart", "#list .item", async (item, { dataTransfer }) => {
  if (!isSelected(item)) selectItem(item);
  const text = selectionSize() > 1 ? counted(selectionSize(), "item") : nameOf(item.dataset.item);
  const label = createElement("div", { className: "drag-label" }, text);
  document.body.append(label);
  dataTransfer.setData(OWN_TYPE, "rows");
  dataTransfer.setDragImage(label, -12, -12);
  dataTransfer.effectAllowed = "copyMove";
  setTimeout(() => label.remove());
  dragged = await chosenPaths();
});

const onDragOfRows = (event, target) => {
  const folder = target?.dataset.folder;
  const isCopy = event.ctrlKey || event.altKey || !document.querySelector(".folder-view [data-action=move]");
  const fits = folder && dragged.length && !dragged.some((path) => isWithin(folder, path));
  if (!fits || (!isCopy && folder === folderOf(dragged[0]))) return highlight(null);
  event.preventDefault();
  event.dataTransfer.dropEffect = isCopy ? "copy" : "move";
  highlight(event.type === "drop" ? null : target);
  if (event.type === "drop") (isCopy ? copy : move)(dragged, folder);
};

const onDrag = (event) => {
  const [{ types }, target] = [event.dataTransfer, event.target.closest?.("[data-folder]")];
  if (types.includes(OWN_TYPE)) return onDragOfRows(event, target);
  const folder = target?.dataset.folder ?? uploadFolder();
  if (!folder || !types.includes("Files")) return;
  event.preventDefault();
  highlight(event.type === "drop" ? null : (target ?? document.getElementById("list")));
  if (event.type === "drop") uploadDropped(folder, event.dataTransfer);
};

for (const type of ["dragenter", "dragover", "drop"]) document.addEventListener(type, onDrag);
document.addEventListener("dragleave", (event) => event.relatedTarget || highlight(null));
document.addEventListener("dragend", () => {
  dragged = [];
  highlight(null);
});

// A screenshot, or files that were copied in another program, can be pasted.
document.addEventListener("paste", (event) => {
  const files = [...event.clipboardData.files];
  if (files.length && uploadFolder() && !isTyping(event)) upload(uploadFolder(), files.map((file) => [file.name, file]));
});
