// A desktop shows a list, and beside it a pane once something is opened. Each has a real page's content.
// While there is a pane the address is the pane's, and the history entry's `list` is the list's.
import { createElement, on, onContent, onLinkClick, onScrollEnd, setCookie, staticPath, stylesLoaded, tryOrNull, updateHistory, wideScreen } from "./page.js";
import { listRows, listUrl, loadRows, restoreListPosition, saveListPosition, setListUrl, showsListOfEntry } from "./list-position.js";
import { htmx, swapFromPage } from "./swap.js";

const list = document.getElementById("list");
const pane = document.getElementById("pane");
const currentAddress = () => location.pathname + location.search;
// The address that the pane was loaded from, and the one that it has now. A PDF's follows its scrolling.
let [paneLoadedFrom, shownAddress] = [currentAddress(), currentAddress()];
let listBeforeJump;

// As htmx's `selectOOB`, this takes the tabs from the loaded page too, for their counts.
export const TABS = ".tab-links:outerHTML:.tab-links";

const showListTitle = () => {
  if (!pane.hasChildNodes()) document.title = `${list.querySelector("h1")?.textContent} · Pocketleaf`;
};

const loadList = async (url = listUrl()) => {
  setListUrl(url);
  const options = { source: list, select: ".shows-list #list", selectOOB: TABS, swap: "innerHTML strip:true ignoreTitle:true" };
  const { swapped, problem } = await swapFromPage("GET", url.href, options);
  if (problem && !pane.hasChildNodes()) location.reload();
  if (!swapped) return false;
  showListTitle();
  await stylesLoaded(list);
  return true;
};

// On a phone the pane scrolls with the whole page.
const paneScroller = () => (wideScreen.matches ? pane : document.scrollingElement);
let isRestoringPane = false;

// The place in a long file includes how many chunks were loaded before and after the first.
const savePanePosition = () => {
  if (isRestoringPane) return;
  const { earlier, later } = pane.querySelector("[data-chunks]")?.dataset ?? {};
  updateHistory({ pane: { from: paneLoadedFrom, top: paneScroller().scrollTop, earlier, later } });
};

const restorePanePosition = async (saved) => {
  await stylesLoaded(pane);
  if (saved?.from !== paneLoadedFrom) return;
  if (saved.earlier || saved.later) {
    isRestoringPane = true;
    await import(`${staticPath}js/previews/long-file.js`).then(({ loadChunks }) => loadChunks(saved)).catch(() => {});
    isRestoringPane = false;
  }
  if (saved.from === paneLoadedFrom) paneScroller().scrollTo(0, saved.top);
};

const loadPane = async () => {
  const saved = history.state.pane;
  if (!pane.hasChildNodes()) pane.append(createElement("progress", { ariaLabel: "Loading" }));
  const beforeSwap = () => {
    paneLoadedFrom = currentAddress();
    pane.scrollTo(0, 0);
  };
  const options = { source: pane, select: ".shows-pane #pane", swap: "innerHTML strip:true", beforeSwap };
  const { swapped, problem } = await swapFromPage("GET", location.href, options);
  // An error, a folder or the sign-in page gets the whole window.
  if (problem) location.reload();
  if (swapped) await restorePanePosition(saved);
  return swapped;
};

const emptyPane = () => {
  htmx.trigger(pane, "htmx:abort");
  pane.replaceChildren();
  document.body.classList.replace("shows-pane", "shows-list");
  document.body.classList.remove("wide-pane");
  showListTitle();
};

const markOpenRow = () => {
  shownAddress = currentAddress();
  const identify = (url) => url.pathname + ["entry", "change", "version"].map((name) => url.searchParams.get(name));
  const open = identify(new URL(location));
  for (const row of list.querySelectorAll("[data-open]")) {
    row.ariaCurrent = identify(new URL(row.href)) === open ? "true" : null;
  }
};

// Starts a history entry, or replaces the current one. The entry that is left keeps its positions.
const enter = (state, url, replace) => {
  if (history.state?.list) savePanePosition();
  history[replace ? "replaceState" : "pushState"]({ ...history.state, pane: null, ...state }, "", url);
  markOpenRow();
};

// The list changes its width with the pane, so its rows are put back where they stood. Resolves once the pane is there.
export const openInPane = (url, { replace = url === location.href } = {}) => {
  const wasClosed = !pane.hasChildNodes();
  saveListPosition(listRows().find(({ href }) => href === url));
  enter({ list: listUrl().href }, url, replace);
  const loading = loadPane();
  if (wasClosed && history.state.scrolled) restoreListPosition();
  else if (wasClosed) list.querySelector("[data-open][aria-current]")?.scrollIntoView({ block: "nearest" });
  return loading;
};

export const closePane = ({ replace = false } = {}) => {
  const row = list.querySelector("[data-open][aria-current]") ?? undefined;
  const { top, bottom } = row?.getBoundingClientRect() ?? {};
  saveListPosition(top >= 0 && bottom <= innerHeight ? row : undefined);
  enter({ list: null }, listUrl(), replace);
  emptyPane();
  if (history.state.scrolled) restoreListPosition();
  (row ?? list).focus({ preventScroll: true });
};

// Shows another list without loading the page anew. With `replace` it takes this one's place, and the pane stays.
export const openList = async (url, { replace = false } = {}) => {
  if (replace) updateHistory({ row: null });
  else {
    saveListPosition();
    enter({ list: null, row: null }, url);
    emptyPane();
  }
  if (!(await loadList(new URL(url, location)))) return false;
  scrollTo(0, 0);
  await restoreListPosition({});
  return true;
};

const loadListBesidePane = async () => {
  if (!wideScreen.matches || !document.body.matches(".shows-pane") || list.hasChildNodes()) return;
  const state = { ...history.state, list: history.state?.list ?? new URL(list.dataset.beside, location).href };
  updateHistory(state);
  restorePanePosition(state.pane);
  if (await loadList()) restoreListPosition(state);
};

export const reloadList = () => {
  const url = listUrl();
  url.searchParams.delete("rows");
  url.searchParams.delete("cursor");
  updateHistory({ row: null });
  setListUrl(url);
  return history.state.list ? loadList() : location.reload();
};

// Loads the rows anew where they stand. What is around `#results` stays, such as a field in which someone types.
// `options` are those of `swapFromPage`.
export const refreshList = async (options = {}) => {
  const [results, count] = [list.querySelector("#results"), listRows().length];
  if (!results) return loadList();
  const usual = { source: results, select: "#results", swap: "innerHTML strip:true ignoreTitle:true" };
  if ((await swapFromPage("GET", listUrl().href, { ...usual, ...options })).swapped) await loadRows(count);
};

// This tells the server that the feed's next showing goes on with this one. It then leaves "Seen before" where it is.
const noteAwayFromFeed = () => list.querySelector("#news") && setCookie("pocketleaf_away", 1, 3600);

// Back and Forward show what their entry names: its list, its pane if it has one, and the place in both.
const showEntry = async () => {
  const { state } = history;
  const isSameAddress = shownAddress === currentAddress();
  if (!wideScreen.matches) return isSameAddress || location.reload();
  // A jump within the page makes an entry that has no state of its own.
  if (!state && isSameAddress) return pane.hasChildNodes() && updateHistory({ list: listBeforeJump });
  markOpenRow();
  if (!state?.list) emptyPane();
  else if (isSameAddress) restorePanePosition(state.pane);
  else loadPane();
  const restore = () => requestAnimationFrame(() => restoreListPosition(state ?? {}));
  if (showsListOfEntry()) {
    restore();
    // A list that has the window again is loaded anew, as on a phone.
    if (state?.list || isSameAddress) return;
    noteAwayFromFeed();
  }
  if (await loadList()) restore();
};

// These lead to another view of the open file, or to another part of it.
const VIEW_LINKS = "#pane :is(.choices, .pager, .chunk-bar, .member-bar) a:not([download])";

if (list) {
  onLinkClick(`a[data-open], ${VIEW_LINKS}`, async (link, event) => {
    if (!wideScreen.matches) return;
    event.preventDefault();
    const opened = await openInPane(link.href, link.matches("[data-replace]") ? { replace: true } : {});
    if (opened) pane.focus({ preventScroll: true });
  });
  on("submit", "#pane .pdf-bar form", (form, event) => {
    if (!wideScreen.matches) return;
    event.preventDefault();
    openInPane(`${form.action}?${new URLSearchParams(new FormData(form))}`);
  });
  onLinkClick("[data-close-pane]", (_, event) => {
    if (!list.hasChildNodes()) return;
    event.preventDefault();
    closePane();
  });
  const showWidth = () => pane.querySelector("[data-widen-pane]")?.setAttribute("aria-pressed", document.body.matches(".wide-pane"));
  on("click", "[data-widen-pane]", () => {
    document.body.classList.toggle("wide-pane");
    showWidth();
  });
  onContent(showWidth);
  on("click", "a[href*='#']", () => {
    listBeforeJump = history.state?.list;
  });

  onContent(markOpenRow);
  onScrollEnd(pane, () => history.state?.list && paneLoadedFrom === shownAddress && savePanePosition());
  const isPaneAlone = () => !wideScreen.matches && document.body.matches(".shows-pane");
  onScrollEnd(window, () => isPaneAlone() && savePanePosition());
  on("click", "#list :is([data-row], .card a, .banner)", noteAwayFromFeed);
  on("click", "a", () => isPaneAlone() && savePanePosition());
  const firstPlace = history.state?.pane;
  if (isPaneAlone()) restorePanePosition(firstPlace);
  // WebKit goes to the address's anchor again on loading, and at times later. A search's anchor has done its work.
  if (location.hash === "#match" && firstPlace) updateHistory({}, currentAddress());
  if (location.hash) addEventListener("load", () => requestAnimationFrame(() => restorePanePosition(firstPlace)));
  addEventListener("popstate", showEntry);
  wideScreen.addEventListener("change", () => {
    if (!wideScreen.matches && history.state?.list && document.body.matches(".shows-list")) location.reload();
    else loadListBesidePane();
  });
  // The widths that the person has dragged the list to.
  for (const name of ["--list-width", "--folder-width"]) {
    document.body.style.setProperty(name, tryOrNull(() => localStorage.getItem(name)));
  }
  loadListBesidePane();
}
