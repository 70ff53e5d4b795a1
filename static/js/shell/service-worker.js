// The page registers the service worker, tells it when to catch up with the server, and shows what it reports.
import { basePath, createElement, staticPath } from "./page.js";
import { offerReload, toast } from "./toast.js";

const { serviceWorker } = navigator;
const RETRY_MS = 15000;
let retryTimer;

// Calls one of the worker's `COMMANDS`. Resolves to undefined if there is no worker.
export const askWorker = async (...command) => {
  const worker = (await serviceWorker?.getRegistration())?.active;
  const { port1, port2 } = new MessageChannel();
  worker?.postMessage(command, [port2]);
  return worker && new Promise((resolve) => Object.assign(port1, { onmessage: ({ data }) => resolve(data) }));
};

const refreshSavedPages = async (currentUrl) => {
  clearTimeout(retryTimer);
  const reached = await askWorker("refresh", currentUrl);
  document.dispatchEvent(new Event("pocketleaf:refreshed"));
  const notice = document.querySelector("[data-saved-copy]");
  // No event tells that a server is back, as there is one for the network.
  if (reached === false && !document.hidden) retryTimer = setTimeout(refreshSavedPages, RETRY_MS);
  else if (reached && notice) {
    const onclick = (event) => {
      event.preventDefault();
      location.reload();
    };
    notice.querySelector("b").textContent = "The connection is back.";
    notice.querySelector("a").replaceWith(createElement("a", { href: "", onclick }, "Show the current page"));
  }
};

// After a change, the saved copies of these pages, of their folders and of the tabs are fetched anew.
export const updateCopies = (urls) => serviceWorker?.controller?.postMessage(["updateCopies", urls]);

// The very first page was opened before the worker was there, so the worker is told of it.
const refreshWithThisPage = () => refreshSavedPages(document.querySelector("[data-may-be-saved]") && location.href);

const showNewVersion = () => {
  const inUse = document.querySelector("main :is(textarea, input:not([type=hidden], [type=search]), audio, video)");
  if (inUse) offerReload("Pocketleaf was updated.");
  else location.reload();
};

// A browser clears other storage when room is short. Firefox asks the person, so this waits for a reason.
const keepStorage = () => navigator.storage?.persist?.();

const showWorkerMessage = ({ data: { version, queued, sent, refused } }) => {
  if (queued) keepStorage();
  if (version && !staticPath.includes(version)) showNewVersion();
  else if (version || queued) refreshWithThisPage();
  else if (refused && !document.querySelector("[data-saved]")) {
    toast("A capture could not be saved.", "Show", () => location.assign(`${basePath}/saved`));
  } else if (sent) toast(sent > 1 ? `${sent} offline captures were saved.` : "Your offline capture was saved.");
};

const startWorker = async () => {
  // Sign-in is soon left, and WebKit never controls a page that was on its way while a new worker took over.
  const mayInstall = !document.body.matches(".plain");
  const found = mayInstall ? serviceWorker.register(`${basePath}/sw.js`) : serviceWorker.getRegistration();
  if (!(await found.catch(() => null))) return;
  serviceWorker.onmessage = showWorkerMessage;
  if (matchMedia("(display-mode: standalone)").matches) keepStorage();
  const registration = await serviceWorker.ready;
  refreshWithThisPage();
  addEventListener("online", () => refreshSavedPages());
  // An installed app may be left open for weeks.
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) return;
    registration.update().catch(() => {});
    refreshSavedPages();
  });
};

if (serviceWorker && document.querySelector("[rel=manifest]")) startWorker();
