// The address follows the typing, so that Back and reload show the same results.
{
  leaf.on("input", ".search-field", (form) => {
    leaf.setListUrl(new URL(`${form.action}?${new URLSearchParams(new FormData(form))}`));
    scrollTo(0, 0);
  });
  leaf.on("click", "[data-clear-search]", (_, event) => {
    event.preventDefault();
    const field = document.getElementById("q");
    field.value = "";
    field.focus();
    field.dispatchEvent(new Event("input", { bubbles: true }));
  });

  // A search counts as recent once it was meant: on Enter, or when a result is opened.
  const note = (q) => q && navigator.sendBeacon(`${leaf.base}/search/recent`, new URLSearchParams({ q }));
  const opened = ({ target }) =>
    target.closest("#results [data-row]") && note(document.querySelector("[data-searched]").dataset.searched);
  const entered = ({ target }) => {
    if (!target.matches(".search-field")) return;
    note(target.q.value);
    // The keyboard covers half of the results.
    target.q.blur();
  };
  document.addEventListener("click", opened, true);
  document.addEventListener("submit", entered, true);
}
