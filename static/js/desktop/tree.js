// The side bar's tree opens along the folder that is shown. Other open branches stay open in this tab.
import { basePath, on, onContent, swapFromPage, tryOrNull } from "../app.js";
import { folderOf, isWithin, urlFor } from "../writing/requests.js";

const tree = document.querySelector(".folder-tree");
const opened = new Set(tryOrNull(() => JSON.parse(sessionStorage.tree)));
const links = () => [...tree.querySelectorAll("[data-folder]")];
const branchOf = (element) => element.closest("li");
const pathOf = (branch) => branch.querySelector("[data-folder]").dataset.folder;
let shownFolder;
let waiting;

const load = (part, url) => swapFromPage("GET", url, { source: part, target: part, swap: "innerHTML", beforeSwap: isFragment });
// The sign-in page is a whole page, and no branch.
const isFragment = (_, response) => !response.redirected;
const loadBranch = (branch) => load(branch.querySelector("ul"), urlFor("tree", pathOf(branch)));
const loadShortcuts = () => load(document.querySelector(".shortcuts"), `${basePath}/tree/`);

const showBranches = () => {
  for (const link of links()) {
    const [branch, isCurrent] = [branchOf(link), link.dataset.folder === shownFolder];
    const [toggle, isOpen] = [branch.querySelector("button"), opened.has(link.dataset.folder)];
    if (isCurrent && !link.ariaCurrent) link.scrollIntoView({ block: "nearest" });
    link.ariaCurrent = isCurrent ? "true" : null;
    if (isOpen && toggle.ariaExpanded !== "true") loadBranch(branch);
    if (!isOpen) branch.querySelector("ul").replaceChildren();
    toggle.ariaExpanded = isOpen;
  }
  tryOrNull(() => sessionStorage.setItem("tree", JSON.stringify([...opened])));
};

const setOpen = (branch, isOpen) => {
  opened[isOpen ? "add" : "delete"](pathOf(branch));
  showBranches();
};

onContent(() => {
  const folder = document.querySelector("[data-shows]")?.dataset.shows;
  if (folder !== shownFolder) for (let path = folder; path; path = folderOf(path)) opened.add(path);
  shownFolder = folder;
  showBranches();
  // The projects' counts add up to this one.
  const { badge } = document.querySelector("[data-badge]").dataset;
  if (badge !== waiting) loadShortcuts();
  waiting = badge;
});

document.addEventListener("pocketleaf:changed", ({ detail: { moves, isPin } }) => {
  const changed = moves.flat().filter(Boolean);
  for (const link of links()) {
    const path = link.dataset.folder;
    if (opened.has(path) && changed.some((each) => folderOf(each) === path)) loadBranch(branchOf(link));
  }
  const pins = [...document.querySelectorAll(".shortcuts [data-folder]")].map(({ dataset }) => dataset.folder);
  if (isPin || pins.some((pin) => changed.some((each) => isWithin(pin, each)))) loadShortcuts();
});

on("click", ".folder-tree button", (toggle) => setOpen(branchOf(toggle), toggle.ariaExpanded !== "true"));

on("keydown", ".folder-tree [data-folder]", (link, event) => {
  const branch = branchOf(link);
  const step = (by) => links()[links().indexOf(link) + by]?.focus();
  const isOpen = opened.has(pathOf(branch));
  const action = {
    ArrowDown: () => step(1),
    ArrowUp: () => step(-1),
    ArrowRight: () => (isOpen ? step(1) : setOpen(branch, true)),
    ArrowLeft: () => (isOpen ? setOpen(branch, false) : branchOf(branch.parentElement)?.querySelector("a").focus()),
  }[event.key];
  if (!action || event.altKey) return;
  event.preventDefault();
  action();
});
