// The service worker, and the browser's offer to install.
{
  if (document.querySelector("[rel=manifest]")) navigator.serviceWorker?.register(`${leaf.base}/sw.js`).catch(() => {});
  document.querySelectorAll("[data-if-insecure]").forEach((note) => (note.hidden = isSecureContext));
  addEventListener("beforeinstallprompt", (offer) => {
    const button = document.querySelector("[data-install]");
    if (button) Object.assign(button, { hidden: false, onclick: () => offer.prompt() });
  });
}
