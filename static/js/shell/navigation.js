// These links go back, reload, or leave no step in the history. An installed app has no buttons for that.
import { refreshList, reloadList } from "./columns.js";
import { navigationType, onContent, onLinkClick } from "./page.js";

onLinkClick("[data-back]", (_, event) => {
  const cameFromHere = history.length > 1 && document.referrer.startsWith(location.origin);
  if (!(window.navigation?.canGoBack ?? cameFromHere)) return;
  event.preventDefault();
  history.back();
});

// On a desktop, columns.js has already taken those that also have `data-open`.
onLinkClick("[data-replace]", (link, event) => {
  event.preventDefault();
  location.replace(link.href);
});

onLinkClick("[data-reload]", (link, event) => {
  event.preventDefault();
  if (!link.closest("#list")) return location.reload();
  scrollTo(0, 0);
  reloadList();
});

// Some links follow themselves: after a few seconds, when the network is back, or as soon as they appear.
for (const link of document.querySelectorAll("[data-after]")) setTimeout(() => link.click(), link.dataset.after * 1000);
addEventListener("online", () => document.querySelector("[data-when-online]")?.click());
onContent(() => document.querySelector("[data-at-once]")?.click());

// The server has said that the list is out of date. It says so again if a sheet is open now.
onContent(() => {
  const stale = document.querySelector("[data-stale]");
  stale?.remove();
  if (stale && !document.querySelector(":popover-open")) refreshList();
});

// After a decision in Review or a change to files, the browser's copy of a list still shows how things were.
addEventListener("pageshow", ({ persisted }) => {
  if (!sessionStorage.listsOutdated || !document.querySelector(".shows-list")) return;
  delete sessionStorage.listsOutdated;
  if (persisted || navigationType === "back_forward") location.reload();
});

// A choice closes its sheet, and the chosen filter starts in view.
document.addEventListener("click", ({ target }) => target.closest(".choice")?.closest(":popover-open")?.hidePopover());
document.querySelector(".chip[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest", container: "nearest" });
