// Lists what the service worker keeps on this device.
{
  const screen = document.querySelector("[data-saved]");
  const part = (name, within = screen) => within.querySelector(`[data-part="${name}"]`);
  const copyOf = (name) => part(name).content.firstElementChild.cloneNode(true);
  const asText = (html) => new DOMParser().parseFromString(html, "text/html").body.textContent;
  const megabytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1).replace(".0", "")} MB`;

  const pageRow = ({ url, title, saved, bytes }) => {
    const row = Object.assign(copyOf("page"), { href: url });
    const when = new Date(saved).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
    part("title", row).textContent = asText(title);
    part("about", row).textContent = bytes ? `Saved ${when}` : "Not saved: there is no room for it";
    return row;
  };

  const captureCard = ({ key, text, photos, problem }) => {
    const card = copyOf("capture");
    part("text", card).textContent = text + (photos ? ` (${photos} ${photos > 1 ? "photos" : "photo"})` : "");
    Object.assign(part("problem", card), { textContent: problem, hidden: !problem });
    Object.assign(part("retry", card), { hidden: !problem, onclick: () => leaf.ask("retryCapture", key).then(show) });
    part("copy", card).onclick = () => leaf.copy(text);
    part("discard", card).onclick = () => confirm("Discard it for good?") && leaf.ask("discardCapture", key).then(show);
    return card;
  };

  const fill = (name, rows) => {
    part(name).hidden = !rows.length;
    part(name).lastElementChild.replaceChildren(...rows);
  };

  const show = async () => {
    const { pages = [], outbox = [], limit } = (await leaf.ask("describe")) ?? {};
    pages.sort((a, b) => b.saved - a.saved);
    fill("outbox", outbox.map(captureCard));
    fill("pinned", pages.filter((page) => page.pinned).map(pageRow));
    fill("recent", pages.filter((page) => !page.pinned).map(pageRow));
    const used = pages.reduce((sum, page) => sum + page.bytes, 0);
    part("room").textContent = used ? `${megabytes(used)} of ${megabytes(limit)} used.` : "No page is saved on this device.";
  };

  show();
  document.addEventListener("leaf:refreshed", show);
}
