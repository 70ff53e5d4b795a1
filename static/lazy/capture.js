// The capture screen: its draft, its places, and sending.
{
  const form = document.querySelector("[data-capture]");
  const { text, kind, photo, id } = form.elements;
  const draft = leaf.draft(form, "capture");
  const HINTS = { note: "The first line is its title", diary: "What happened?", memory: "What should your agent know?", photo: "A few words, if you like" };
  let sending = false;

  const keep = () => draft.keep(text.value.trim() ? { text: text.value, kind: kind.value, id: id.value } : null);
  const show = () => {
    text.placeholder = HINTS[kind.value];
    const count = photo.files.length;
    photo.previousElementSibling.textContent = count ? `${count} ${count === 1 ? "photo" : "photos"} chosen` : "Take or choose photos";
  };

  // With the offset, so that the diary's day is the one on this clock.
  const localTime = () => {
    const east = -new Date().getTimezoneOffset();
    const clock = (ms) => new Date(ms).toISOString();
    return clock(Date.now() + east * 60000).slice(0, 19) + (east < 0 ? "-" : "+") + clock(Math.abs(east) * 60000).slice(11, 16);
  };

  const newId = () => [...crypto.getRandomValues(new Uint32Array(3))].join("-");
  const startAfresh = () => {
    text.value = photo.value = "";
    id.value = newId();
    keep();
    show();
  };

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (sending) return;
    sending = text.readOnly = true;
    const fields = new FormData(form);
    if (kind.value !== "photo" || !photo.files.length) fields.delete("photo");
    fields.set("to", fields.get(`to-${kind.value}`) ?? "");
    fields.set("at", localTime());
    leaf.showProblem(form, null);
    try {
      // Without a connection, the service worker answers for the server.
      const { url, queued } = await leaf.send("POST", form.action, fields);
      startAfresh();
      if (queued) leaf.toast("Kept on this device. It is sent when the connection is back.");
      else location.replace(url);
    } catch (error) {
      leaf.showProblem(form, error, text.value.trim() && draft.comfort());
    } finally {
      sending = text.readOnly = false;
    }
  });
  form.addEventListener("input", () => (keep(), show()));
  form.addEventListener("keydown", (event) => (event.ctrlKey || event.metaKey) && event.key === "Enter" && form.requestSubmit());
  leaf.on("click", ".kinds input", (chosen, event) => event.detail && chosen.value !== "photo" && text.focus());

  for (const places of form.querySelectorAll("select")) {
    places.add(new Option("Another folder…", ""));
    places.addEventListener("change", () => {
      if (places.value) return;
      places.selectedIndex = 0;
      leaf.sheet.askFolder("Save to", "Choose", places.value.split("/")[0], (folder) => {
        places.add(new Option(folder.replaceAll("/", " / "), folder), 0);
        places.selectedIndex = 0;
      });
    });
  }

  // Offline, one saved copy stands in for every kind.
  const asked = new URLSearchParams(location.search).get("kind");
  if (asked in HINTS) kind.value = form.dataset.capture = asked;

  // What was shared joins a draft, and never takes its place.
  const found = draft.read();
  // Not the page's own id: a saved copy of it is opened many times.
  id.value = found?.id ?? newId();
  if (found) {
    kind.value = form.dataset.capture || found.kind;
    if (!found.text.includes(text.value)) text.value = `${found.text}\n\n${text.value}`;
    else text.value = found.text;
  }
  keep();
  show();
}
