// In the reading view of a writable file, tasks can be ticked, and an unsaved draft is mentioned.
import { createElement, offerReload, on, onContent, updateCopies } from "../app.js";
import { Draft, followMoves } from "./drafts.js";
import { send, urlFor } from "./requests.js";

const tasksOf = (note) => [...note.querySelectorAll("[data-task]:not(.embed *)")];
let lastRequest = Promise.resolve();

const showDone = (task, done) => {
  task.classList.toggle("done", done);
  task.parentElement.ariaChecked = done;
};

onContent(() => {
  const tasks = [...document.querySelectorAll("[data-editable] [data-task]:not(.embed *, .tick *)")];
  // All are read before any is changed, or the page would be laid out anew for each.
  // biome-ignore lint/performance/useDomNodeTextContent: The label is the first line as it is laid out.
  const labels = tasks.map((task) => task.parentElement.innerText.replace("✓", "").trim().split("\n")[0]);
  for (const [at, task] of tasks.entries()) {
    const button = createElement("button", { className: "tick", role: "checkbox", ariaLabel: labels[at] || "Task" });
    task.replaceWith(button);
    button.append(task);
    task.ariaHidden = "true";
    showDone(task, task.matches(".done"));
  }
});

on("click", ".tick", (button) => {
  const [note, task] = [button.closest("[data-editable]"), button.firstChild];
  const alike = tasksOf(note).filter((other) => other.dataset.task === task.dataset.task);
  const done = !task.matches(".done");
  const fields = { task: task.dataset.task, position: alike.indexOf(task), among: alike.length, done };
  showDone(task, done);
  // The requests go one after another, so that the last tap is the one that counts.
  lastRequest = lastRequest
    .then(() => send("POST", urlFor("tick", note.dataset.editable), fields))
    .then(() => updateCopies([urlFor("files", note.dataset.editable)]))
    .catch((error) => {
      showDone(task, !done);
      offerReload(`Not saved. ${error.message}`);
    });
});

const mentionDraft = async () => {
  const note = document.querySelector("[data-editable]");
  if (note) await followMoves(note);
  if (!note || note.querySelector(".has-draft") || !new Draft(note, note.dataset.editable).read()) return;
  const link = createElement("a", { href: urlFor("edit", note.dataset.editable) }, "Go on editing");
  note.prepend(createElement("p", { className: "notice warning has-draft" }, "You have changes that are not saved. ", link));
};

onContent(mentionDraft);
