// A part of a page that fails to load says so. `data-quiet` marks polling, which tries again by itself.
{
  const isQuiet = ({ detail }) => detail.ctx?.sourceElement.matches("[data-quiet]");
  const offerReload = (text) => leaf.toast(text, "Reload", () => location.reload());

  document.addEventListener("htmx:before:request", (event) => {
    if (document.hidden && isQuiet(event)) event.preventDefault();
  });
  // A proxy's redirect to its own sign-in page fails just as a lost connection does.
  document.addEventListener("htmx:error", (event) => isQuiet(event) || offerReload("That didn't load."));
  document.addEventListener("htmx:response:error", (event) => {
    if (isQuiet(event)) return;
    const page = new DOMParser().parseFromString(event.detail.ctx.text, "text/html");
    offerReload(page.querySelector(".plain h1 + p")?.textContent ?? "That didn't load.");
  });
}
