// These requests change files and are answered in JSON. A path starts with the name of its source.
import { basePath, tryOrNull } from "../app.js";

export const urlFor = (route, path) => `${basePath}/${route}/${path.split("/").map(encodeURIComponent).join("/")}`;
export const nameOf = (path) => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (path) => path.slice(0, Math.max(path.lastIndexOf("/"), 0));
export const isWithin = (path, folder) => `${path}/`.startsWith(`${folder}/`);
export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

// Returns the path of the file or folder that a page shows, or "" for another kind of page.
export const pathOf = (href) => {
  const [{ pathname }, prefix] = [new URL(href), `${basePath}/files/`];
  return pathname.startsWith(prefix) ? decodeURIComponent(pathname.slice(prefix.length)).replace(/\/$/, "") : "";
};

const STATUS_MESSAGES = {
  0: "Pocketleaf can't be reached.",
  401: "You are signed out.",
  413: "This is too large for the server or its proxy.",
};

// Returns an Error with a message for the person, the `status` (0 if nothing answered), and the answer's fields.
export const requestError = (status, text) => {
  const answer = status === 401 ? null : tryOrNull(() => JSON.parse(text));
  const message = answer?.error ?? STATUS_MESSAGES[status] ?? `The server answered with error ${status}.`;
  return Object.assign(new Error(message), answer, { status });
};

const fetchJson = async (method, url, fields, headers) => {
  const body = fields instanceof FormData ? fields : fields && new URLSearchParams(fields);
  const unreachable = () => Promise.reject(requestError(0));
  const options = { method, body, redirect: "manual", headers: { Accept: "application/json", ...headers } };
  const response = await fetch(url, options).catch(unreachable);
  const text = await response.text().catch(unreachable);
  // A proxy's sign-in page must never count as success, whether it redirects there or sends it in place.
  if (response.type === "opaqueredirect" || (response.ok && /^\s*<(!doctype|html)/i.test(text))) throw requestError(401);
  if (!response.ok) throw requestError(response.status, text);
  return tryOrNull(() => JSON.parse(text));
};

let changesOnTheirWay = 0;

const countChange = (step) => {
  changesOnTheirWay += step;
  document.body.classList.toggle("sending", changesOnTheirWay > 0);
};

// While a change is on its way, a bar at the top of the page says so.
export const send = (method, url, fields, headers = {}) => {
  const step = Number(method !== "GET");
  countChange(step);
  return fetchJson(method, url, fields, headers).finally(() => countChange(-step));
};

// Shows an error in a form's `data-problem`, or hides that if there is none.
export const showProblem = (form, error, advice = "") => {
  const problem = form.querySelector("[data-problem]");
  problem.hidden = !error;
  problem.firstChild.textContent = error ? `Not saved. ${error.message} ${advice}` : "";
  problem.querySelector("[data-sign-in]").hidden = error?.status !== 401;
};
