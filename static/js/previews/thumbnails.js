// Thumbnails on screen come first: one that is off screen and not yet loaded gives up its place in the queue.
import { onContent } from "../app.js";

const reorder = (changes) => {
  for (const { target: image, isIntersecting } of changes) {
    if (image.dataset.waiting && isIntersecting) {
      image.src = image.dataset.waiting;
      delete image.dataset.waiting;
    } else if (image.naturalWidth) {
      observer.unobserve(image);
    } else if (!isIntersecting && image.src) {
      image.dataset.waiting = image.src;
      image.removeAttribute("src");
    }
  }
};
const observer = new IntersectionObserver(reorder, { rootMargin: "300px 0px" });

onContent(() => {
  for (const image of document.querySelectorAll(".thumb")) if (!image.naturalWidth) observer.observe(image);
});
