// An empty feed has no place to keep, so its first changes are shown without a tap.
leaf.onContent(() => document.querySelector(".pill[data-at-once]")?.click());
// Back from a decision, the browser's copy of a list still shows what waited for review.
addEventListener("pageshow", ({ persisted }) => {
  if (!sessionStorage.decided || !document.querySelector(".shows-list")) return;
  delete sessionStorage.decided;
  if (persisted || performance.getEntriesByType("navigation")[0]?.type === "back_forward") location.reload();
});
