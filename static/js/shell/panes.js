// The desktop's two columns. Each shows a real page's content, and the address is that of the pane.
{
  const list = document.getElementById("list");
  const pane = document.getElementById("pane");
  const turns = new Map();

  const fill = async (column, url) => {
    const turn = Symbol();
    turns.set(column, turn);
    column.ariaBusy = "true";
    // The header is how the service worker knows a page.
    const page = await fetch(url, { headers: { Accept: "text/html" } }).then(
      async (response) => new DOMParser().parseFromString(await response.text(), "text/html"),
      () => null,
    );
    if (turns.get(column) !== turn) return false;
    column.ariaBusy = null;
    const content = page?.querySelector(`.shows-${column.id} #${column.id}`);
    // An error, a folder or the sign-in page: it gets the whole window.
    if (!content) return column === pane && location.reload();
    column.replaceChildren(...content.childNodes);
    column.dataset.url = url;
    htmx.process(column);
    if (column === pane) {
      document.title = page.title;
      pane.scrollTo(0, 0);
    } else {
      document.querySelector(".tabs").replaceWith(page.querySelector(".tabs"));
    }
    column.dispatchEvent(new CustomEvent("htmx:after:swap", { bubbles: true, detail: {} }));
    return true;
  };

  const markOpenRow = () => {
    const here = new URL(location);
    const thing = (url) => url.pathname + ["entry", "change", "version"].map((name) => url.searchParams.get(name));
    const same = (row) => thing(new URL(row.href)) === thing(here);
    for (const row of list.querySelectorAll("[data-open]")) row.ariaCurrent = same(row) ? "true" : null;
  };

  const loadListBeside = async () => {
    if (!leaf.wide.matches || !list.dataset.beside || list.dataset.url) return;
    leaf.remember({ list: history.state?.list ?? new URL(list.dataset.beside, location).href });
    if (await fill(list, history.state.list)) leaf.returnToRow();
  };

  leaf.reloadList = () => {
    const url = leaf.listUrl();
    url.searchParams.delete("rows");
    url.searchParams.delete("cursor");
    leaf.setListUrl(url);
    return history.state?.list ? fill(list, url.href) : location.reload();
  };

  if (list) {
    leaf.onFollow("a[data-open]", async (link, event) => {
      if (!leaf.wide.matches) return;
      event.preventDefault();
      const state = { ...history.state, list: leaf.listUrl().href };
      history[link.matches("[data-replace]") ? "replaceState" : "pushState"](state, "", link.href);
      markOpenRow();
      if (await fill(pane, link.href)) pane.focus({ preventScroll: true });
    });

    let shown = location.pathname + location.search;
    const resting = [...pane.childNodes];
    const { title } = document;
    document.addEventListener("htmx:after:swap", () => (shown = location.pathname + location.search));
    addEventListener("popstate", () => {
      // A jump within the page: its new history entry has no state of its own.
      if (shown === location.pathname + location.search) return;
      shown = location.pathname + location.search;
      markOpenRow();
      if (history.state?.list && leaf.wide.matches) fill(pane, location.href);
      else if (list.dataset.beside || history.state?.list) location.reload();
      else {
        turns.delete(pane);
        pane.replaceChildren(...resting);
        document.title = title;
      }
    });

    leaf.wide.addEventListener("change", () => {
      if (!leaf.wide.matches && history.state?.list && !list.dataset.beside) location.reload();
      else loadListBeside();
    });
    leaf.onContent(markOpenRow);
    loadListBeside();
  }
}
