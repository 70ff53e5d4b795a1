// A bar steps through a search's matches in an open file, starting at the one that the result's snippet showed.
import { navigationType, on, onContent, openInPane, reveal, wideScreen } from "../app.js";

// A snippet has the numbers of a list's items, which are not in the page's text.
const lettersOf = (text) => text.toLowerCase().replace(/\b\d+[.)]\s|[^\p{L}\p{N}]/gu, "");
// The page of a PDF is a picture, over which a box with the words stands for each match.
const isBox = (mark) => "words" in mark.dataset;

const areAdjacent = (first, second) => {
  if (isBox(first)) return false;
  const range = new Range();
  range.setStartAfter(first);
  range.setEndBefore(second);
  return first.closest("p, li, pre, td") === second.closest("p, li, pre, td") && !range.toString().trim();
};

// Adjacent marks are one match. They are found anew each time, as more of the file may have loaded.
const findMatches = () =>
  [...document.querySelectorAll("#pane :is(mark:not(.own), [data-words])")].filter(
    (mark, at, marks) => !at || !areAdjacent(marks[at - 1], mark),
  );

const currentMatch = () => document.querySelector("#pane :is(mark, [data-words]).current");

const lettersFrom = (mark, length) => {
  if (isBox(mark)) return lettersOf(mark.dataset.words);
  const walker = document.createTreeWalker(document.getElementById("pane"), NodeFilter.SHOW_TEXT);
  walker.currentNode = mark;
  let text = "";
  while (text.length < length && walker.nextNode()) text += lettersOf(walker.currentNode.data);
  return text;
};

// Returns the first match after which the text goes on most like the snippet.
const closestTo = (snippet, matches) => {
  const likeness = matches.map((mark) => {
    const letters = lettersFrom(mark, snippet.length);
    let same = 0;
    while (same < snippet.length && letters[same] === snippet[same]) same++;
    return same;
  });
  return matches[likeness.indexOf(Math.max(...likeness))];
};

// Of a file that is shown only in part, the page links to the nearest matches before and after that part.
const linkBeyond = (direction) => document.querySelector(`#pane [data-matches=${direction}]`)?.dataset.href;

const select = (bar, mark, scroll) => {
  const [matches, isPart] = [findMatches(), Boolean(linkBeyond("later"))];
  currentMatch()?.classList.remove("current");
  mark.classList.add("current");
  bar.hidden = matches.length < 2 && !isPart;
  bar.querySelector("output").value = `${matches.indexOf(mark) + 1} of ${matches.length}${isPart ? " here" : ""}`;
  if (scroll) reveal(mark, "nearest");
};

let cameBack = navigationType === "back_forward";
onContent(() => {
  const bar = document.querySelector(".matches");
  if (!bar) return;
  const current = currentMatch();
  if (current) return select(bar, current, false);
  const matches = findMatches();
  const [near, chosen] = [lettersOf(bar.dataset.near), matches.find(({ id }) => id === "match")];
  const start = "fromEnd" in bar.dataset ? matches.at(-1) : (!near && chosen) || closestTo(near, matches);
  if (!start) return;
  const guess = document.getElementById("match");
  // If the page went to the server's guess before this module came, that is the place which was saved.
  const hasOwnPlace = cameBack || (history.state?.pane && !guess?.matches("[data-revealed]"));
  guess?.removeAttribute("id");
  start.id = "match";
  select(bar, start, !hasOwnPlace && location.hash === "#match");
  cameBack = false;
});

on("click", "[data-match]", (button) => {
  const matches = findMatches();
  const next = matches.indexOf(currentMatch()) + Number(button.dataset.match);
  const beyond = !matches[next] && linkBeyond(next < 0 ? "earlier" : "later");
  if (!beyond) return select(button.closest(".matches"), matches.at(next % matches.length), true);
  // It takes this page's place, so that Back still leads to the results.
  const url = new URL(`${beyond}#match`, location);
  if (url.href === location.href) location.reload();
  else if (wideScreen.matches) openInPane(url.href, { replace: true });
  else location.replace(url);
});
