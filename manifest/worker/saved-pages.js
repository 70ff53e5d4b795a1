// Saved copies of pages belong to one version of the app and to one reader, which is an account with its rights.
import { fetchInBackground } from "./network.js";
import { LIMIT_BYTES, SCOPE, VERSION } from "./settings.js";

export const COPIES = `copies ${SCOPE} ${VERSION}`;
const INDEX = `${SCOPE}offline/index`;
// A saved page asks for its pictures here, so that those of a live page never pass through the worker.
export const SAVED_PICTURES = `${SCOPE}offline/rendition/`;
const MAX_RECENT_PAGES = 200;
const MAX_PICTURES_OF_A_PAGE = 40;

// These options change where a page starts or what it marks, not what it is.
const keyOf = (address) => {
  const url = new URL(address, SCOPE);
  for (const option of ["rows", "at", "q", "wait"]) url.searchParams.delete(option);
  return url.origin + url.pathname.replace(/\/?$/, "/") + url.search;
};

const fromCopies = (key) => caches.match(key, { cacheName: COPIES, ignoreVary: true });
export const readIndex = async () => (await fromCopies(INDEX))?.json() ?? { reader: null, pages: {} };
export const clearCopies = () => navigator.locks.request(COPIES, () => caches.delete(COPIES));

// `change` gets the pages by key, and the cache. What is then past the limit, which counts the index too, is dropped.
const changeCopies = (reader, change) =>
  navigator.locks.request(COPIES, async () => {
    let index = await readIndex();
    if (index.reader !== reader) {
      await caches.delete(COPIES);
      index = { reader, pages: {} };
    }
    const cache = await caches.open(COPIES);
    await change(index.pages, cache);
    trimToLimit(index.pages, LIMIT_BYTES - new Blob([JSON.stringify(index)]).size);
    const kept = Object.entries(index.pages).flatMap(([key, page]) => (page.bytes ? [key, ...page.pictures] : []));
    const wanted = new Set([INDEX, ...kept]);
    await Promise.all((await cache.keys()).map((request) => wanted.has(request.url) || cache.delete(request)));
    await cache.put(INDEX, new Response(JSON.stringify(index)));
  });

// What the server's plan names comes first, in its order; then the most recently read.
const trimToLimit = (pages, limit) => {
  const priority = (page) => page.rank ?? Number.MAX_SAFE_INTEGER - page.saved;
  let [room, recent] = [limit, 0];
  for (const [key, page] of Object.entries(pages).sort(([, a], [, b]) => priority(a) - priority(b))) {
    const planned = page.rank !== undefined;
    if (page.bytes && page.bytes <= room && (planned || ++recent <= MAX_RECENT_PAGES)) room -= page.bytes;
    // Its version is remembered, so that it is not fetched in vain again.
    else if (planned) pages[key] = { ...page, bytes: 0, pictures: [] };
    else delete pages[key];
  }
};

const fetchPictures = async (html) => {
  const sources = [...html.matchAll(/<img\b[^>]*?\ssrc="([^"]+)"/g)].map(([, src]) => src.replaceAll("&amp;", "&"));
  const urls = sources.filter((src) => src.startsWith("/") && !src.startsWith("//")).map((src) => new URL(src, SCOPE).href);
  const pictures = new Map();
  for (const url of [...new Set(urls)].filter((url) => url.startsWith(`${SCOPE}rendition/`))) {
    const response = await fetchInBackground(url);
    if (!response) throw new Error("The connection was lost.");
    if (response.status === 200) pictures.set(url, [await response.blob(), response.headers]);
    if (pictures.size === MAX_PICTURES_OF_A_PAGE) break;
  }
  return pictures;
};

// The server names the reader on each page that may be saved. `planned` is this page's line of its plan.
export const saveCopy = async (address, response, planned) => {
  const [key, reader] = [keyOf(address), response.headers.get("Pocketleaf-Reader")];
  const body = await response.blob();
  const html = await body.text();
  const pictures = planned?.pinned ? await fetchPictures(html) : new Map();
  await changeCopies(reader, async (pages, cache) => {
    const page = { pictures: [], pictureBytes: 0, ...pages[key], ...planned };
    if (planned) {
      page.pictures = [...pictures.keys()];
      page.pictureBytes = [...pictures.values()].reduce((sum, [picture]) => sum + picture.size, 0);
    }
    const title = html.match(/<title>([^<]*) · /)?.[1] ?? "";
    pages[key] = { ...page, url: address, title, outdated: false, saved: Date.now(), bytes: body.size + page.pictureBytes };
    for (const [url, [picture, headers]] of pictures) await cache.put(url, withBody(picture, headers));
    await cache.put(key, withBody(body, response.headers));
  });
};

export const dropCopy = async (address) => {
  const { reader, pages } = await readIndex();
  if (pages[keyOf(address)]) await changeCopies(reader, (current) => delete current[keyOf(address)]);
};

const isTab = (key) => /^([^/?]+\/)?$/.test(key.slice(SCOPE.length));
const withoutQuery = (key) => key.split("?")[0];

// The mark is stored, as the connection may go before the pages are fetched.
export const markOutdated = async (addresses) => {
  const files = addresses.map((address) => withoutQuery(keyOf(address)));
  const changed = new Set(files.flatMap((file) => [file, new URL("..", file).href]).map(decodeURIComponent));
  const { reader } = await readIndex();
  if (!reader) return;
  await changeCopies(reader, (pages) => {
    for (const [key, page] of Object.entries(pages)) {
      if (page.bytes && (isTab(key) || changed.has(decodeURIComponent(withoutQuery(key))))) page.outdated = true;
    }
  });
};

const withBody = (body, headers) => {
  const kept = [...headers].filter(([name]) => !["content-encoding", "content-length", "vary"].includes(name));
  return new Response(body, { headers: kept });
};

export const savedPage = async (address) => {
  const key = keyOf(address);
  const [page, copy] = [(await readIndex()).pages[key], await fromCopies(key)];
  if (!page || !copy) return null;
  const when = new Date(page.saved).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  const notice = `<p class="notice warning" data-saved-copy><b>No connection.</b> This is a saved copy from ${when}.
    <a href="${SCOPE}offline">What else is saved</a></p>`;
  const live = new URL("rendition/", SCOPE).pathname;
  const reroute = (image) =>
    (page.pictures.length ? image.replace(/\ssrcset="[^"]*"/, "") : image).replace(
      /(?<=["\s])\/\S*/g,
      (url) => (url.startsWith(live) ? SAVED_PICTURES + url.slice(live.length) : url),
    );
  const html = (await copy.text()).replace("<!--saved-copy-->", notice).replace(/<img\b[^>]*>/g, reroute);
  return withBody(html, copy.headers);
};

// The pictures of a page that was only read are left to the browser's own cache.
export const savedPicture = async (address) => {
  const url = `${SCOPE}rendition/${address.slice(SAVED_PICTURES.length)}`;
  return (await fromCopies(url)) ?? fetch(url, { cache: "force-cache" });
};

// Fetches the plan's pages that are missing or outdated. The page at `shown` was opened before the worker was there.
export const followPlan = async ({ reader, pages: plan }, shown) => {
  const lines = new Map(plan.map((line, rank) => [keyOf(line.url), { ...line, rank }]));
  await changeCopies(reader, (pages) => {
    for (const [key, page] of Object.entries(pages)) {
      // An unpinned page stays as a recent one, and may have made room for one that did not fit.
      if (page.rank !== undefined && !lines.has(key)) {
        for (const other of Object.values(pages)) if (!other.bytes) delete other.version;
      }
      Object.assign(page, { rank: lines.get(key)?.rank, pinned: lines.get(key)?.pinned });
    }
  });
  const { pages } = await readIndex();
  const due = new Map([...lines].filter(([key, line]) => pages[key]?.version !== line.version || !pages[key]));
  for (const [key, page] of Object.entries(pages)) if (page.outdated) due.set(key, lines.get(key));
  const missed = shown && !pages[keyOf(shown)] && !lines.has(keyOf(shown)) ? [[keyOf(shown)]] : [];
  for (const [key, line] of [...missed, ...due]) {
    const url = line?.url ?? pages[key]?.url ?? shown;
    const response = await fetchInBackground(url);
    if (!response) return;
    if (response.headers.get("Pocketleaf-Reader") === reader) await saveCopy(url, response, line);
    // A file that has moved is answered with a redirect.
    else if ([0, 403, 404].includes(response.status)) await dropCopy(url);
  }
};
