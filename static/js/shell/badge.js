// The app's icon shows how many files wait for review, on a device that allows notifications.
import { onContent } from "./page.js";

onContent(() => {
  const count = document.querySelector("[data-badge]")?.dataset.badge;
  // A saved copy's count is out of date.
  if (window.Notification?.permission !== "granted" || !count || document.querySelector("[data-saved-copy]")) return;
  navigator.setAppBadge?.(Number(count)).catch(() => {});
});
