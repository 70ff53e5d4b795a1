// A preview opens at the search's match or at a log's end, unless the address or Back names a place.
import { reveal } from "./dom.js";
import { navigationType } from "./page.js";

let positionedPreview = navigationType === "back_forward" && document.querySelector(".preview");

const positionPreview = () => {
  const preview = document.querySelector(".preview");
  if (!preview || preview === positionedPreview) return;
  positionedPreview = preview;
  for (const current of preview.querySelectorAll(".choices [aria-current]")) {
    const row = current.parentElement;
    row.scrollBy(current.getBoundingClientRect().right - row.getBoundingClientRect().right + 40, 0);
  }
  if (location.hash && location.hash !== "#match") return;
  const match = preview.querySelector("#match");
  if (match) reveal(match, "center");
  else if (preview.querySelector("[data-at-end]")) {
    [...preview.children].findLast((child) => child.offsetHeight).scrollIntoView({ block: "center" });
  }
};

positionPreview();
document.addEventListener("htmx:after:swap", () => requestAnimationFrame(positionPreview));
