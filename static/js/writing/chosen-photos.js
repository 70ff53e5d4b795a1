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
  const [earlier, photos] = [chosen.batch, chosen.photos()];
  const batch = photos.length ? Date.now() + Math.random() : null;
  [chosen.batch, areKept] = [batch, !batch];
  list.dispatchEvent(new Event("input", { bubbles: true }));
  if (earlier) dropFiles(earlier);
  const kept = batch ? await keepFiles(batch, photos) : [];
  if (batch === chosen.batch) areKept = kept.filter(Boolean).length === photos.length;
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

// Resolves to whether the photos of a draft were still there.
export const restorePhotos = async (batch) => {
  chosen.batch = batch;
  const files = await keptFiles(batch);
  addPhotos(files.filter(Boolean));
  return files.length > 0 && files.every(Boolean);
};

addEventListener("beforeunload", (event) => areKept || event.preventDefault());
