// Uploads: a few at a time, each whole or not at all, with a panel that shows how they stand.
{
  const { at, send, make, nameOf } = leaf;
  const AT_ONCE = 3;
  const PAUSES_MS = [1000, 3000, 8000];
  // Past this size it is worth asking first whether the name is free.
  const LARGE = 8 * 2 ** 20;
  const LISTED = 20;
  let jobs = [];

  const summary = make("b", { role: "status" });
  const bar = make("progress", { ariaLabel: "Upload" });
  const list = make("ul");
  const choices = make("div", { className: "pair" });
  const panel = make("section", { className: "uploads", ariaLabel: "Uploads" }, summary, bar, list, choices);

  const those = (...states) => jobs.filter((job) => states.includes(job.state));
  const button = (textContent, onclick, more = "") => make("button", { className: `button ${more}`, textContent, onclick });

  const put = (job, place) =>
    new Promise((resolve, reject) => {
      const request = (job.request = new XMLHttpRequest());
      request.open("PUT", at("api/v1/files", place));
      request.setRequestHeader("If-None-Match", "*");
      request.upload.onprogress = ({ loaded }) => ((job.sent = loaded), showProgress());
      request.onloadend = () => (request.status === 201 ? resolve() : reject(leaf.failureOf(request.status, request.responseText)));
      request.send(job.file);
    });

  const upload = async (job) => {
    const { place, file, ifTaken } = job;
    if (!file) return put(job, `${place}/`).catch((error) => error.status === 412 || Promise.reject(error));
    const free = ifTaken || file.size > LARGE ? (await send("GET", at("free-name", place))).location : place;
    if (free !== place && !ifTaken) throw leaf.failureOf(412);
    if (job.state !== "sending") return;
    await put(job, free);
    // The old file goes only once the new one is whole, and then to the trash.
    if (ifTaken === "replace" && free !== place) {
      await send("DELETE", at("api/v1/files", place));
      await send("POST", at("rename", free), { name: nameOf(place) });
    }
  };

  const run = async (job) => {
    job.state = "sending";
    for (const pause of [...PAUSES_MS, null]) {
      try {
        await upload(job);
        job.state = "done";
      } catch (error) {
        job.sent = 0;
        const passing = !error.status || [502, 503, 504].includes(error.status);
        if (job.state === "sending" && passing && pause) await new Promise((resume) => setTimeout(resume, pause));
        else if (job.state === "sending") Object.assign(job, { state: error.status === 412 ? "taken" : "failed", error });
      }
      if (job.state !== "sending") break;
    }
    // The others would fail in the same way, each after its own waiting.
    if (job.state === "failed" && [0, 401].includes(job.error.status)) {
      for (const other of those("waiting")) Object.assign(other, { state: "failed", error: job.error });
    }
    advance();
  };

  const advance = () => {
    those("waiting").slice(0, Math.max(AT_ONCE - those("sending").length, 0)).forEach(run);
    if (jobs.length && jobs.every((job) => job.state === "done")) return end();
    show();
  };

  const again = (state, ifTaken) => () => {
    for (const job of those(state)) Object.assign(job, { state: "waiting", ifTaken: ifTaken ?? job.ifTaken });
    advance();
  };

  const skip = () => {
    jobs = jobs.filter((job) => job.state !== "taken");
    if (jobs.length) advance();
    else end();
  };

  const end = async () => {
    const count = those("done").filter((job) => job.file).length;
    const stopped = those("waiting", "sending");
    jobs = [];
    for (const job of stopped) (job.state = "stopped"), job.request?.abort();
    await send("GET", `${leaf.base}/settled`).catch(() => {});
    if (jobs.length) return;
    sessionStorage.outcome = JSON.stringify({ message: `Uploaded ${count} ${count === 1 ? "file" : "files"}`, undo: [] });
    location.reload();
  };

  const showProgress = () => {
    const weight = (job) => (job.file?.size ?? 0) + 1;
    bar.max = jobs.reduce((sum, job) => sum + weight(job), 0) || 1;
    bar.value = jobs.reduce((sum, job) => sum + (job.state === "done" ? weight(job) : job.sent), 0);
    const percent = those("sending").length ? ` · ${Math.floor((100 * bar.value) / bar.max)}%` : "";
    summary.textContent = `Uploaded ${those("done").length} of ${jobs.length}${percent}`;
  };

  const show = () => {
    if (!jobs.length) return;
    const busy = those("sending").length > 0;
    const about = { sending: () => "Sending", taken: () => "Already there", failed: (job) => job.error.message };
    const line = (job) => make("li", { className: job.state }, make("span", {}, nameOf(job.place)), make("small", {}, about[job.state](job)));
    list.replaceChildren(...those("sending", "taken", "failed").slice(0, LISTED).map(line));
    let offered = [button("Close", end), button("Retry", again("failed"), "primary")];
    if (busy) offered = [button("Cancel", end)];
    else if (those("taken").length) {
      offered = [button("Skip", skip), button("Replace", again("taken", "replace")), button("Keep both", again("taken", "keep"), "primary")];
    }
    // A button that is replaced between the press and the release is never clicked.
    if (choices.textContent !== offered.map((each) => each.textContent).join("")) choices.replaceChildren(...offered);
    showProgress();
    if (!panel.isConnected) document.body.append(panel);
  };

  // Each is a path within the folder, and its file; an empty folder has none.
  leaf.upload = (folder, found) => {
    jobs = jobs.concat(found.map(([path, file]) => ({ place: `${folder}/${path}`, file, state: "waiting", sent: 0 })));
    advance();
  };

  leaf.on("click", "[data-choose]", (choice) => choice.parentElement.querySelector(`[name=${choice.dataset.choose}]`).click());
  leaf.on("change", "[data-uploads] input", (input) => {
    leaf.upload(input.parentElement.dataset.item, [...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
    input.value = "";
  });
  addEventListener("online", () => those("failed").length && again("failed")());
  addEventListener("beforeunload", (event) => those("waiting", "sending").length && event.preventDefault());
}
