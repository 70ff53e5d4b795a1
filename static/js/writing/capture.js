// The capture screen keeps a draft, lets the person pick any folder, and sends without leaving the page.
import { on, toast } from "../app.js";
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

const update = () => {
  draft.save(text.value.trim() ? { text: text.value, kind: kind.value, id: id.value } : null);
  text.placeholder = PLACEHOLDERS[kind.value];
  const count = photo.files.length;
  const chosen = `${count} ${count === 1 ? "photo" : "photos"} chosen`;
  photo.previousElementSibling.textContent = count ? chosen : "Take or choose photos";
};

// The time has its offset, so that the diary's day is the one on this clock.
const localTime = () => {
  const offsetMs = -new Date().getTimezoneOffset() * 60000;
  const iso = (ms) => new Date(ms).toISOString();
  return iso(Date.now() + offsetMs).slice(0, 19) + (offsetMs < 0 ? "-" : "+") + iso(Math.abs(offsetMs)).slice(11, 16);
};

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (text.readOnly) return;
  text.readOnly = true;
  const fields = new FormData(form);
  // Safari sends a picked file as empty from a page with a service worker, but not a slice of it.
  const photos = kind.value === "photo" ? [...photo.files] : [];
  fields.delete("photo");
  for (const file of photos) fields.append("photo", file.slice(0, file.size, file.type), file.name);
  fields.set("photo_bytes", photos.reduce((sum, { size }) => sum + size, 0));
  fields.set("to", fields.get(`to-${kind.value}`) ?? "");
  fields.set("at", localTime());
  showProblem(form, null);
  try {
    // Without a connection, the service worker answers for the server.
    const { url, queued } = await send("POST", form.action, fields);
    text.value = photo.value = when.value = before.value = "";
    always.checked = false;
    id.value = newId();
    update();
    if (queued) toast("Kept on this device. It is sent when the connection is back.");
    else location.replace(url);
  } catch (error) {
    showProblem(form, error, text.value.trim() && draft.advice);
  } finally {
    text.readOnly = false;
  }
});
form.addEventListener("input", update);
on("click", ".kinds input", (chosen, event) => event.detail && chosen.value !== "photo" && text.focus());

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

// Offline, one saved copy of the page stands in for every kind.
const requestedKind = new URLSearchParams(location.search).get("kind");
if (requestedKind in PLACEHOLDERS) kind.value = form.dataset.capture = requestedKind;

const saved = draft.read();
// The page's own id would not do, as a saved copy of the page is opened many times.
id.value = saved?.id ?? newId();
if (saved) {
  kind.value = form.dataset.capture || saved.kind;
  // Text that another app shared is added to the draft, and never replaces it.
  text.value = saved.text.includes(text.value) ? saved.text : `${saved.text}\n\n${text.value}`;
}
update();
