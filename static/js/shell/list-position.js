// Back and reload return to the same row: the address holds how many rows were loaded, the history where the row stood.
import { navigationType, on, onScrollEnd, updateHistory } from "./page.js";
import { swapFromPage } from "./swap.js";

export const listRows = () => [...document.querySelectorAll("#list [data-row]")];

// On a desktop the address may be that of the pane, and then the list's own is kept in the history.
export const listUrl = () => new URL(history.state?.list ?? location);

// Returns what tells one list from another, which is not how far it was loaded.
const listKey = (href) => {
  const url = new URL(href);
  for (const name of ["rows", "at", "select"]) url.searchParams.delete(name);
  return url.pathname + url.search;
};
let shownList = listKey(listUrl());

export const showsListOfEntry = () => shownList === listKey(listUrl());

export const setListUrl = (url) => {
  shownList = listKey(url);
  if (history.state?.list) updateHistory({ list: url.href });
  else updateHistory({}, url);
};

// Loads further pages until the list has `count` rows, or no more. One page holds a few thousand at most.
export const loadRows = async (count) => {
  const link = listRows().length < count && document.querySelector("#list .next-page[hx-get]");
  if (!link) return;
  const url = new URL(link.href);
  url.searchParams.set("rows", Math.min(count - listRows().length, 1e6));
  if (link.matches(".htmx-request")) await new Promise((resume) => setTimeout(resume, 50));
  else if (!(await swapFromPage("GET", url.href, { source: link })).swapped && link.isConnected) return;
  await loadRows(count);
};

const firstRowInView = () => listRows().find((row) => row.getBoundingClientRect().top >= 0);

export const saveListPosition = (row = firstRowInView()) =>
  updateHistory({ row: row?.href, top: row?.getBoundingClientRect().top, scrolled: scrollY > 0 });

export const restoreListPosition = async ({ row, top } = history.state ?? {}) => {
  const find = () => row && listRows().find(({ href }) => href === row);
  if (row && !find()) await loadRows(Number(listUrl().searchParams.get("rows")));
  if (find()) scrollBy(0, find().getBoundingClientRect().top - top);
  else document.querySelector("#list [data-came-from]")?.scrollIntoView({ block: "center" });
};

on("click", "#list [data-row]", (row) => saveListPosition(row));
onScrollEnd(window, () => listRows().length && saveListPosition());

// The link that asked for more rows is gone after the swap, so its request is marked before.
on("htmx:before:swap", "#list .next-page", (_, { detail }) => Object.assign(detail.ctx, { addsRows: true }));
document.addEventListener("htmx:after:swap", ({ detail }) => {
  if (!detail.ctx.addsRows) return;
  const url = listUrl();
  url.searchParams.set("rows", listRows().length);
  setListUrl(url);
});

// Someone who reloads at the top wants to see what is new there.
if (navigationType === "reload" && !history.state?.scrolled) updateHistory({ row: null });
const firstPosition = history.state ?? {};
// This runs after the browser's own guess, which is wrong if rows were added above.
addEventListener("pageshow", (event) => event.persisted || requestAnimationFrame(() => restoreListPosition(firstPosition)));
if (!firstPosition.row) restoreListPosition();
