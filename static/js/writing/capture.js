// The capture screen keeps a draft, lets the person pick any folder, and sends without leaving the page.
import { on, toast, updateHistory } from "../app.js";
import { addPhotos, chosen, clearPhotos, restorePhotos } from "./chosen-photos.js";
import { askFolder } from "./dialog.js";
import { Draft } from "./drafts.js";
import { send, showProblem } from "./requests.js";

const PLACEHOLDERS = {
  note: "The first line is its title",
  diary: "What happened?",
  memory: "What should your agent know?",
  photo: "A few words, if you like",
};
const form = document.querySelector("[data-capture]");
const { text, kind, photo, id, when, before, always } = form.elements;
const draft = new Draft(form, "capture");
const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

const isEmpty = () => !text.value.trim() && !chosen.photos().length;

const update = () => {
  draft.save(text.value.trim() || chosen.batch ? { text: text.value, kind: kind.value, id: id.value, photos: chosen.batch } : null);
  text.placeholder = PLACEHOLDERS[kind.value];
  photo.previousElementSibling.textContent = chosen.photos().length ? "Add more photos" : "Take or choose photos";
};

// The time has its offset, so that the diary's day is the one on this clock.
const localTime = () => {
  const offsetMs = -new Date().getTimezoneOffset() * 60000;
  const iso = (ms) => new Date(ms).toISOString();
  return iso(Date.now() + offsetMs).slice(0, 19) + (offsetMs < 0 ? "-" : "+") + iso(Math.abs(offsetMs)).slice(11, 16);
};

const readFields = () => {
  const fields = new FormData(form);
  // Safari sends a picked file as empty from a page with a service worker, but not a slice of it.
  for (const file of chosen.photos()) fields.append("photo", file.slice(0, file.size, file.type), file.name);
  fields.set("photo_bytes", chosen.photos().reduce((sum, { size }) => sum + size, 0));
  fields.set("to", fields.get(`to-${kind.value}`) ?? "");
  fields.set("at", localTime());
  return fields;
};

// What is on its way can't be changed, as the form is emptied afterwards.
const setBusy = (isBusy) => {
  form.ariaBusy = isBusy || null;
  text.readOnly = photo.disabled = form.querySelector(".chosen-photos").inert = isBusy;
};

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  // The message of a capture that was just kept stays.
  if (isEmpty()) return document.querySelector("#toast > *") || toast("There is nothing to save yet.");
  setBusy(true);
  showProblem(form, null);
  try {
    // Without a connection, the service worker answers for the server.
    const { url, queued } = await send("POST", form.action, readFields());
    text.value = when.value = before.value = "";
    always.checked = false;
    id.value = newId();
    clearPhotos();
    if (!queued) return location.replace(url);
    toast("Kept on this device. It is sent when the connection is back.");
  } catch (error) {
    showProblem(form, error, text.value.trim() && draft.advice);
  }
  setBusy(false);
});
form.addEventListener("input", update);

const takePhotos = () => {
  addPhotos([...photo.files]);
  photo.value = "";
};
photo.addEventListener("change", takePhotos);
// A reload keeps the kind, whichever one the page was opened for.
on("change", ".kinds input", () => updateHistory({}, `${form.action}?kind=${kind.value}`));
on("click", ".kinds input", (option, event) => event.detail && option.value !== "photo" && text.focus());

for (const folders of form.querySelectorAll("select")) {
  folders.add(new Option("Another folder…", ""));
  folders.addEventListener("change", () => {
    if (folders.value || folders.selectedOptions[0].matches("[data-unchosen]")) return;
    folders.selectedIndex = 0;
    askFolder("Save to", "Choose", folders.value.split("/")[0], (folder) => {
      folders.add(new Option(folder.replaceAll("/", " / "), folder), 0);
      folders.selectedIndex = 0;
    });
  });
}

// Offline, one saved copy of the page stands in for every address.
const query = new URLSearchParams(location.search);
if (query.get("kind") in PLACEHOLDERS) kind.value = form.dataset.capture = query.get("kind");
text.value ||= query.get("text") ?? "";
form.querySelector("[data-lost]").hidden = !query.has("lost");

const saved = draft.read();
// The page's own id would not do, as a saved copy of the page is opened many times.
id.value = saved?.id ?? newId();
if (saved) {
  kind.value = form.dataset.capture || saved.kind;
  // Text that another app shared is added to the draft, and never replaces it.
  text.value = saved.text.includes(text.value) ? saved.text : `${saved.text}\n\n${text.value}`.trimStart();
}
if (saved?.photos) {
  restorePhotos(saved.photos).then((areThere) => areThere || toast("The draft's photos are gone. Choose them again.", "Close"));
}
// They may have been chosen before this script came.
if (photo.files.length) takePhotos();
update();
