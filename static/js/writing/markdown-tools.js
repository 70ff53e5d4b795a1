// The editor's toolbar inserts Markdown, and Enter continues a list.
import { on } from "../app.js";

const text = document.querySelector("[data-editor] textarea");
const LINE_PREFIX = /^(\s*)(#{1,6} |[-*+] \[[ xX]\] |[-*+] |\d+[.)] )?/;
const lineStart = () => text.value.slice(0, text.selectionStart).lastIndexOf("\n") + 1;

// `execCommand` is the one way to change a field so that its Undo remembers.
export const replaceRange = (from, to, words) => {
  text.focus();
  text.setSelectionRange(from, to);
  if (words || from < to) document.execCommand(words ? "insertText" : "delete", false, words);
};

// The field keeps the focus, so the keyboard stays open.
on("mousedown", ".tools button", (_, event) => event.preventDefault());

on("click", "[data-prefix]", ({ dataset: { prefix } }) => {
  const [from, caret] = [lineStart(), text.selectionEnd];
  const [whole, indent, marker = ""] = text.value.slice(from).split("\n", 1)[0].match(LINE_PREFIX);
  const wanted = marker === prefix ? "" : prefix;
  replaceRange(from + indent.length, from + whole.length, wanted);
  const after = Math.max(caret - marker.length, from + indent.length) + wanted.length;
  text.setSelectionRange(after, after);
});

on("click", "[data-before]", ({ dataset: { before, afterText } }) => {
  const { selectionStart: from, selectionEnd: to } = text;
  replaceRange(from, to, before + text.value.slice(from, to) + afterText);
  text.setSelectionRange(from + before.length, to + before.length);
});

text.addEventListener("beforeinput", (event) => {
  if (event.inputType !== "insertLineBreak" || text.selectionStart !== text.selectionEnd) return;
  const [from, caret] = [lineStart(), text.selectionStart];
  const line = text.value.slice(from, caret);
  const [whole, indent, marker] = line.match(LINE_PREFIX);
  if (!marker || marker.startsWith("#")) return;
  event.preventDefault();
  // Enter on an empty item ends the list.
  if (line === whole && (text.value[caret] ?? "\n") === "\n") return replaceRange(from, caret, "");
  const nextMarker = marker.replace(/\[[xX]\]/, "[ ]").replace(/\d+/, (number) => Number(number) + 1);
  replaceRange(caret, caret, `\n${indent}${nextMarker}`);
});
