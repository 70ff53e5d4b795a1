// Steps through a search's matches in an open file, from the one that the result's snippet showed.
{
  const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const textBetween = (first, last) => {
    const range = new Range();
    range.setStartAfter(first);
    range.setEndBefore(last);
    return range.toString();
  };

  // Marks in a row are one match. More may be loaded at any time.
  const matches = () =>
    [...document.querySelectorAll("#pane mark")].filter(
      (mark, index, marks) => !index || mark.closest("p, li, pre, td") !== marks[index - 1].closest("p, li, pre, td") || textBetween(marks[index - 1], mark).trim(),
    );

  const textFrom = (mark, length) => {
    const walker = document.createTreeWalker(document.getElementById("pane"), NodeFilter.SHOW_TEXT);
    walker.currentNode = mark;
    let text = "";
    while (text.length < length && walker.nextNode()) text += letters(walker.currentNode.data);
    return text;
  };

  const show = (bar, mark, scroll) => {
    const all = matches();
    document.querySelector("mark.current")?.classList.remove("current");
    mark.classList.add("current");
    bar.hidden = all.length < 2;
    bar.querySelector("output").value = `${all.indexOf(mark) + 1} of ${all.length}`;
    if (!scroll) return;
    for (let fold = mark; (fold = fold.parentElement.closest("details")); ) fold.open = true;
    mark.scrollIntoView({ block: "center", inline: "nearest" });
  };

  let cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  leaf.onContent(() => {
    const bar = document.querySelector(".matches");
    if (!bar) return;
    const current = document.querySelector("mark.current");
    if (current) return show(bar, current, false);
    const [all, near, first] = [matches(), letters(bar.dataset.near), document.querySelector("#pane mark#match")];
    const shown = near && all.find((mark) => textFrom(mark, near.length).startsWith(near));
    const start = shown || first || all[0];
    if (!start) return;
    document.getElementById("match")?.removeAttribute("id");
    start.id = "match";
    show(bar, start, !cameBack && location.hash === "#match");
    cameBack = false;
  });

  leaf.on("click", "[data-match]", (button) => {
    const all = matches();
    const next = all.indexOf(document.querySelector("mark.current")) + Number(button.dataset.match);
    show(button.closest(".matches"), all.at(next % all.length), true);
  });
}
