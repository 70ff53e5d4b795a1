// The address follows the typing, so that Back and reload show the same results.
import { basePath, htmx, on, setListUrl } from "../app.js";

on("input", ".search-field", (form) => {
  setListUrl(new URL(`${form.action}?${new URLSearchParams(new FormData(form))}`));
  scrollTo(0, 0);
});

on("click", "[data-clear-search]", (_, event) => {
  event.preventDefault();
  const field = document.getElementById("q");
  field.value = "";
  field.focus();
  htmx.trigger(field, "input");
});

// A search counts as recent once it was meant: on Enter, or when a result is opened.
const recordSearch = (q) => q && navigator.sendBeacon(`${basePath}/search/recent`, new URLSearchParams({ q }));

document.addEventListener("click", ({ target }) => {
  if (target.closest("#results [data-row]")) recordSearch(document.querySelector("[data-searched]").dataset.searched);
});
document.addEventListener("submit", ({ target }) => {
  if (!target.matches(".search-field")) return;
  recordSearch(target.q.value);
  // The keyboard covers half of the results.
  target.q.blur();
});
