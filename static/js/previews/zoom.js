// Photos and the pages of a PDF can be zoomed, and then get sharper pictures.
import { on, onContent, scrollParent } from "../app.js";

// The browser picks from `srcset` by `sizes`, and knows nothing of a zoom.
const sharpen = () => {
  for (const image of document.querySelectorAll(".viewer img[srcset]")) {
    const width = Math.ceil(image.clientWidth * visualViewport.scale);
    if (width > image.closest(".viewer").clientWidth) image.sizes = `${width}px`;
  }
};

// What is under the given point stays under it.
const toggleZoom = ({ clientX: x, clientY: y }) => {
  const viewer = document.querySelector(".viewer");
  const images = [...viewer.querySelectorAll("img")];
  const image = images.find((each) => each.getBoundingClientRect().bottom > y) ?? images.at(-1);
  const before = image.getBoundingClientRect();
  document.querySelector("[data-zoom]").ariaPressed = viewer.classList.toggle("zoomed");
  const after = image.getBoundingClientRect();
  viewer.scrollBy(after.left + ((x - before.left) * after.width) / before.width - x, 0);
  scrollParent(viewer).scrollBy(0, after.top + ((y - before.top) * after.height) / before.height - y);
  sharpen();
};

on("click", ".viewer.photo img", (_, event) => toggleZoom(event));
on("dblclick", ".viewer.pdf-pages img", (_, event) => toggleZoom(event));
on("click", "[data-zoom]", () => {
  const viewer = document.querySelector(".viewer");
  const { left, top, width, height } = viewer.getBoundingClientRect();
  if (viewer.matches(".photo")) toggleZoom({ clientX: left + width / 2, clientY: top + height / 2 });
  else toggleZoom({ clientX: left + width / 8, clientY: innerHeight / 3 });
});
onContent(sharpen);
visualViewport.addEventListener("resize", sharpen);
