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
  return own.map(({ url }) => url).sort();
};
const fromOutbox = (key) => caches.match(key, { cacheName: OUTBOX });

const putInOutbox = async (key, form, problem = "") => {
  const kept = new Response(form);
  if (problem) kept.headers.set("Problem", encodeURIComponent(problem));
  await (await caches.open(OUTBOX)).put(key, kept);
};

export const sendOrQueueCapture = async (request) => {
  const copy = request.clone();
  const response = await responseOrNull(fetch(request));
  if (response) return response;
  const { reader } = await readIndex();
  if (!reader) return Response.error();
  await putInOutbox(newKey(reader), await copy.formData());
  self.registration.sync?.register("outbox").catch(() => {});
  await notifyPages({ queued: true });
  return Response.json({ queued: true }, { status: 202 });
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
  for (const photo of shared.getAll("photo")) if (photo.size) form.append("photo", photo);
  const problem = `Not saved yet: it was shared while you were ${response ? "signed out" : "offline"}.`;
  await putInOutbox(newKey((await readIndex()).reader), form, problem);
  return Response.redirect(`${SCOPE}saved`, 303);
};

// Resolves to how many were sent. One that the server refuses is kept with the reason, until the person decides.
export const sendOutbox = async (reader) => {
  let sent = 0;
  for (const key of await outboxOf(reader)) {
    const kept = await fromOutbox(key);
    if (!kept || kept.headers.has("Problem")) continue;
    const form = await kept.formData();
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

export const discardCapture = async (key) => (await caches.open(OUTBOX)).delete(key);

export const retryCapture = async (key) => {
  const kept = await fromOutbox(key);
  if (kept) await putInOutbox(key, await kept.formData());
};

export const describeOutbox = async (reader) =>
  Promise.all(
    (await outboxOf(reader)).map(async (key) => {
      const kept = await fromOutbox(key);
      const form = await kept.formData();
      const photos = form.getAll("photo").filter((photo) => photo.size).length;
      return { key, text: form.get("text") ?? "", photos, problem: decodeURIComponent(kept.headers.get("Problem") ?? "") };
    }),
  );
