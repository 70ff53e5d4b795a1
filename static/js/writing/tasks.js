// The tasks of a writable note can be ticked in the reading view.
import { createElement, offerReload, on, onContent } from "../app.js";
import { send, urlFor } from "./requests.js";

const tasksOf = (note) => [...note.querySelectorAll("[data-task]:not(.embed *)")];
let lastRequest = Promise.resolve();

const showDone = (task, done) => {
  task.classList.toggle("done", done);
  task.parentElement.ariaChecked = done;
};

onContent(() => {
  for (const task of document.querySelectorAll("[data-editable] [data-task]:not(.embed *, .tick *)")) {
    // biome-ignore lint/performance/useDomNodeTextContent: The label is the first line as it is laid out.
    const words = task.parentElement.innerText.replace("✓", "").trim().split("\n")[0];
    const button = createElement("button", { className: "tick", role: "checkbox", ariaLabel: words || "Task" });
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
    .catch((error) => {
      showDone(task, !done);
      offerReload(`Not saved. ${error.message}`);
    });
});
