// A `data-action` button renames, moves, copies, deletes or pins the `data-item` around it, or all that is selected.
import { createElement, on, toast } from "../app.js";
import { askFolder, askName, closeDialog, loadDialog } from "./dialog.js";
import { folderOf, nameOf, send, urlFor } from "./requests.js";
import { finishChange, shownPath } from "./undo.js";

const selection = document.querySelector("[data-selection]");
const checkboxes = () => [...selection.querySelectorAll("[type=checkbox]")];
const selectedPaths = () => checkboxes().flatMap((box) => (box.checked ? box.value : []));
const describe = (items) => (items.length === 1 ? nameOf(items[0]) : `${items.length} items`);
const warnBeforeLeaving = (event) => event.preventDefault();

// `change` resolves to the request that undoes it. An item that fails does not stop the rest.
const changeEach = async (items, doing, done, change) => {
  const [undo, problems, counts] = [[], [], { hidden: 0 }];
  const progress = createElement("span");
  document.getElementById("toast").replaceChildren(createElement("div", { role: "status" }, progress));
  addEventListener("beforeunload", warnBeforeLeaving);
  for (const [index, item] of items.entries()) {
    progress.textContent = items.length > 1 ? `${doing} ${index + 1} of ${items.length}…` : `${doing} ${nameOf(item)}…`;
    try {
      undo.unshift(await change(item, problems, counts));
    } catch (error) {
      problems.push(error.message);
      if (!error.status || error.status === 401 || error.status > 500) break;
    }
  }
  removeEventListener("beforeunload", warnBeforeLeaving);
  if (!undo.length) return toast(problems[0], "Close");
  const count = undo.length < items.length ? `${undo.length} of ${items.length}` : describe(items);
  const leftOut = problems.length ? `. Left out: ${problems[0]}` : "";
  const hidden = counts.hidden ? `, with ${counts.hidden} hidden ${counts.hidden === 1 ? "thing" : "things"}` : "";
  const pageIsGone = done !== "Copied" && items.includes(shownPath());
  const next = pageIsGone ? `${urlFor("files", folderOf(shownPath()))}/` : selection?.dataset.selection;
  await finishChange(`${done} ${count}${hidden}${leftOut}`, undo.filter(Boolean), next);
};

// Moves or copies. A folder that was merged into another can't be taken out again, so it has no undo.
const transfer = (route, items, [verb, doing, done], undoRequest) =>
  askFolder(`${verb} ${describe(items)}`, `${verb} here`, folderOf(items[0]), (to) =>
    changeEach(items, doing, done, async (item, problems) => {
      const answer = await send("POST", urlFor(route, item), { to });
      problems.push(...answer.left_out);
      return !answer.joined && undoRequest(item, answer.location);
    }),
  );

const setPinned = (item, pinned) => {
  const request = (value) => ["POST", urlFor("pin", item), { pinned: value }];
  send(...request(pinned)).then(
    () => finishChange(`${pinned ? "Pinned to Files:" : "Unpinned"} ${nameOf(item)}`, [request(!pinned)]),
    (error) => toast(error.message, "Close"),
  );
};

const ACTIONS = {
  more: ([item]) => loadDialog(nameOf(item), urlFor("actions", item)),
  pin: ([item]) => setPinned(item, true),
  unpin: ([item]) => setPinned(item, false),
  move: (items) =>
    transfer("move", items, ["Move", "Moving", "Moved"], (from, to) => ["POST", urlFor("move", to), { to: folderOf(from) }]),
  copy: (items) => transfer("copy", items, ["Copy", "Copying", "Copied"], (_, to) => ["DELETE", urlFor("api/v1/files", to)]),
  delete: (items) =>
    changeEach(items, "Deleting", "In the trash:", async (item, _, counts) => {
      const { trash, hidden } = await send("DELETE", urlFor("api/v1/files", item));
      counts.hidden += hidden;
      return ["POST", urlFor("api/v1/trash", `${trash}/restore`)];
    }),
  rename: ([item]) =>
    askName("Rename", "Rename", nameOf(item), async (name) => {
      const answer = await send("POST", urlFor("rename", item), { name });
      const undo = [["POST", urlFor("rename", answer.location), { name: nameOf(item) }]];
      await finishChange(`Renamed to ${nameOf(answer.location)}`, undo, item === shownPath() && answer.url);
    }),
  "new-folder": ([folder]) =>
    askName("New folder", "Create", "", async (name) => {
      location.assign(`${(await send("POST", urlFor("new-folder", folder), { name })).url}/`);
      closeDialog();
    }),
  "new-file": ([folder]) =>
    askName("New note", "Start writing", "", async (name) => {
      location.assign((await send("GET", `${urlFor("new-file", folder)}?${new URLSearchParams({ name })}`)).url);
      closeDialog();
    }),
};

on("click", "[data-action]", (button) => {
  const item = button.closest("[data-item]")?.dataset.item;
  ACTIONS[button.dataset.action](item ? [item] : selectedPaths());
});

const showCount = () => {
  const count = selectedPaths().length;
  selection.querySelector("h1").textContent = count ? `${count} selected` : "Select";
  selection.querySelector("[data-all]").textContent = count && count === checkboxes().length ? "None" : "All";
  for (const button of selection.querySelectorAll("[data-action]")) button.disabled = !count;
};

on("change", "[data-selection]", showCount);
on("click", "[data-all]", () => {
  const checked = !checkboxes().every((box) => box.checked);
  for (const box of checkboxes()) box.checked = checked;
  showCount();
});
if (selection) showCount();
