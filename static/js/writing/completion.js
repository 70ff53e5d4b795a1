// The editor offers notes' names after `[[`, and tags after `#`.
import { createElement } from "../app.js";
import { replaceRange } from "./markdown-tools.js";
import { send, urlFor } from "./requests.js";

const TYPING_PAUSE_MS = 60;
const form = document.querySelector("[data-editor]");
const { text } = form.elements;
const list = form.querySelector("[data-suggestions]");
// What is being completed: its `kind`, the `words` so far, and `from` where a suggestion replaces it.
let typed = null;
let dismissedAt = -1;
let timer;

const typedAtCaret = () => {
  if (text.selectionStart !== text.selectionEnd) return null;
  const before = text.value.slice(Math.max(text.selectionStart - 200, 0), text.selectionStart);
  const link = before.match(/\[\[([^[\]|\n]*)$/);
  // A lone `#` at the start of a line is a heading.
  const found = link ?? before.match(/(?<=[^\S\n])#()$/) ?? before.match(/(?<=^|\s)#([\p{L}\p{N}_/-]+)$/u);
  return found && { kind: link ? "link" : "tag", words: found[1], from: text.selectionStart - found[0].length };
};

const close = () => {
  list.hidden = true;
  text.removeAttribute("aria-activedescendant");
};

const select = (option) => {
  for (const other of list.children) other.ariaSelected = other === option;
  text.setAttribute("aria-activedescendant", option.id);
  option.scrollIntoView({ block: "nearest" });
};

const accept = (words) => {
  const caret = text.selectionStart;
  // The rest of a link that is closed already goes too, as after the toolbar's button.
  const rest = typed.kind === "link" ? (text.value.slice(caret).match(/^[^[\]\n]*\]\]/)?.[0] ?? "") : "";
  const space = typed.kind === "tag" && !/^ /.test(text.value.slice(caret)) ? " " : "";
  const { from } = typed;
  replaceRange(from, caret + rest.length, words + space);
  dismissedAt = from;
  close();
};

const option = ({ label, text: words, detail }, index) => {
  const properties = { type: "button", id: `suggestion-${index}`, role: "option", tabIndex: -1, onclick: () => accept(words) };
  return createElement("button", properties, createElement("span", {}, label), createElement("small", {}, detail));
};

// The list stands at the caret's line, which only a copy of the text can locate.
const placeAtCaret = () => {
  const { font, padding, letterSpacing } = getComputedStyle(text);
  const copy = createElement("div", { className: "caret-finder" }, text.value.slice(0, typed.from));
  const mark = copy.appendChild(createElement("span", {}, "["));
  Object.assign(copy.style, { font, padding, letterSpacing, width: `${text.clientWidth}px` });
  form.append(copy);
  const box = text.getBoundingClientRect();
  const [top, bottom] = [0, mark.offsetHeight].map((offset) => box.top + mark.offsetTop + offset - text.scrollTop);
  const left = Math.max(Math.min(box.left + mark.offsetLeft, innerWidth - list.offsetWidth - 8), 8);
  copy.remove();
  // What a keyboard covers is not in the visual viewport.
  const [above, below] = [top - visualViewport.offsetTop - 8, visualViewport.offsetTop + visualViewport.height - bottom - 12];
  const isBelow = below >= Math.min(list.scrollHeight, above);
  list.style.maxHeight = `${isBelow ? below : above}px`;
  Object.assign(list.style, { left: `${left}px`, top: `${isBelow ? bottom + 4 : top - list.offsetHeight - 4}px` });
};

const suggest = async (asked) => {
  const address = `${urlFor("suggestions", form.dataset.editor)}?${new URLSearchParams({ [asked.kind]: asked.words })}`;
  const { items } = await send("GET", address).catch(() => ({ items: [] }));
  if (typed !== asked) return;
  if (!items.length) return close();
  list.replaceChildren(...items.map(option));
  list.hidden = false;
  placeAtCaret();
  select(list.firstChild);
};

const update = () => {
  const now = typedAtCaret();
  if (now?.from === typed?.from && now?.words === typed?.words) return;
  typed = now;
  clearTimeout(timer);
  if (!now) dismissedAt = -1;
  // Enter must never take a suggestion that was made for other words.
  list.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
  if (!now || now.from === dismissedAt) close();
  else timer = setTimeout(suggest, TYPING_PAUSE_MS, now);
};

text.addEventListener("keydown", (event) => {
  const current = list.querySelector("[aria-selected=true]");
  if (list.hidden || event.isComposing || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") {
    dismissedAt = typed.from;
    close();
  } else if (event.key === "ArrowDown") select(current?.nextSibling ?? list.firstChild);
  else if (event.key === "ArrowUp") select(current?.previousSibling ?? list.lastChild);
  else if (current && ["Enter", "Tab"].includes(event.key)) current.click();
  else return;
  event.preventDefault();
  event.stopPropagation();
});
text.addEventListener("input", update);
document.addEventListener("selectionchange", () => document.activeElement === text && update());
text.addEventListener("blur", close);
// The field keeps the focus, so the keyboard stays open.
list.addEventListener("mousedown", (event) => event.preventDefault());
