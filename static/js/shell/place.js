// Back returns to the same row: the address holds how many rows were loaded, the history where the row stood.
{
  const list = document.getElementById("list");
  const rows = () => [...list.querySelectorAll("[data-row]")];

  // On a desktop the address may be that of the pane, so the list's own is kept apart.
  leaf.listUrl = () => new URL(history.state?.list ?? location);
  leaf.setListUrl = (url) => (history.state?.list ? leaf.remember({ list: url.href }) : leaf.remember({}, url));

  leaf.returnToRow = () => {
    const { row, top } = history.state ?? {};
    const left = rows().find((one) => one.href === row);
    if (left) scrollBy(0, left.getBoundingClientRect().top - top);
    else list.querySelector("[data-came-from]")?.scrollIntoView({ block: "center" });
  };

  if (list) {
    list.addEventListener("click", ({ target }) => {
      const row = target.closest("[data-row]");
      if (row) leaf.remember({ row: row.href, top: row.getBoundingClientRect().top });
    });
    // The link that asked is gone after the swap, so the request is marked before it.
    leaf.on("htmx:before:swap", ".next-page", (_, { detail }) => (detail.ctx.paged = true));
    document.addEventListener("htmx:after:swap", ({ detail }) => {
      if (!detail.ctx?.paged) return;
      const url = leaf.listUrl();
      url.searchParams.set("rows", rows().length);
      leaf.setListUrl(url);
    });
    if (performance.getEntriesByType("navigation")[0]?.type === "reload") leaf.remember({ row: null });
    // After the browser's own guess, which is wrong if rows were added above.
    else addEventListener("pageshow", (event) => event.persisted || requestAnimationFrame(leaf.returnToRow));
    if (!history.state?.row) leaf.returnToRow();
  }
}
