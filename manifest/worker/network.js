// These tell a server that is down from one that is slow, or that wants a sign-in.
import { SCOPE } from "./settings.js";

const PROBE_MS = 3000;

// A proxy answers for a server that is down. Pocketleaf's own errors are JSON, or pages that vary like this.
const isGatewayError = ({ status, headers }) =>
  status >= 502 && !headers.get("vary")?.includes("HX-Request-Type") && !headers.get("content-type")?.includes("json");

// Resolves to the response, or to null if the server can't be reached. With a VPN off, a request just hangs;
// so after a while the server is asked something trivial, and only if that hangs too is it given up.
export const responseOrNull = async (pending) => {
  let timer;
  const unanswered = new Promise((resolve) => {
    const probe = () =>
      fetch(`${SCOPE}healthz`, { redirect: "manual", cache: "no-store", signal: AbortSignal.timeout(PROBE_MS) });
    timer = setTimeout(() => probe().catch(() => resolve(null)), PROBE_MS);
  });
  const response = await Promise.race([pending.catch(() => null), unanswered]);
  clearTimeout(timer);
  return response && !isGatewayError(response) ? response : null;
};

// Makes a request of the worker's own. A redirect, as to a proxy's sign-in page, is never taken for the content.
export const fetchInBackground = (url, { headers, ...options } = {}) =>
  responseOrNull(fetch(url, { redirect: "manual", ...options, headers: { "Pocketleaf-Saving": "1", ...headers } }));

export const notifyPages = async (message) => {
  for (const client of await self.clients.matchAll()) client.postMessage(message);
};
