// The Files screen lists the drafts on this device, as that of a new note could not be found otherwise.
import { createElement } from "../app.js";
import { fileDrafts, followMoves } from "./drafts.js";
import { folderOf, nameOf, urlFor } from "./requests.js";

const section = document.querySelector("[data-drafts]");

const row = ([path, draft]) => {
  const link = section.querySelector("template").content.firstElementChild.cloneNode(true);
  link.href = urlFor("edit", path);
  link.querySelector("strong").textContent = nameOf(path);
  const about = `${draft.version ? "Unsaved changes" : "Not saved yet"} · ${folderOf(path).replaceAll("/", " / ")}`;
  link.querySelector("small").replaceChildren(createElement("span", {}, about));
  return link;
};

const show = () => {
  const drafts = fileDrafts(section).sort(([, first], [, second]) => (second.time ?? 0) - (first.time ?? 0));
  section.querySelector(".rows").replaceChildren(...drafts.map(row));
  section.hidden = !drafts.length;
};

show();
followMoves(section).then(show);
