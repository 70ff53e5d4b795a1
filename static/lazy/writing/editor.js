// The editor: its draft, its preview, saving, and what to do when the file changed meanwhile.
{
  const form = document.querySelector("[data-editor]");
  const part = (name) => form.querySelector(`[data-${name}]`);
  const { text, version } = form.elements;
  const draft = leaf.draft(form, form.dataset.editor);
  const served = { version: version.value, start: text.defaultValue };
  // The text of the version that a save replaces.
  let start = served.start;
  let saving = false;
  let clash = null;

  const say = (words) => (part("state").textContent = words);
  const keep = () => {
    const changed = text.value !== start;
    // The start is only for a merge, so it is the first to go when room is short.
    const own = { version: version.value, text: text.value };
    const kept = changed ? draft.keep({ ...own, start }) || draft.keep(own) : draft.keep(null);
    say(!changed ? "No changes" : kept ? "Draft kept on this device" : "Not saved");
  };
  const begin = (from, value) => {
    version.value = from.version;
    start = from.start;
    text.value = value;
    part("clash").replaceChildren();
    keep();
  };

  const save = async (submitter, stay) => {
    if (saving) return;
    saving = true;
    const fields = new FormData(form);
    const sent = text.value;
    if (submitter?.name) fields.set(submitter.name, submitter.value);
    if (start !== undefined) fields.set("start", start);
    say("Saving…");
    leaf.showProblem(form, null);
    try {
      const answer = await leaf.send("POST", form.action, fields);
      part("restored").hidden = true;
      part("clash").replaceChildren();
      if (answer.version) version.value = answer.version;
      start = sent;
      keep();
      if (text.value !== sent) return;
      say("Saved");
      if (!stay) leave(answer.url);
    } catch (error) {
      say("Not saved");
      if (error.html) showClash(error);
      else leaf.showProblem(form, error, draft.comfort());
      form.querySelector("[value=utf8]").hidden = !error.offer_utf8;
    } finally {
      saving = false;
    }
  };

  // Back then leads to where the person was before reading, not to the old text.
  const leave = (url) => {
    const before = window.navigation?.entries()[navigation.currentEntry.index - 1];
    if (!before?.url || new URL(before.url).pathname !== url) return location.replace(url);
    sessionStorage.stale = url;
    history.back();
  };

  const showClash = (answer) => {
    clash = answer;
    part("restored").hidden = true;
    part("clash").innerHTML = answer.html;
    text.blur();
    for (const side of part("clash").querySelectorAll(".side")) {
      side.scrollTop = (side.querySelector("mark")?.offsetTop ?? 0) - 40;
    }
  };

  const togglePreview = async () => {
    const showing = part("preview").ariaPressed !== "true";
    const fields = new FormData(form);
    try {
      if (showing) part("previewed").innerHTML = await leaf.send("POST", leaf.at("preview", form.dataset.editor), fields);
    } catch (error) {
      return leaf.toast(`No preview. ${error.message}`);
    }
    part("preview").ariaPressed = String(showing);
    part("previewed").hidden = !showing;
    text.hidden = showing;
  };

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    save(event.submitter, false);
  });
  text.addEventListener("input", () => {
    // A merge that was worked out before these keys would drop them.
    part("combine")?.remove();
    keep();
  });
  document.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || !["s", "Enter"].includes(event.key)) return;
    event.preventDefault();
    save(null, event.key === "s");
  });
  leaf.on("click", "[data-preview]", togglePreview);
  leaf.on("click", "[data-combine]", () => {
    begin({ version: form.elements.theirs.value, start: clash.theirs }, clash.merged);
    say("Combined. Check it, then save.");
  });
  leaf.on("click", "[data-discard]", () => {
    const given = [{ version: version.value, start }, text.value];
    part("restored").hidden = true;
    begin(served, served.start);
    leaf.toast("Draft discarded", "Undo", () => begin(...given));
  });

  part("preview").hidden = false;
  const found = draft.read();
  if (text.value !== served.start) keep();
  else if (found && found.text !== served.start) {
    begin(found, found.text);
    part("restored").hidden = false;
  } else draft.keep(null);
}
