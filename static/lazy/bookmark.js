// A long PDF or a book offers to go on where it was left. `data-bookmark` words the place.
{
  const KEPT = 100;
  const bookmarks = () => JSON.parse(localStorage["leaf:bookmarks"] ?? "{}");

  leaf.bookmark = (place) => {
    const { [location.pathname]: _, ...others } = bookmarks();
    const kept = [...Object.entries(others).slice(-KEPT), [location.pathname, { place, search: location.search }]];
    localStorage["leaf:bookmarks"] = JSON.stringify(Object.fromEntries(kept));
  };

  leaf.onContent(() => {
    const marked = document.querySelector("[data-bookmark]");
    if (!marked || marked.seen) return;
    marked.seen = true;
    const left = bookmarks()[location.pathname];
    if (location.search) leaf.bookmark(marked.dataset.bookmark);
    else if (left && left.place !== marked.dataset.bookmark) leaf.toast(`You were at ${left.place}.`, "Go on", () => (location.search = left.search));
  });
}
