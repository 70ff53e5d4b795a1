// Swipes and the arrow keys lead to the previous and the next photo.
import { isTyping } from "../app.js";
import "./zoom.js";

const SWIPE_PIXELS = 60;
const UNZOOMED = ".viewer.photo:not(.zoomed)";
const followLink = (relation) => document.querySelector(`a[rel="${relation}"]`)?.click();
let swipeStart;

document.addEventListener("keydown", (event) => {
  const relation = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  if (!relation || event.altKey || event.metaKey || isTyping(event)) return;
  if (document.querySelector(UNZOOMED)) followLink(relation);
});

document.addEventListener("touchstart", ({ target, touches }) => {
  const maySwipe = target.closest(UNZOOMED) && touches.length === 1 && visualViewport.scale < 1.05;
  swipeStart = maySwipe && { x: touches[0].clientX, y: touches[0].clientY };
});

document.addEventListener("touchend", ({ changedTouches: [end] }) => {
  if (!swipeStart) return;
  const [across, down] = [end.clientX - swipeStart.x, end.clientY - swipeStart.y];
  if (Math.abs(across) > Math.max(SWIPE_PIXELS, 2 * Math.abs(down))) followLink(across < 0 ? "next" : "prev");
});
