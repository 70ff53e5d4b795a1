// A click on a name opens it, and one elsewhere in its row selects it. Shift and Ctrl select more, and a right click
// offers the actions.
import { addStylesheet, on, onLinkClick, openInPane, openList, wideScreen } from "../app.js";
import { showSheet } from "../writing/dialog.js";
import { ACTIONS } from "../writing/file-actions.js";
import { focusItem, isSelected, linkOf, selectItem, selectionSize, setSelection, shownFolder, tapSelects } from "./selection.js";

addStylesheet("files/selection");
// The next folder is then styled as soon as it is swapped in.
if (wideScreen.matches) addStylesheet("files/table");

const hasPane = () => wideScreen.matches && Boolean(history.state?.list);
export const preview = (item) => linkOf(item).matches("[data-open]") && openInPane(linkOf(item).href, { replace: hasPane() });

// An open preview follows the selection.
export const followWithPreview = (item) => hasPane() && !linkOf(item).ariaCurrent && preview(item);

// On a desktop the next folder takes this one's place, so that the tree stays and uploads go on.
export const openFolder = async (url) => {
  if (!wideScreen.matches) return location.assign(url);
  if (!(await openList(url))) return;
  const first = document.querySelector("#list [data-came-from]")?.closest(".item");
  if (first) focusItem(first, { scroll: false });
  else if (document.activeElement === document.body) document.getElementById("list").focus({ preventScroll: true });
};

// The first click of a double click may have opened a folder or narrowed the list, and the second then hits another row.
let firstClicked;

const onRowClick = (event) => {
  const { target, shiftKey: range, detail: clicks } = event;
  const item = target.closest("#list .item");
  if (!item || target.closest("button")) return;
  const [link, box, toggle] = [target.closest("a"), target.closest("label"), event.ctrlKey || event.metaKey];
  // A click on the label is passed on to its box.
  if (box && !target.matches("input")) return;
  if (box || tapSelects() || (wideScreen.matches && (range || toggle))) {
    if (!box) event.preventDefault();
    selectItem(item, { range, toggle: toggle || Boolean(box) || tapSelects() });
    focusItem(item, { scroll: false });
  } else if (wideScreen.matches && clicks) {
    event.preventDefault();
    if (clicks > 1) return firstClicked === item && !link && linkOf(item).click();
    firstClicked = item;
    if (link && !link.matches("[data-open]")) return openFolder(link.href);
    selectItem(item);
    focusItem(item, { scroll: false });
    if (link) openInPane(link.href);
    else followWithPreview(item);
  }
};
// This comes before the shell's own handling of links.
document.addEventListener("click", onRowClick, { capture: true });
on("mousedown", "#list .item", (_, event) => event.shiftKey && event.preventDefault());

// Enter on a row, the tree and the path above the list all lead to a folder.
onLinkClick("a[data-folder], .item[data-folder] a", (link, event) => {
  if (!wideScreen.matches || !shownFolder()) return;
  event.preventDefault();
  openFolder(link.href);
});

// Another order or view keeps the selection and the preview.
document.addEventListener(
  "click",
  async (event) => {
    const link = wideScreen.matches && event.target.closest(".folder-view a[data-replace]");
    if (!link || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const index = [...document.querySelectorAll(".folder-view a[data-replace]")].indexOf(link);
    await openList(link.href, { replace: true });
    document.querySelectorAll(".folder-view a[data-replace]")[index]?.focus();
  },
  { capture: true },
);

on("click", "#list", (list, { target }) => target === list && wideScreen.matches && setSelection([]));

// Shift and a right click gives the browser's own menu. The menu key reports no place, so the row's is taken.
on("contextmenu", "#list", (_, event) => {
  const item = event.target.closest(".item");
  if (!shownFolder() || (event.shiftKey && event.button === 2) || (!item && event.target.closest("a, button, .readme"))) return;
  event.preventDefault();
  const { left, bottom } = event.target.getBoundingClientRect();
  const at = event.button === 2 || event.pointerType === "touch" ? { x: event.clientX, y: event.clientY } : { x: left, y: bottom };
  const open = () => showMenuOf(item, wideScreen.matches ? at : null);
  // Linux and macOS ask for the menu while the button is down, and its release would close it again.
  if (event.buttons & 2) addEventListener("pointerup", () => setTimeout(open), { once: true });
  else open();
});

const showMenuOf = (item, point) => {
  if (item && (wideScreen.matches || item.dataset.companions) && !isSelected(item)) selectItem(item);
  if (item && !(isSelected(item) && selectionSize() > 1)) return ACTIONS.more([item.dataset.item], point);
  const sheet = document.getElementById(item ? "selection-actions" : "add") ?? document.getElementById("folder-actions");
  showSheet(sheet, point);
  sheet.querySelector(".choice:not([hidden])").focus();
};
