// Files and folders that are dropped on a folder's page are uploaded to it.
import { toast } from "../app.js";
import { upload } from "./upload.js";

const targetFolder = () => document.querySelector("[data-uploads]")?.dataset.item;
const highlight = (on) => document.getElementById("list").classList.toggle("drop-here", on);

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

const onDrag = async (event) => {
  if (!targetFolder() || !event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  highlight(event.type !== "drop");
  if (event.type !== "drop") return;
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  try {
    upload(targetFolder(), (await Promise.all(items.map(listItem))).flat());
  } catch (error) {
    toast(`Nothing was uploaded: ${error.message}`, "Close");
  }
};

for (const type of ["dragenter", "dragover", "drop"]) document.addEventListener(type, onDrag);
document.addEventListener("dragleave", (event) => event.relatedTarget || highlight(false));
