// A form that is on its way shows that it is busy, and takes no second tap. The server acts once in any case.
// A download or a cancelled navigation never tells the page that it has ended.
const BUSY_MS = 8000;

// With a new key, the same fields are a new action and no longer a double tap.
const releaseForm = (form) => {
  form.ariaBusy = null;
  if (form.elements.form_key) form.elements.form_key.value = crypto.getRandomValues(new Uint32Array(4)).join("");
};

// It listens on the window so as to come after the scripts that send a form themselves.
addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => form.removeAttribute("aria-busy"), BUSY_MS);
});

addEventListener("pageshow", ({ persisted }) => {
  for (const form of persisted ? document.forms : []) releaseForm(form);
});

// After a failure the key stays, as only the answer may have been lost.
document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  const form = ctx.sourceElement?.closest("form");
  if (form && !ctx.failed) releaseForm(form);
});
