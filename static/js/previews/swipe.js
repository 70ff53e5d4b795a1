// Swipes and the arrow keys lead from a photo or a film to the previous and the next.
import { isTyping } from "../app.js";

const SWIPE_PIXELS = 60;
// A film's own controls lie this near its lower edge, and are dragged sideways too.
const CONTROLS_PIXELS = 72;
const isOn = () => document.querySelector("[data-swipes]:not(.zoomed)") && !document.querySelector(":popover-open");
const followLink = (relation) => document.querySelector(`a[rel="${relation}"]`)?.click();
let swipeStart;

document.addEventListener("keydown", (event) => {
  const relation = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  if (!relation || event.altKey || event.metaKey || isTyping(event) || event.target.matches("video")) return;
  if (isOn()) followLink(relation);
});

document.addEventListener("touchstart", ({ target, touches }) => {
  const [{ clientX: x, clientY: y }] = touches;
  const isOnControls = target.matches("video") && y > target.getBoundingClientRect().bottom - CONTROLS_PIXELS;
  const maySwipe = isOn() && !isOnControls && !target.closest("#list, .choices") && !document.fullscreenElement;
  swipeStart = maySwipe && touches.length === 1 && visualViewport.scale < 1.05 && { x, y };
});

document.addEventListener("touchend", ({ changedTouches: [end] }) => {
  if (!swipeStart) return;
  const [across, down] = [end.clientX - swipeStart.x, end.clientY - swipeStart.y];
  if (Math.abs(across) > Math.max(SWIPE_PIXELS, 2 * Math.abs(down))) followLink(across < 0 ? "next" : "prev");
});
