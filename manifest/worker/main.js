// The service worker asks the network first, and lets a redirect through as it is.
// The server joins these modules into one classic script, which every browser can register.
import { fetchInBackground, notifyPages, responseOrNull } from "./network.js";
import { CAPTURE, describeOutbox, discardCapture, OUTBOX, retryCapture, sendOrQueueCapture, sendOutbox } from "./outbox.js";
import { passOnOrHoldShare, SHARED } from "./outbox.js";
import { openNotification, showPush, stopPush } from "./push.js";
import { COPIES, clearCopies, dropCopy, followPlan, markOutdated, readIndex } from "./saved-pages.js";
import { SAVED_PICTURES, saveCopy, savedPage, savedPicture } from "./saved-pages.js";
import { ASSETS, LIMIT_BYTES, SCOPE, VERSION } from "./settings.js";

const SHELL = `shell ${SCOPE} ${VERSION}`;
const STATIC = `${SCOPE}static/${VERSION}/`;
const OFFLINE = `${SCOPE}offline`;
// A file's own bytes never pass through the worker, which would spoil ranges and give a long download up.
const RAW = /^(s\/[^/]+\/)?(raw|zip)\//;

self.addEventListener("install", (event) => {
  // A proxy's sign-in page must not be kept as the offline page.
  const urls = [OFFLINE, ...ASSETS.map((name) => STATIC + name)];
  const requests = urls.map((url) => new Request(url, { redirect: "error" }));
  event.waitUntil(caches.open(SHELL).then((cache) => cache.addAll(requests)).then(() => self.skipWaiting()));
  // Without this, Chromium asks twice for a page that the worker lets pass: once ahead of time, and once more.
  const routes = ["raw", "zip"].map((name) => ({ condition: { urlPattern: `${SCOPE}${name}/*` }, source: "network" }));
  event.addRoutes?.(routes).catch(() => {});
});

self.addEventListener("activate", (event) => {
  const outdated = (name) => name.includes(` ${SCOPE} `) && name !== SHELL && name !== COPIES;
  const takeOver = async () => {
    await Promise.all((await caches.keys()).filter(outdated).map((name) => caches.delete(name)));
    // If a preloaded page comes before the worker is ready, WebKit joins its headers to the body of a second request.
    // The nonces then differ, and no script runs. Only Chromium has `userAgentData`.
    await self.registration.navigationPreload?.[navigator.userAgentData ? "enable" : "disable"]();
    await self.clients.claim();
    await notifyPages({ version: VERSION });
  };
  event.waitUntil(takeOver());
});

const respondWithPage = async (event) => {
  const { request } = event;
  const whole = request.mode === "navigate";
  const ask = async () => (await event.preloadResponse) ?? fetch(request, whole ? undefined : { redirect: "manual" });
  const response = await responseOrNull(ask());
  if (!response) {
    const copy = await savedPage(request.url.startsWith(`${CAPTURE}?`) ? CAPTURE : request.url);
    return copy ?? (whole ? cachedAsset(OFFLINE) : Response.error());
  }
  if (response.headers.has("Pocketleaf-Reader")) event.waitUntil(saveCopy(request.url, response.clone()));
  else if ([403, 404].includes(response.status)) event.waitUntil(dropCopy(request.url));
  // Only a whole window can follow a redirect to a proxy's sign-in page. The script asks for one on this error.
  return response.type === "opaqueredirect" && !whole ? Response.error() : response;
};

const cachedAsset = async (url) => {
  const shell = await caches.open(SHELL);
  const kept = await shell.match(url, { ignoreVary: true });
  if (kept) return kept;
  const response = await fetch(url);
  if (response.ok && !response.redirected) await shell.put(url, response.clone()).catch(() => {});
  return response;
};

self.addEventListener("fetch", (event) => {
  const { method, url, mode, destination, headers } = event.request;
  if (method === "POST" && url === CAPTURE && mode !== "navigate") event.respondWith(sendOrQueueCapture(event.request));
  else if (method === "POST" && url === SHARED) event.respondWith(passOnOrHoldShare(event.request));
  else if (method !== "GET" || RAW.test(url.slice(SCOPE.length))) return;
  else if (url.startsWith(STATIC)) event.respondWith(cachedAsset(url));
  else if (url.startsWith(SAVED_PICTURES)) event.respondWith(savedPicture(url));
  else if (mode === "navigate" || (!destination && headers.get("accept") === "text/html")) event.respondWith(respondWithPage(event));
});

// Sends the outbox and updates the saved pages. Resolves to false if the server could not be reached.
const refresh = (shown) =>
  navigator.locks.request(SHELL, async () => {
    // A page that was on its way while this worker took over was missed then.
    await self.clients.claim();
    const response = await fetchInBackground(`${SCOPE}offline/plan`, { cache: "no-store" });
    if (!response?.ok) return false;
    const plan = await response.json();
    if (!plan.reader) return clearCopies().then(() => true);
    const sent = await sendOutbox(plan.reader);
    const refused = (await describeOutbox(plan.reader)).filter(({ problem }) => problem).length;
    if (sent || refused) await notifyPages({ sent, refused });
    // Pages of a newer server are for the newer worker, which is on its way.
    if (plan.version === VERSION) await followPlan(plan, shown).catch(() => {});
    return true;
  });

// A page calls these with `askWorker`.
const COMMANDS = {
  refresh,
  async updateCopies(addresses) {
    // Lists come from the catalog, which takes a moment to follow. A refresh that is running may predate the change.
    await fetchInBackground(`${SCOPE}settled`);
    await navigator.locks.request(SHELL, () => markOutdated(addresses));
    return refresh();
  },
  clearDevice: () => Promise.all([clearCopies(), caches.delete(OUTBOX), stopPush()]),
  discardCapture,
  retryCapture: (key) => retryCapture(key).then(() => refresh()),
  async describe() {
    const { reader, pages } = await readIndex();
    return { pages: Object.values(pages), outbox: await describeOutbox(reader), limit: LIMIT_BYTES };
  },
};

self.addEventListener("message", (event) => {
  const [name, argument] = event.data;
  event.waitUntil(COMMANDS[name](argument).catch(() => null).then((answer) => event.ports[0]?.postMessage(answer)));
});

self.addEventListener("push", showPush);
self.addEventListener("notificationclick", openNotification);

// Android wakes the worker when the connection is back, and again later if this fails.
self.addEventListener("sync", (event) => event.waitUntil(refresh().then((reached) => reached || Promise.reject())));
