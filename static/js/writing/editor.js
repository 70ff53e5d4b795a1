// The editor keeps a draft, shows a preview, saves, and offers choices when the file changed meanwhile.
import { htmx, on, swapFromPage, toast, updateCopies } from "../app.js";
import { Draft, followMoves } from "./drafts.js";
import { send, showProblem, urlFor } from "./requests.js";

const form = document.querySelector("[data-editor]");
const part = (name) => form.querySelector(`[data-${name}]`);
const { text, version } = form.elements;
const draft = new Draft(form, form.dataset.editor);
const lastMove = Number(form.elements.last_move.value);
const served = { version: version.value, start: text.defaultValue };
// This is the text of the version that a save replaces.
let { start } = served;
let conflict = null;

const showStatus = (words) => part("state").replaceChildren(words);

const saveDraft = () => {
  if (text.value === start) {
    draft.save(null);
    return showStatus("No changes");
  }
  const edit = { version: version.value, text: text.value, lastMove, time: Date.now() };
  // The start is only for a merge, so it is left out when room is short.
  showStatus(draft.save({ ...edit, start }) || draft.save(edit) ? "Draft kept on this device" : "Not saved");
};

const loadText = (base, value) => {
  version.value = base.version;
  start = base.start;
  text.value = value;
  part("conflict").replaceChildren();
  saveDraft();
};

const save = async (submitter, keepEditing) => {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const [fields, sent] = [new FormData(form, submitter), text.value];
  if (start !== undefined) fields.set("start", start);
  showStatus("Saving…");
  showProblem(form, null);
  try {
    const answer = await send("POST", form.action, fields);
    part("restored").hidden = true;
    part("conflict").replaceChildren();
    if (answer.version) version.value = answer.version;
    updateCopies([answer.url]);
    start = sent;
    saveDraft();
    if (text.value === sent) showStatus("Saved");
    // The form stays busy while the next page loads, as leaving twice would go back too far.
    if (text.value === sent && !keepEditing) return leave(answer.url);
  } catch (error) {
    showStatus("Not saved");
    if (error.html) await showConflict(error);
    else showProblem(form, error, draft.advice);
    form.querySelector("[value=utf8]").hidden = !error.offer_utf8;
  }
  form.ariaBusy = null;
};

// Back then leads to where the person was before reading, not to the same note once more.
const leave = (url) => {
  const referrer = history.length > 1 && document.referrer;
  const previous = window.navigation ? navigation.entries()[navigation.currentEntry.index - 1]?.url : referrer;
  if (previous && new URL(previous).pathname === url) history.back();
  else location.replace(url);
};

const showConflict = async (answer) => {
  conflict = answer;
  part("restored").hidden = true;
  text.blur();
  await htmx.swap({ text: answer.html, sourceElement: form, target: part("conflict") });
  for (const side of form.querySelectorAll(".side")) side.scrollTop = (side.querySelector("mark")?.offsetTop ?? 0) - 40;
};

form.addEventListener("submit", (event) => {
  event.preventDefault();
  save(event.submitter, false);
});
text.addEventListener("input", () => {
  // A merge that was worked out before these keys would drop them.
  part("combine")?.remove();
  saveDraft();
});
document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || !["s", "Enter"].includes(event.key)) return;
  event.preventDefault();
  save(null, event.key === "s");
});

on("click", "[data-preview]", async (button) => {
  const show = button.ariaPressed !== "true";
  const options = { source: form, target: part("previewed"), select: ".preview" };
  const { problem } = show ? await swapFromPage("POST", urlFor("preview", form.dataset.editor), options) : {};
  if (problem) return toast(`No preview. ${problem}`);
  button.ariaPressed = text.hidden = show;
  part("previewed").hidden = !show;
});
on("click", "[data-combine]", () => {
  loadText({ version: form.elements.theirs.value, start: conflict.theirs }, conflict.merged);
  showStatus("Combined. Check it, then save.");
});
on("click", "[data-discard]", () => {
  const discarded = [{ version: version.value, start }, text.value];
  part("restored").hidden = true;
  loadText(served, served.start);
  toast("Draft discarded", "Undo", () => loadText(...discarded));
});

part("preview").hidden = false;
await followMoves(form, lastMove);
const saved = draft.read();
if (text.value !== served.start) saveDraft();
else if (saved && saved.text !== served.start) {
  loadText(saved, saved.text);
  part("restored").hidden = false;
} else draft.save(null);
