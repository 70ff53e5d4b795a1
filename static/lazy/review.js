// A decision swaps the page in place, so the next change is there at once and Back leaves the queue in one step.
{
  // The second tap of a double tap must not decide on a card that nobody has seen.
  const SETTLE = 350;
  let busy = false;

  const shownColumn = (page) => page.querySelector(".shows-pane #pane, .shows-list #list");

  const show = (form, page, response) => {
    sessionStorage.decided = "yes";
    const column = form.closest("#pane, #list");
    const content = shownColumn(page);
    const beside = leaf.wide.matches && column.id === "list" && history.state?.list;
    if (response.ok && (content.id !== column.id || beside)) return location.assign(response.url);
    const into = content.id === column.id ? column : shownColumn(document);
    const inPlace = into.id === "list";
    into.replaceChildren(...content.childNodes);
    document.querySelector(".tabs").replaceWith(page.querySelector(".tabs"));
    document.title = page.title;
    if (response.ok) leaf.remember({}, response.url);
    if (!inPlace) (leaf.wide.matches ? into : window).scrollTo(0, 0);
    into.focus({ preventScroll: true });
    htmx.process(into);
    into.dispatchEvent(new CustomEvent("htmx:after:swap", { bubbles: true, detail: {} }));
    if (!inPlace && leaf.wide.matches && history.state?.list) leaf.reloadList();
    if (!into.querySelector("[data-drafted]")) return;
    leaf.toast("Your words are kept.", "Correct", () => into.querySelector("[data-drafted]").showPopover());
  };

  const complain = (form, text) => {
    // An open sheet lies above any toast.
    const note = form.matches(":popover-open") && form.querySelector("small");
    if (note) Object.assign(note, { className: "notice bad", role: "alert", textContent: text });
    else leaf.toast(text, "Reload", () => location.reload());
  };

  leaf.on("submit", "form[data-decide]", async (form, event) => {
    event.preventDefault();
    if (busy) return;
    busy = form.ariaBusy = true;
    try {
      const response = await fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) });
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const signedOut = new URL(response.url).pathname === `${leaf.base}/sign-in`;
      if (shownColumn(page)) show(form, page, response);
      else if (signedOut) complain(form, "You are signed out, so nothing was saved. Reload to sign in.");
      else complain(form, page.querySelector(".plain h1 + p")?.textContent ?? "That didn't work.");
    } catch {
      complain(form, "Pocketleaf didn't answer. Try again.");
    }
    form.ariaBusy = null;
    setTimeout(() => (busy = false), SETTLE);
    for (const button of document.querySelectorAll("[data-decide] button:enabled")) {
      button.ariaDisabled = "true";
      setTimeout(() => (button.ariaDisabled = null), SETTLE);
    }
  });

  // In the queue Undo stays until the next decision. Elsewhere it would be in the way of reading.
  leaf.onContent(() => {
    const undo = location.pathname !== `${leaf.base}/review` && document.querySelector(".decided");
    if (undo) setTimeout(() => undo.matches(":hover, :focus-within") || undo.remove(), 15000);
  });

  // A correction outlives a reload and a new sign-in.
  const draftKey = (field) => `correction ${field.form.action} ${field.form.version.value} ${field.name}`;
  leaf.on("input", ".correction textarea", (field) => sessionStorage.setItem(draftKey(field), field.value));
  leaf.onContent(() => {
    for (const field of document.querySelectorAll(".correction:not([data-drafted]) textarea")) {
      field.value = sessionStorage.getItem(draftKey(field)) ?? field.value;
    }
  });
  leaf.on("focusin", "#corrected:not([data-entered])", (field) => {
    field.dataset.entered = "";
    if (!field.required) field.setSelectionRange(field.value.length, field.value.length);
  });

  document.addEventListener("keydown", (event) => {
    const modified = event.ctrlKey || event.metaKey;
    if (modified && event.key === "Enter") event.target.closest(".correction")?.requestSubmit();
    if (modified || event.altKey || event.repeat || event.target.closest("input, textarea, select, [contenteditable]")) return;
    // Only in the queue: on an entry's page, a stray key must not forget it.
    const buttons = document.querySelectorAll(":is(.decide.bar, .decided) [data-key]");
    const button = [...buttons].find(({ dataset }) => dataset.key === event.key);
    if (button) event.preventDefault();
    button?.click();
  });
}
