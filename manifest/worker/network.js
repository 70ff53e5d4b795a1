// Tells a server that is away from one that is slow, or that wants a sign-in.
const SCOPE = self.registration.scope;
const PATIENCE_MS = 3000;

// A proxy answers for a server that is down. Pocketleaf's own errors are JSON, or pages that vary like this.
const isGatewayError = ({ status, headers }) =>
  status >= 502 && !headers.get("vary")?.includes("HX-Request-Type") && !headers.get("content-type")?.includes("json");

// The answer, or null if the server can't be reached. With a VPN off, a request just hangs; so after a while
// the server is asked something trivial, and only if that hangs too is it given up.
const reach = async (asking) => {
  let timer;
  const silence = new Promise((giveUp) => {
    const probe = () =>
      fetch(`${SCOPE}healthz`, { redirect: "manual", cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS) });
    timer = setTimeout(() => probe().catch(() => giveUp(null)), PATIENCE_MS);
  });
  const response = await Promise.race([asking.catch(() => null), silence]);
  clearTimeout(timer);
  return response && !isGatewayError(response) ? response : null;
};

// For the worker's own requests. A redirect, as to a proxy's sign-in page, is never taken for the content.
const fetchQuietly = (url, options = {}) =>
  reach(fetch(url, { redirect: "manual", ...options, headers: { "Pocketleaf-Saving": "1", ...options.headers } }));

const tellPages = async (news) => (await self.clients.matchAll()).forEach((page) => page.postMessage(news));

// Runs tasks one after another.
const inTurn = () => {
  let last = Promise.resolve();
  return (task) => (last = last.then(task, task));
};
