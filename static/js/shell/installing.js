// The browser's offer to install. All that needs the service worker is in lazy/worker.js.
{
  document.querySelectorAll("[data-if-insecure]").forEach((note) => (note.hidden = isSecureContext));
  addEventListener("beforeinstallprompt", (offer) => {
    const button = document.querySelector("[data-install]");
    if (button) Object.assign(button, { hidden: false, onclick: () => offer.prompt() });
  });

  // Asks the service worker, if there is one.
  leaf.ask = async (...question) => {
    const worker = (await navigator.serviceWorker?.getRegistration())?.active;
    const { port1, port2 } = new MessageChannel();
    worker?.postMessage(question, [port2]);
    return worker && new Promise((answer) => (port1.onmessage = ({ data }) => answer(data)));
  };

  leaf.on("submit", "[data-sign-out]", async (form, event) => {
    event.preventDefault();
    const own = Object.keys(localStorage).filter((key) => key.startsWith("leaf:"));
    const unsent = own.some((key) => key.startsWith("leaf:draft")) || (await leaf.ask("describe"))?.outbox.length;
    if (unsent && !confirm("Something that you wrote is only on this device. Sign out, and lose it?")) return;
    for (const key of own) delete localStorage[key];
    sessionStorage.removeItem("outcome");
    await leaf.ask("clearDevice");
    fetch(`${leaf.base}/healthz`, { redirect: "manual" }).then(
      () => form.submit(),
      () => leaf.toast("This device is cleared, but signing out needs the connection.", "Close", () => {}),
    );
  });

  if (document.querySelector("[rel=manifest]")) {
    navigator.serviceWorker?.register(`${leaf.base}/sw.js`).then((made) => made && leaf.load("lazy/worker.js"), () => {});
  }
}
