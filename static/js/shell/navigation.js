// These links go back, reload, or leave no step in the history. An installed app has no buttons for that.
import { refreshList, reloadList } from "./columns.js";
import { onContent, onLinkClick } from "./page.js";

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

// Back shows the present. A browser may bring the old page back whole, although the server says not to store it.
// One that holds unsent input is kept, unless the server no longer gives it to this person.
let hasUnsentInput = false;
for (const type of ["input", "submit"]) {
  document.addEventListener(type, ({ target }) => {
    if (target.closest("form")?.method === "post") hasUnsentInput = type === "input";
  });
}
const isRefused = async () => {
  const answer = await fetch(location.href, { method: "HEAD", redirect: "manual" }).catch(() => null);
  return [0, 403, 404].includes(answer?.status);
};
addEventListener("pageshow", async ({ persisted }) => {
  if (!persisted) return;
  document.body.classList.add("outdated");
  if (!hasUnsentInput || (await isRefused())) location.reload();
  else document.body.classList.remove("outdated");
});

// A choice closes its sheet, and the chosen filter starts in view.
document.addEventListener("click", ({ target }) => target.closest(".choice")?.closest(":popover-open")?.hidePopover());
document.querySelector(".chip[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest", container: "nearest" });
