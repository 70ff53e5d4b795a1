// The capture screen's photos add up from choice to choice, can be taken out again, and outlast a reload.
import { dropFiles, keepFiles, keptFiles } from "./kept-files.js";

const list = document.querySelector(".chosen-photos");
const template = document.querySelector("[data-photo]").content.firstElementChild;
const isSame = (one, other) => ["name", "size", "lastModified"].every((field) => one[field] === other[field]);
// The file of each item in the list.
const photoOf = new Map();
// Whether the device has stored all of them.
let areKept = true;

export const chosen = { batch: null, photos: () => [...photoOf.values()] };

const keep = async () => {
  const photos = chosen.photos();
  if (chosen.batch && !photos.length) dropFiles(chosen.batch);
  chosen.batch = photos.length ? (chosen.batch ?? Date.now() + Math.random()) : null;
  areKept = !photos.length;
  // The form saves its draft at each input.
  list.dispatchEvent(new Event("input", { bubbles: true }));
  const kept = photos.length ? await keepFiles(chosen.batch, photos) : [];
  areKept = kept.filter(Boolean).length === chosen.photos().length;
};

const remove = (item) => {
  URL.revokeObjectURL(item.querySelector("img").src);
  photoOf.delete(item);
  item.remove();
};

const show = (file) => {
  const item = template.cloneNode(true);
  const [image, name, button] = item.children;
  // Its name shows where the browser can't draw the picture.
  Object.assign(image, { src: URL.createObjectURL(file), onerror: () => Object.assign(image, { hidden: true }) });
  name.textContent = file.name;
  button.ariaLabel = `Remove ${file.name}`;
  button.onclick = () => {
    remove(item);
    keep();
  };
  photoOf.set(item, file);
  list.append(item);
};

export const addPhotos = (files) => {
  for (const file of files) if (!chosen.photos().some((other) => isSame(file, other))) show(file);
  keep();
};

export const clearPhotos = () => {
  for (const item of photoOf.keys()) remove(item);
  keep();
};

// Safari can lose a file that it has read from storage once that is written again, so the bytes are copied.
const copyOf = async (file) => new File([await file.arrayBuffer()], file.name, file);

// Resolves to whether the photos of a draft were still there.
export const restorePhotos = async (batch) => {
  chosen.batch = batch;
  const files = await Promise.all((await keptFiles(batch)).map((file) => copyOf(file).catch(() => null)));
  addPhotos(files.filter(Boolean));
  return files.length > 0 && files.every(Boolean);
};

addEventListener("beforeunload", (event) => areKept || event.preventDefault());
