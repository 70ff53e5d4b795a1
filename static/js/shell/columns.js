// A desktop shows a list and a pane side by side. Each has a real page's content, and the address is the pane's.
import { onContent, onLinkClick, updateHistory, wideScreen } from "./page.js";
import { listUrl, restoreListPosition, setListUrl } from "./list-position.js";
import { htmx, swapFromPage } from "./swap.js";

const list = document.getElementById("list");
const pane = document.getElementById("pane");

// As htmx's `selectOOB`, this takes the tabs from the loaded page too, for their counts.
export const TABS = ".tabs:outerHTML:.tabs";

const loadList = async (url) => {
  const options = { source: list, select: ".shows-list #list", selectOOB: TABS };
  return (await swapFromPage("GET", url, { ...options, swap: "innerHTML strip:true ignoreTitle:true" })).swapped;
};

const loadPane = async (url) => {
  const options = { source: pane, select: ".shows-pane #pane", swap: "innerHTML strip:true" };
  const { swapped, problem } = await swapFromPage("GET", url, { ...options, beforeSwap: () => pane.scrollTo(0, 0) });
  // An error, a folder or the sign-in page gets the whole window.
  if (problem) location.reload();
  return swapped;
};

const loadListBesidePane = async () => {
  if (!wideScreen.matches || !list.dataset.beside || list.hasChildNodes()) return;
  updateHistory({ list: history.state?.list ?? new URL(list.dataset.beside, location).href });
  if (await loadList(history.state.list)) restoreListPosition();
};

export const reloadList = () => {
  const url = listUrl();
  url.searchParams.delete("rows");
  url.searchParams.delete("cursor");
  setListUrl(url);
  return history.state?.list ? loadList(url.href) : location.reload();
};

// Loads the rows anew where they stand. Search keeps its field, in which someone may be typing.
export const refreshList = () => {
  const results = list.querySelector("#results");
  if (!results) return loadList(listUrl().href);
  return swapFromPage("GET", listUrl().href, { source: results, select: "#results", swap: "innerHTML strip:true ignoreTitle:true" });
};

const markOpenRow = () => {
  const identify = (url) => url.pathname + ["entry", "change", "version"].map((name) => url.searchParams.get(name));
  const open = identify(new URL(location));
  for (const row of list.querySelectorAll("[data-open]")) {
    row.ariaCurrent = identify(new URL(row.href)) === open ? "true" : null;
  }
};

if (list) {
  onLinkClick("a[data-open]", async (link, event) => {
    if (!wideScreen.matches) return;
    event.preventDefault();
    const state = { ...history.state, list: listUrl().href };
    history[link.matches("[data-replace]") ? "replaceState" : "pushState"](state, "", link.href);
    markOpenRow();
    if (await loadPane(link.href)) pane.focus({ preventScroll: true });
  });

  const [firstContent, firstTitle] = [[...pane.childNodes], document.title];
  let shown;
  onContent(() => {
    shown = location.pathname + location.search;
    markOpenRow();
  });
  addEventListener("popstate", () => {
    // A jump within the page makes a history entry that has no state of its own.
    if (shown === location.pathname + location.search) return;
    shown = location.pathname + location.search;
    markOpenRow();
    if (history.state?.list && wideScreen.matches) loadPane(location.href);
    else if (list.dataset.beside || history.state?.list) location.reload();
    else {
      htmx.trigger(pane, "htmx:abort");
      pane.replaceChildren(...firstContent);
      document.title = firstTitle;
    }
  });

  wideScreen.addEventListener("change", () => {
    if (!wideScreen.matches && history.state?.list && !list.dataset.beside) location.reload();
    else loadListBesidePane();
  });
  loadListBesidePane();
}
