// A preview opens at the search's match or at a log's end, unless the address or Back names a place.
{
  let seen;
  const arrive = () => {
    const preview = document.querySelector(".preview");
    if (!preview || preview === seen) return;
    seen = preview;
    for (const chosen of preview.querySelectorAll(".choices [aria-current]")) {
      chosen.parentElement.scrollBy(chosen.getBoundingClientRect().right - chosen.parentElement.getBoundingClientRect().right + 40, 0);
    }
    const match = preview.querySelector("#match");
    for (let fold = match; (fold = fold?.parentElement.closest("details")); ) fold.open = true;
    if (location.hash && location.hash !== "#match") return;
    if (match) match.scrollIntoView({ block: "center", inline: "center" });
    else if (preview.querySelector("[data-at-end]")) preview.lastElementChild.scrollIntoView({ block: "center" });
  };
  if (performance.getEntriesByType("navigation")[0]?.type !== "back_forward") arrive();
  document.addEventListener("htmx:after:swap", () => requestAnimationFrame(arrive));
}
