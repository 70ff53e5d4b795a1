// A bar steps through a search's matches in an open file, starting at the one that the result's snippet showed.
import { navigationType, on, onContent, reveal } from "../app.js";

const lettersOf = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

const areAdjacent = (first, second) => {
  const range = new Range();
  range.setStartAfter(first);
  range.setEndBefore(second);
  return first.closest("p, li, pre, td") === second.closest("p, li, pre, td") && !range.toString().trim();
};

// Adjacent marks are one match. They are found anew each time, as more of the file may have loaded.
const findMatches = () =>
  [...document.querySelectorAll("#pane mark")].filter((mark, at, marks) => !at || !areAdjacent(marks[at - 1], mark));

const lettersFrom = (mark, length) => {
  const walker = document.createTreeWalker(document.getElementById("pane"), NodeFilter.SHOW_TEXT);
  walker.currentNode = mark;
  let text = "";
  while (text.length < length && walker.nextNode()) text += lettersOf(walker.currentNode.data);
  return text;
};

const select = (bar, mark, scroll) => {
  const matches = findMatches();
  document.querySelector("mark.current")?.classList.remove("current");
  mark.classList.add("current");
  bar.hidden = matches.length < 2;
  bar.querySelector("output").value = `${matches.indexOf(mark) + 1} of ${matches.length}`;
  if (scroll) reveal(mark, "nearest");
};

let cameBack = navigationType === "back_forward";
onContent(() => {
  const bar = document.querySelector(".matches");
  if (!bar) return;
  const current = document.querySelector("mark.current");
  if (current) return select(bar, current, false);
  const [matches, snippet] = [findMatches(), lettersOf(bar.dataset.near)];
  const inSnippet = snippet && matches.find((mark) => lettersFrom(mark, snippet.length).startsWith(snippet));
  const start = inSnippet || document.querySelector("#pane mark#match") || matches[0];
  if (!start) return;
  document.getElementById("match")?.removeAttribute("id");
  start.id = "match";
  select(bar, start, !cameBack && location.hash === "#match");
  cameBack = false;
});

on("click", "[data-match]", (button) => {
  const matches = findMatches();
  const next = matches.indexOf(document.querySelector("mark.current")) + Number(button.dataset.match);
  select(button.closest(".matches"), matches.at(next % matches.length), true);
});
