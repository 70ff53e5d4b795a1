// Back, reload, and links that add no step to the history.
{
  const canGoBack = () =>
    window.navigation?.canGoBack ?? (history.length > 1 && document.referrer.startsWith(location.origin));

  leaf.onFollow("[data-back]", (_, event) => {
    if (!canGoBack()) return;
    event.preventDefault();
    history.back();
  });

  leaf.onFollow("[data-replace]", (link, event) => {
    if (link.matches("[data-open]") && leaf.wide.matches) return;
    event.preventDefault();
    location.replace(link.href);
  });

  leaf.onFollow("[data-reload]", (link, event) => {
    event.preventDefault();
    if (!link.closest("#list")) return location.reload();
    scrollTo(0, 0);
    leaf.reloadList();
  });
  for (const link of document.querySelectorAll("[data-after]")) setTimeout(() => link.click(), link.dataset.after * 1000);
  addEventListener("online", () => document.querySelector("[data-when-online]")?.click());

  document.addEventListener("click", ({ target }) => target.closest(".choice")?.closest(":popover-open")?.hidePopover());
  document.querySelector(".chip[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest", container: "nearest" });
}
