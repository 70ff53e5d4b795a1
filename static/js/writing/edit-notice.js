// The reading view follows the editor: it mentions an unsaved draft, and reloads after a save.
import { createElement, onContent } from "../app.js";
import { Draft } from "./drafts.js";
import { urlFor } from "./requests.js";

const mentionDraft = () => {
  const note = document.querySelector("[data-editable]");
  if (!note || note.querySelector(".has-draft") || !new Draft(note, note.dataset.editable).read()) return;
  const link = createElement("a", { href: urlFor("edit", note.dataset.editable) }, "Go on editing");
  note.prepend(createElement("p", { className: "notice warning has-draft" }, "You have changes that are not saved. ", link));
};

const reloadIfStale = () => {
  if (sessionStorage.stale !== location.pathname) return;
  delete sessionStorage.stale;
  location.reload();
};

onContent(mentionDraft);
reloadIfStale();
addEventListener("pageshow", mentionDraft);
addEventListener("pageshow", reloadIfStale);
