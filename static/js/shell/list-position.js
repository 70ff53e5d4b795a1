// Back returns to the same row: the address holds how many rows were loaded, the history where the row stood.
import { navigationType, on, updateHistory } from "./page.js";

export const listRows = () => [...document.querySelectorAll("#list [data-row]")];

// On a desktop the address may be that of the pane, and then the list's own is kept in the history.
export const listUrl = () => new URL(history.state?.list ?? location);
export const setListUrl = (url) => (history.state?.list ? updateHistory({ list: url.href }) : updateHistory({}, url));

export const restoreListPosition = () => {
  const { row, top } = history.state ?? {};
  const opened = listRows().find(({ href }) => href === row);
  if (opened) scrollBy(0, opened.getBoundingClientRect().top - top);
  else document.querySelector("#list [data-came-from]")?.scrollIntoView({ block: "center" });
};

on("click", "#list [data-row]", (row) => updateHistory({ row: row.href, top: row.getBoundingClientRect().top }));

// The link that asked for more rows is gone after the swap, so its request is marked before.
on("htmx:before:swap", "#list .next-page", (_, { detail }) => Object.assign(detail.ctx, { addsRows: true }));
document.addEventListener("htmx:after:swap", ({ detail }) => {
  if (!detail.ctx.addsRows) return;
  const url = listUrl();
  url.searchParams.set("rows", listRows().length);
  setListUrl(url);
});

if (navigationType === "reload") updateHistory({ row: null });
// This runs after the browser's own guess, which is wrong if rows were added above.
else addEventListener("pageshow", (event) => event.persisted || requestAnimationFrame(restoreListPosition));
if (!history.state?.row) restoreListPosition();
