// The outbox holds captures that wait for a connection. They outlast an update and an expired sign-in, and go only
// to the account that wrote them. Each carries an id that the server takes once, so sending twice does no harm.
import { fetchInBackground, notifyPages, responseOrNull } from "./network.js";
import { readIndex } from "./saved-pages.js";
import { SCOPE } from "./settings.js";

export const OUTBOX = `outbox ${SCOPE}`;
export const CAPTURE = `${SCOPE}capture`;
export const SHARED = `${CAPTURE}/shared`;

// What is shared while the device has no account is offered to whoever signs in next.
const folderOf = (reader) => `${CAPTURE}/${reader ? reader.split(".")[0] : "anyone"}/`;
const newKey = (reader) => `${folderOf(reader)}${Date.now()}-${crypto.randomUUID()}`;
const outboxOf = async (reader) => {
  if (!(await caches.has(OUTBOX))) return [];
  const keys = await (await caches.open(OUTBOX)).keys();
  const own = keys.filter(({ url }) => [reader, null].some((each) => url.startsWith(folderOf(each))));
  return own.map(({ url }) => url).filter((url) => !url.includes("?")).sort();
};
const fromOutbox = (key) => caches.match(key, { cacheName: OUTBOX });

const photoKey = (key, number) => `${key}?photo=${number}`;

// WebKit can't store a form that holds a file, so each photo is stored by itself. The fields come last, as they
// are what puts the capture in the outbox.
const putInOutbox = async (key, form, problem = "") => {
  const [outbox, fields] = [await caches.open(OUTBOX), new FormData()];
  let count = 0;
  for (const [name, value] of form) {
    if (typeof value === "string") fields.append(name, value);
    else {
      const headers = { "Content-Type": value.type, Name: encodeURIComponent(value.name) };
      await outbox.put(photoKey(key, count++), new Response(await value.arrayBuffer(), { headers }));
    }
  }
  const kept = new Response(fields);
  if (problem) kept.headers.set("Problem", encodeURIComponent(problem));
  await outbox.put(key, kept);
};

// Resolves to the form with its photos, and to why it waits for the person, if it does.
const readCapture = async (key) => {
  const kept = await fromOutbox(key);
  if (!kept) return {};
  const form = await kept.formData();
  for (let number = 0; ; number += 1) {
    const photo = await fromOutbox(photoKey(key, number));
    if (!photo) return { form, problem: decodeURIComponent(kept.headers.get("Problem") ?? "") };
    form.append("photo", await photo.blob(), decodeURIComponent(photo.headers.get("Name")));
  }
};

// A capture that does not fit must not leave some of its photos behind.
const queueCapture = (reader, form, problem) => {
  const key = newKey(reader);
  return putInOutbox(key, form, problem).catch((error) => discardCapture(key).then(() => Promise.reject(error)));
};

const photosOf = (form) => form.getAll("photo").filter((photo) => photo.size);
const bytesOf = (photos) => String(photos.reduce((sum, { size }) => sum + size, 0));
const isBlank = (form) => !form.get("text")?.trim() && !photosOf(form).length;
const jsonResponse = (answer, status) => new Response(JSON.stringify(answer), { status });

export const sendOrQueueCapture = async (request) => {
  const copy = request.clone();
  const response = await responseOrNull(fetch(request));
  if (response) return response;
  const { reader } = await readIndex();
  if (!reader) return Response.error();
  const form = await copy.formData();
  if (bytesOf(photosOf(form)) !== (form.get("photo_bytes") ?? "0")) {
    return jsonResponse({ error: "The browser could not read the photos. Choose them again." }, 400);
  }
  const isKept = await queueCapture(reader, form).then(() => true, () => false);
  if (!isKept) return jsonResponse({ error: "There is no connection, and this device has no room to keep it." }, 507);
  self.registration.sync?.register("outbox").catch(() => {});
  await notifyPages({ queued: true });
  return jsonResponse({ queued: true }, 202);
};

// Any site can post here too. So the browser itself repeats the request, for the server to check its origin, and a
// share that has to wait is sent only when the person says so.
export const passOnOrHoldShare = async (request) => {
  const response = await fetchInBackground(`${SCOPE}offline/plan`, { cache: "no-store" });
  const plan = await response?.json().catch(() => null);
  if (plan?.reader) return Response.redirect(`${SHARED}?direct`, 307);
  const shared = await request.formData();
  const [title, text, url] = ["title", "text", "url"].map((name) => String(shared.get(name) ?? "").trim());
  const form = new FormData();
  form.set("id", crypto.randomUUID());
  form.set("text", [text.includes(title) ? "" : title, text, text.includes(url) ? "" : url].filter(Boolean).join("\n\n"));
  const photos = photosOf(shared);
  for (const photo of photos) form.append("photo", photo);
  form.set("photo_bytes", bytesOf(photos));
  // A phone may hand over an empty file, or nothing at all.
  const isLost = isBlank(form) || shared.getAll("photo").some(({ name, size }) => name && !size);
  const lost = new URLSearchParams({ kind: "photo", lost: 1, text: photos.length ? "" : form.get("text") });
  const problem = `Not saved yet: it was shared while you were ${response ? "signed out" : "offline"}.`;
  if (photos.length || !isLost) await queueCapture((await readIndex()).reader, form, problem);
  return Response.redirect(isLost ? `${CAPTURE}?${lost}` : `${SCOPE}saved`, 303);
};

// Resolves to how many were sent. One that the server refuses is kept with the reason, until the person decides.
export const sendOutbox = async (reader) => {
  let sent = 0;
  for (const key of await outboxOf(reader)) {
    const { form, problem } = await readCapture(key);
    if (form && isBlank(form)) await discardCapture(key);
    if (!form || problem || isBlank(form)) continue;
    const response = await fetchInBackground(CAPTURE, { method: "POST", body: form, headers: { Accept: "application/json" } });
    if (!response || [0, 401].includes(response.status)) break;
    const answer = await response.json().catch(() => ({}));
    if (response.ok && answer.url) sent += await discardCapture(key);
    else if (response.status < 500 && response.status !== 429) {
      await putInOutbox(key, form, answer.error ?? `The server answered ${response.status}.`);
    }
  }
  return sent;
};

export const discardCapture = async (key) => (await caches.open(OUTBOX)).delete(key, { ignoreSearch: true });

export const retryCapture = async (key) => {
  const { form } = await readCapture(key);
  if (form) await putInOutbox(key, form);
};

export const describeOutbox = async (reader) => {
  const captures = await Promise.all((await outboxOf(reader)).map(async (key) => ({ key, ...(await readCapture(key)) })));
  const describe = ({ key, form, problem }) => ({ key, text: form.get("text") ?? "", photos: photosOf(form).length, problem });
  return captures.filter(({ form }) => form).map(describe);
};
