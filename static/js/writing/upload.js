// Files are uploaded a few at a time, each whole or not at all, while a panel shows how far they are.
import { createElement, on } from "../app.js";
import { nameOf, requestError, send, urlFor } from "./requests.js";
import { reloadWithMessage, waitForCatalog } from "./undo.js";

const PARALLEL_UPLOADS = 3;
const RETRY_DELAYS_MS = [1000, 3000, 8000];
// Past this size it is worth asking first whether the name is free.
const LARGE_BYTES = 8 * 2 ** 20;
const MAX_LISTED = 20;
// A job's state is "waiting", "sending", "done", "taken" (its name is), "failed" or "stopped".
let jobs = [];

const summary = createElement("b", { role: "status" });
const bar = createElement("progress", { ariaLabel: "Upload" });
const list = createElement("ul");
const buttons = createElement("div", { className: "button-row" });
const panel = createElement("section", { className: "uploads", ariaLabel: "Uploads" }, summary, bar, list, buttons);

const jobsIn = (...states) => jobs.filter((job) => states.includes(job.state));
const button = (label, onclick, style = "") => createElement("button", { className: `button ${style}`, onclick }, label);

// Only XMLHttpRequest reports the progress of an upload.
const put = (job, path) =>
  new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    job.request = request;
    request.open("PUT", urlFor("api/v1/files", path));
    request.setRequestHeader("If-None-Match", "*");
    request.upload.onprogress = ({ loaded }) => {
      job.sent = loaded;
      showProgress();
    };
    request.onloadend = () => (request.status === 201 ? resolve() : reject(requestError(request.status, request.response)));
    request.send(job.file);
  });

const uploadOnce = async (job) => {
  const { path, file, ifTaken } = job;
  if (!file) return put(job, `${path}/`).catch((error) => error.status === 412 || Promise.reject(error));
  const free = ifTaken || file.size > LARGE_BYTES ? (await send("GET", urlFor("free-name", path))).location : path;
  if (free !== path && !ifTaken) throw requestError(412);
  if (job.state !== "sending") return;
  await put(job, free);
  // The old file goes only once the new one is whole, and then to the trash.
  if (ifTaken === "replace" && free !== path) {
    await send("DELETE", urlFor("api/v1/files", path));
    await send("POST", urlFor("rename", free), { name: nameOf(path) });
  }
};

const runJob = async (job) => {
  job.state = "sending";
  for (const delay of [...RETRY_DELAYS_MS, null]) {
    try {
      await uploadOnce(job);
      job.state = "done";
    } catch (error) {
      job.sent = 0;
      if (job.state !== "sending") break;
      const temporary = !error.status || [502, 503, 504].includes(error.status);
      if (temporary && delay) await new Promise((resume) => setTimeout(resume, delay));
      else Object.assign(job, { state: error.status === 412 ? "taken" : "failed", error });
    }
    if (job.state !== "sending") break;
  }
  // The others would fail in the same way, each after its own retries.
  if (job.state === "failed" && [0, 401].includes(job.error.status)) {
    for (const other of jobsIn("waiting")) Object.assign(other, { state: "failed", error: job.error });
  }
  startNextJobs();
};

const startNextJobs = () => {
  jobsIn("waiting").slice(0, Math.max(PARALLEL_UPLOADS - jobsIn("sending").length, 0)).forEach(runJob);
  if (jobs.length && jobs.every((job) => job.state === "done")) finish();
  else if (jobs.length) showPanel();
};

const retry = (state, ifTaken) => {
  for (const job of jobsIn(state)) Object.assign(job, { state: "waiting", ifTaken: ifTaken ?? job.ifTaken });
  startNextJobs();
};

const skipTaken = () => {
  jobs = jobs.filter((job) => job.state !== "taken");
  if (jobs.length) startNextJobs();
  else finish();
};

const finish = async () => {
  const count = jobsIn("done").filter((job) => job.file).length;
  const unfinished = jobsIn("waiting", "sending");
  jobs = [];
  for (const job of unfinished) Object.assign(job, { state: "stopped" }).request?.abort();
  await waitForCatalog();
  // More files may have been chosen meanwhile.
  if (!jobs.length) reloadWithMessage(`Uploaded ${count} ${count === 1 ? "file" : "files"}`);
};

const showProgress = () => {
  const weight = (job) => (job.file?.size ?? 0) + 1;
  bar.max = jobs.reduce((sum, job) => sum + weight(job), 0) || 1;
  bar.value = jobs.reduce((sum, job) => sum + (job.state === "done" ? weight(job) : job.sent), 0);
  const percent = jobsIn("sending").length ? ` · ${Math.floor((100 * bar.value) / bar.max)}%` : "";
  summary.textContent = `Uploaded ${jobsIn("done").length} of ${jobs.length}${percent}`;
};

const jobRow = ({ state, path, error }) => {
  const status = { sending: "Sending", taken: "Already there" }[state] ?? error.message;
  return createElement("li", { className: state }, createElement("span", {}, nameOf(path)), createElement("small", {}, status));
};

const currentButtons = () => {
  if (jobsIn("sending").length) return [button("Cancel", finish)];
  if (!jobsIn("taken").length) return [button("Close", finish), button("Retry", () => retry("failed"), "primary")];
  const replace = button("Replace", () => retry("taken", "replace"));
  return [button("Skip", skipTaken), replace, button("Keep both", () => retry("taken", "keep"), "primary")];
};

const showPanel = () => {
  list.replaceChildren(...jobsIn("sending", "taken", "failed").slice(0, MAX_LISTED).map(jobRow));
  const wanted = currentButtons();
  // A button that is replaced between the press and the release is never clicked.
  if (buttons.textContent !== wanted.map((each) => each.textContent).join("")) buttons.replaceChildren(...wanted);
  showProgress();
  if (!panel.isConnected) document.body.append(panel);
};

// Each item is a path within the folder and its file. An empty folder has no file.
export const upload = (folder, items) => {
  jobs = jobs.concat(items.map(([path, file]) => ({ path: `${folder}/${path}`, file, state: "waiting", sent: 0 })));
  startNextJobs();
};

on("click", "[data-choose]", (choice) => choice.parentElement.querySelector(`[name=${choice.dataset.choose}]`).click());
on("change", "[data-uploads] input", (input) => {
  const items = [...input.files].map((file) => [file.webkitRelativePath || file.name, file]);
  upload(input.parentElement.dataset.item, items);
  input.value = "";
});
addEventListener("online", () => jobsIn("failed").length && retry("failed"));
addEventListener("beforeunload", (event) => jobsIn("waiting", "sending").length && event.preventDefault());
