// The keyboard, on a desktop.
{
  const step = (by) => {
    const rows = [...document.querySelectorAll("#list [data-row]")];
    const from = rows.includes(document.activeElement) ? document.activeElement : rows.find((row) => row.ariaCurrent);
    const row = rows[Math.max(rows.indexOf(from) + by, 0)];
    row?.focus();
    if (leaf.wide.matches && row?.matches("[data-open]")) row.click();
  };
  const actions = {
    "/": () => (document.getElementById("q") ? document.getElementById("q").select() : location.assign(`${leaf.base}/search`)),
    j: () => step(1),
    k: () => step(-1),
    "[": () => document.querySelector("a[rel=prev]")?.click(),
    "]": () => document.querySelector("a[rel=next]")?.click(),
    c: () => document.querySelector("[data-writes]") && location.assign(`${leaf.base}/capture`),
    e: () => document.querySelector(".bar [aria-label=Edit]")?.click(),
    "?": () => document.getElementById("keys").togglePopover(),
  };
  document.addEventListener("keydown", (event) => {
    const typing = event.target.closest("input, textarea, select, [contenteditable]");
    if (typing || event.ctrlKey || event.metaKey || !actions[event.key] || !document.getElementById("list")) return;
    event.preventDefault();
    actions[event.key]();
  });
}
