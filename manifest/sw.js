// Shows the offline page when a page can't be fetched. The server puts `VERSION` above this line.
const SCOPE = self.registration.scope;
const CACHE = `shell ${SCOPE} ${VERSION}`;
const OFFLINE = `${SCOPE}offline`;
const SHELL = [OFFLINE, `${SCOPE}static/${VERSION}/app.js`];

self.addEventListener("install", (event) => {
  // A proxy's sign-in page must not be kept as the offline page.
  const requests = SHELL.map((url) => new Request(url, { redirect: "error" }));
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(requests)).then(() => self.skipWaiting()));
});

self.addEventListener("activate", (event) => {
  const outdated = (name) => name.startsWith(`shell ${SCOPE} `) && name !== CACHE;
  const clearOut = async () => {
    await Promise.all((await caches.keys()).filter(outdated).map((name) => caches.delete(name)));
    await self.registration.navigationPreload?.enable();
    await self.clients.claim();
  };
  event.waitUntil(clearOut());
});

// Always the network first, and a redirect goes through as it is.
const page = async (event) => {
  try {
    return (await event.preloadResponse) ?? (await fetch(event.request));
  } catch {
    return (await caches.match(OFFLINE, { ignoreVary: true })) ?? Response.error();
  }
};

self.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET") return;
  if (request.mode === "navigate") event.respondWith(page(event));
  else if (SHELL.includes(request.url)) {
    event.respondWith(caches.match(request, { ignoreVary: true }).then((kept) => kept ?? fetch(request)));
  }
});
