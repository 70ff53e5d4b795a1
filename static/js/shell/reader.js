// These work in any preview: its first position, its blocks of code, and the size and wrapping of its text.
import { writeClipboard } from "./clipboard.js";
import { createElement, navigationType, on, reveal, tryOrNull, updateHistory } from "./page.js";

// A preview opens at the search's match or at a log's end, unless the address or Back names a place.
let positionedPreview = navigationType === "back_forward" && document.querySelector(".preview");

const positionPreview = () => {
  const preview = document.querySelector(".preview");
  if (!preview || preview === positionedPreview) return;
  positionedPreview = preview;
  for (const current of preview.querySelectorAll(".choices [aria-current]")) {
    const row = current.parentElement;
    row.scrollBy(current.getBoundingClientRect().right - row.getBoundingClientRect().right + 40, 0);
  }
  if (history.state?.pane || (location.hash && location.hash !== "#match")) return;
  const match = preview.querySelector("#match");
  if (match) {
    match.dataset.revealed = "";
    reveal(match, "center");
  } else if (preview.querySelector("[data-at-end]")) {
    reveal([...preview.children].findLast((child) => child.offsetHeight));
  }
};

positionPreview();
document.addEventListener("htmx:after:swap", () => requestAnimationFrame(positionPreview));

// A picture that can't be had gives way to its name.
const showMissing = (image) => {
  image.replaceWith(createElement("span", { className: "held-image" }, `${image.alt || "A picture"} is missing`));
};
document.addEventListener("error", ({ target }) => target.matches(".prose img") && showMissing(target), { capture: true });
for (const image of document.querySelectorAll(".prose img")) if (image.complete && image.currentSrc && !image.naturalWidth) image.decode().catch(() => showMissing(image));

// A block of code has a copy button, and a tap on a line's number puts that line in the address.
on("click", ".copy-code", async (button) => {
  const code = button.parentElement.querySelector("code");
  button.dataset.message = (await writeClipboard(code.textContent, () => code)) ? "Copied" : "Selected: copy it now";
  setTimeout(() => delete button.dataset.message, 2000);
});

on("click", ".line[id]", (line, { target, offsetX }) => {
  if (target !== line || offsetX >= Number.parseFloat(getComputedStyle(line).paddingLeft)) return;
  document.querySelector(".line.chosen")?.classList.remove("chosen");
  line.classList.add("chosen");
  updateHistory({}, `${line.parentElement.dataset.url}#${line.id}`);
});

// The text size and line wrapping are remembered in this browser.
const textScale = () => Number(localStorage.textScale) || 1;

const applyReadingOptions = () => {
  // Setting it has the whole page styled again.
  if (localStorage.textScale) document.documentElement.style.setProperty("--text-scale", textScale());
  if (localStorage.wrap) document.documentElement.dataset.wrap = localStorage.wrap;
};

on("click", "[data-text-size]", ({ dataset }) => {
  localStorage.textScale = Math.min(1.8, Math.max(0.8, textScale() + dataset.textSize / 10)).toFixed(1);
  applyReadingOptions();
});

on("click", "[data-wrap-lines]", () => {
  const code = document.querySelector(".code-block code");
  const wrapped = code ? getComputedStyle(code).whiteSpace === "pre-wrap" : localStorage.wrap === "on";
  localStorage.wrap = wrapped ? "off" : "on";
  applyReadingOptions();
});

tryOrNull(applyReadingOptions);
