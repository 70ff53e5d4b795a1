// A decision swaps the page in place, so the next change is there at once and Back leaves the queue in one step.
import { basePath, isTyping, offerReload, on, onContent, reloadList, swapFromPage } from "../app.js";
import { TABS, toast, updateCopies, updateHistory, wideScreen } from "../app.js";

// The second tap of a double tap must not decide on a card that nobody has seen.
const DOUBLE_TAP_MS = 350;
const MAIN_COLUMN = ".shows-pane #pane, .shows-list #list";
const hasListBeside = () => wideScreen.matches && history.state?.list;
let busy = false;

const showProblem = (form, text) => {
  // An open sheet lies above any toast.
  const note = form.matches(":popover-open") && form.querySelector("small");
  if (note) Object.assign(note, { className: "notice bad", role: "alert", textContent: text });
  else offerReload(text);
};

const decide = async (form) => {
  let column = form.closest("#pane, #list");
  const beforeSwap = (task, response) => {
    const files = [...column.querySelectorAll("a[href*='/files/']")].map(({ href }) => href);
    if (response.ok) updateCopies([location.href, ...files]);
    const fits = task.fragment.firstChild.id === column.id;
    if (response.ok && (!fits || (column.id === "list" && hasListBeside()))) {
      location.assign(response.url);
      return false;
    }
    // A refused decision has no address of its own, so its page is shown here even if it is of the other kind.
    if (response.ok) updateHistory({}, response.url);
    else if (!fits) column = document.querySelector(MAIN_COLUMN);
    task.target = column;
  };
  const options = { source: form, select: MAIN_COLUMN, selectOOB: TABS, swap: "innerHTML strip:true", beforeSwap };
  const { swapped, problem } = await swapFromPage("POST", form.action, options);
  if (problem) showProblem(form, problem);
  if (!swapped) return;
  if (column.id === "pane") (wideScreen.matches ? column : window).scrollTo(0, 0);
  column.focus({ preventScroll: true });
  if (column.id === "pane" && hasListBeside()) reloadList();
  const correction = column.querySelector("[data-drafted]");
  if (correction) toast("Your words are kept.", "Correct", () => correction.showPopover());
};

on("submit", "form[data-decide]", async (form, event) => {
  event.preventDefault();
  if (busy) return;
  busy = true;
  await decide(form);
  const buttons = document.querySelectorAll("[data-decide] button:enabled");
  for (const button of buttons) button.ariaDisabled = "true";
  setTimeout(() => {
    busy = false;
    for (const button of buttons) button.ariaDisabled = null;
  }, DOUBLE_TAP_MS);
});

// In the queue, Undo stays until the next decision. Elsewhere it would be in the way of reading.
onContent(() => {
  const undo = location.pathname !== `${basePath}/review` && document.querySelector(".decided");
  if (undo) setTimeout(() => undo.matches(":hover, :focus-within") || undo.remove(), 15000);
});

// Keys decide only in the queue: on an entry's page, a stray key must not forget it.
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || isTyping(event)) return;
  const buttons = document.querySelectorAll(":is(.decide.bar, .decided) [data-key]");
  const button = [...buttons].find(({ dataset }) => dataset.key === event.key);
  if (button) event.preventDefault();
  button?.click();
});

// What is typed into the correction form outlives a reload and a new sign-in.
const draftKey = (field) => `correction ${field.form.action} ${field.form.version.value} ${field.name}`;
on("input", ".correction textarea", (field) => sessionStorage.setItem(draftKey(field), field.value));
onContent(() => {
  for (const field of document.querySelectorAll(".correction:not([data-drafted]) textarea")) {
    field.value = sessionStorage.getItem(draftKey(field)) ?? field.value;
  }
});

// The caret starts at the end of a single statement, and at the start of a whole entry.
on("focusin", '.correction [name="text"]:not([data-entered])', (field) => {
  field.dataset.entered = "";
  if (!field.required) field.setSelectionRange(field.value.length, field.value.length);
});
