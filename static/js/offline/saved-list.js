// This lists the pages and the unsent captures that the service worker keeps on this device.
import { askWorker, copyText } from "../app.js";

const part = (name, within = document) => within.querySelector(`[data-part="${name}"]`);
const fromTemplate = (name) => part(name).content.firstElementChild.cloneNode(true);
const unescapeHtml = (html) => new DOMParser().parseFromString(html, "text/html").body.textContent;
const megabytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1).replace(".0", "")} MB`;

const pageRow = ({ url, title, saved, bytes }) => {
  const row = Object.assign(fromTemplate("page"), { href: url });
  const when = new Date(saved).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  part("title", row).textContent = unescapeHtml(title);
  part("about", row).textContent = bytes ? `Saved ${when}` : "Not saved: there is no room for it";
  return row;
};

const captureCard = ({ key, text, photos, problem }) => {
  const card = fromTemplate("capture");
  part("text", card).textContent = photos ? `${text} (${photos} ${photos > 1 ? "photos" : "photo"})` : text;
  Object.assign(part("problem", card), { textContent: problem, hidden: !problem });
  Object.assign(part("retry", card), { hidden: !problem, onclick: () => askWorker("retryCapture", key).then(render) });
  part("copy", card).onclick = () => copyText(text);
  part("discard", card).onclick = () => confirm("Discard it for good?") && askWorker("discardCapture", key).then(render);
  return card;
};

const fillSection = (name, rows) => {
  part(name).hidden = !rows.length;
  part(name).lastElementChild.replaceChildren(...rows);
};

const render = async () => {
  const { pages = [], outbox = [], limit } = (await askWorker("describe")) ?? {};
  if (!part("usage")) return;
  pages.sort((a, b) => b.saved - a.saved);
  fillSection("outbox", outbox.map(captureCard));
  fillSection("pinned", pages.filter((page) => page.pinned).map(pageRow));
  fillSection("recent", pages.filter((page) => !page.pinned).map(pageRow));
  const used = pages.reduce((sum, page) => sum + page.bytes, 0);
  part("usage").textContent = used ? `${megabytes(used)} of ${megabytes(limit)} used.` : "No page is saved on this device.";
};

render();
document.addEventListener("pocketleaf:refreshed", render);
