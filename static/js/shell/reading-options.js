// The text size and line wrapping are remembered in this browser.
import { on } from "./dom.js";

const textScale = () => Number(localStorage.textScale) || 1;

const applyReadingOptions = () => {
  document.documentElement.style.setProperty("--text-scale", textScale());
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

try {
  applyReadingOptions();
} catch {
  // Storage is switched off. The rest of the shell still has to run.
}
