// A Mermaid diagram is shown as an image, in which nothing can run or load, with its source folded below.
import { createElement, onContent } from "../app.js";

const darkScheme = matchMedia("(prefers-color-scheme: dark)");

const draw = async (source) => {
  // This build of Mermaid exports nothing, and puts itself on the window.
  await import("../../vendor/mermaid/mermaid.min.js");
  const { mermaid } = window;
  mermaid.initialize({ startOnLoad: false, securityLevel: "strict", theme: darkScheme.matches ? "dark" : "default" });
  const { svg, width, height } = await mermaid.render("diagram", source);
  const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  const image = createElement("img", { src, alt: "Diagram", width: Math.ceil(width), height: Math.ceil(height) });
  // It shrinks only as far as it stays readable, and scrolls beyond that.
  Object.assign(image.style, { minWidth: `${width * 0.7}px`, display: "block", margin: "auto" });
  await image.decode();
  return image;
};

const show = async (block) => {
  block.dataset.diagram = "started";
  try {
    const image = await draw(block.querySelector("code").textContent);
    if (block.figure) return block.figure.replaceChildren(image);
    block.figure = createElement("div", { className: "scroller", tabIndex: 0 }, image);
    const details = createElement("details", { className: "fields" }, createElement("summary", {}, "Source of the diagram"));
    block.before(block.figure, details);
    details.append(block);
  } catch (error) {
    const cause = window.mermaid ? error.message?.split("\n")[0] : "Mermaid didn't load.";
    block.failure ??= createElement("p", { className: "notice" }, `This diagram can't be drawn: ${cause}`);
    block.before(block.failure);
  }
};

onContent(() => document.querySelectorAll('[data-diagram=""]').forEach(show));
darkScheme.addEventListener("change", () => document.querySelectorAll("[data-diagram]").forEach(show));
