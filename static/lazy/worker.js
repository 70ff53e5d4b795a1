// The page's side of the service worker: it says when to catch up, and shows what comes of that.
{
  const worker = navigator.serviceWorker;
  const RETRY_MS = 15000;
  let retry;

  const refresh = async (shown) => {
    clearTimeout(retry);
    const reached = await leaf.ask("refresh", shown);
    document.dispatchEvent(new Event("leaf:refreshed"));
    const mark = document.querySelector("[data-saved-copy]");
    // No event tells that a server is back, as there is one for the network.
    if (reached === false && !document.hidden) retry = setTimeout(refresh, RETRY_MS);
    else if (reached && mark) {
      const reload = Object.assign(document.createElement("a"), { href: "", textContent: "Show the current page" });
      reload.onclick = (event) => (event.preventDefault(), location.reload());
      mark.querySelector("b").textContent = "The connection is back.";
      mark.querySelector("a").replaceWith(reload);
    }
  };

  // The first page of all was opened before the worker was there.
  const unseen = () => (document.querySelector("[data-may-be-saved]") ? location.href : undefined);

  const updated = () => {
    const inUse = document.querySelector("main :is(textarea, input:not([type=hidden], [type=search]), audio, video)");
    if (inUse) leaf.toast("Pocketleaf was updated.", "Reload", () => location.reload());
    else location.reload();
  };

  worker.onmessage = ({ data: { version, queued, sent, refused } }) => {
    const onSavedScreen = document.querySelector("[data-saved]");
    if (version && !document.documentElement.dataset.static.includes(version)) updated();
    else if (version || queued) refresh(unseen());
    else if (refused && !onSavedScreen) leaf.toast("A capture could not be saved.", "Show", () => location.assign(`${leaf.base}/saved`));
    else if (sent) leaf.toast(sent > 1 ? `${sent} offline captures were saved.` : "Your offline capture was saved.");
  };

  worker.ready.then((registration) => {
    refresh(unseen());
    addEventListener("online", () => refresh());
    // An installed app may be left open for weeks.
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) return;
      registration.update().catch(() => {});
      refresh();
    });
  });
}
