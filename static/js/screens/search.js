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
  // The keyboard covers half of the results.
  document.addEventListener("submit", ({ target }) => target.matches(".search-field") && target.q.blur(), true);
}
