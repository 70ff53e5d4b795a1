// The outbox holds captures that wait for a connection. They outlast an update and an expired sign-in, and go only
// to the account that wrote them. Each carries an id that the server takes once, so sending twice does no harm.
import { fetchInBackground, notifyPages, responseOrNull } from "./network.js";
import { readIndex } from "./saved-pages.js";
import { SCOPE } from "./settings.js";

export const OUTBOX = `outbox ${SCOPE}`;
export const CAPTURE = `${SCOPE}capture`;

const accountOf = (reader) => reader.split(".")[0];
const outboxOf = async (reader) => {
  if (!reader || !(await caches.has(OUTBOX))) return [];
  const keys = await (await caches.open(OUTBOX)).keys();
  const own = keys.filter(({ url }) => url.startsWith(`${CAPTURE}/${accountOf(reader)}/`));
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
  await putInOutbox(`${CAPTURE}/${accountOf(reader)}/${Date.now()}-${crypto.randomUUID()}`, await copy.formData());
  self.registration.sync?.register("outbox").catch(() => {});
  await notifyPages({ queued: true });
  return Response.json({ queued: true }, { status: 202 });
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
