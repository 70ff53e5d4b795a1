// Files are uploaded a few at a time, while a panel shows how far they are. The queue goes on in the tab's next page.
import { createElement, on, toast, tryOrNull } from "../app.js";
import { counted, createPanel } from "./activity.js";
import { dropFiles, keepFiles, keptFiles } from "./kept-files.js";
import { showChange } from "./refresh.js";
import { nameOf, pause, send, urlFor } from "./requests.js";
import { cancelFile, sendFile } from "./tus.js";

const PARALLEL_UPLOADS = 3;
const RETRY_DELAYS_MS = [500, 2000, 5000, 10000];
const SLOW_MS = 20000;
const MAX_LISTED = 20;
const { account } = document.querySelector("main").dataset;
const panel = createPanel("Uploads");
// A job's state is "waiting", "sending", "done", "taken" (its name is), "lost" (its file is), "failed" or "stopped".
let jobs = [];

const jobsIn = (...states) => jobs.filter((job) => states.includes(job.state));

const uploadOnce = async (job) => {
  const onProgress = (sent) => {
    job.sent = sent;
    showProgress();
  };
  if (!job.isFolder) job.path = await sendFile(job, onProgress);
  else {
    const made = send("PUT", `${urlFor("api/v1/files", job.path)}/`, undefined, { "If-None-Match": "*" });
    await made.catch((error) => error.status === 412 || Promise.reject(error));
  }
};

const runJob = async (job) => {
  job.state = "sending";
  for (let failures = 0; job.state === "sending"; ) {
    const [{ stored }, started] = [job, performance.now()];
    try {
      await uploadOnce(job);
      job.state = "done";
    } catch (error) {
      if (job.state !== "sending") break;
      // A line that keeps breaking is tried for as long as each try brings the file further.
      // A slow source may also take longer over a whole file than a proxy waits.
      if (job.stored > stored || (error.status === 504 && job.sent === job.size && performance.now() - started > SLOW_MS)) failures = 0;
      // A server that is restarted answers the piece under way with 500.
      const isTemporary = !error.isTaken && [0, 408, 409, 500, 502, 503, 504].includes(error.status);
      if (isTemporary && failures < RETRY_DELAYS_MS.length) await pause(RETRY_DELAYS_MS[failures++]);
      else Object.assign(job, { state: error.isTaken ? "taken" : "failed", error });
    }
  }
  // The others would fail in the same way, each after its own retries.
  if (job.state === "failed" && [0, 401].includes(job.error.status)) {
    for (const other of jobsIn("waiting")) Object.assign(other, { state: "failed", error: job.error });
  }
  startNextJobs();
};

// Files of one name go one after the other, so that each finds the name taken by the one before.
const startNextJobs = () => {
  const busy = new Set(jobsIn("sending").map(({ path }) => path));
  for (const job of jobsIn("waiting")) {
    if (busy.size >= PARALLEL_UPLOADS) break;
    if (busy.has(job.path)) continue;
    busy.add(job.path);
    runJob(job);
  }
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

const batches = new Set();

const finish = () => {
  const [done, unfinished] = [jobsIn("done"), jobs.filter((job) => job.state !== "done")];
  jobs = [];
  for (const job of unfinished) cancelFile(Object.assign(job, { state: "stopped" }));
  for (const batch of batches) dropFiles(batch);
  batches.clear();
  panel.hide();
  // What has arrived in the folder that was uploaded to is a file, or the folder around it.
  const arrived = done.map(({ folder, path }) => `${folder}/${path.slice(folder.length + 1).split("/")[0]}`);
  showChange([...new Set(arrived)].map((path) => [null, path]));
  toast(`Uploaded ${counted(done.filter((job) => !job.isFolder).length, "file")}`);
};

const showProgress = () => {
  const sum = (valueOfJob) => jobs.reduce((total, job) => total + valueOfJob(job), 0);
  const share = sum((job) => (job.state === "done" ? job.size + 1 : job.sent)) / (sum((job) => job.size + 1) || 1);
  const percent = jobsIn("sending").length ? ` · ${Math.floor(100 * share)}%` : "";
  panel.setProgress(`Uploaded ${jobsIn("done").length} of ${jobs.length}${percent}`, share);
};

const REMARKS = { sending: "Sending", taken: "Already there", lost: "Choose it again, and it goes on where it stopped" };

const currentButtons = () => {
  if (jobsIn("sending").length) return { Cancel: finish };
  if (jobsIn("taken").length) {
    return { Skip: skipTaken, Replace: () => retry("taken", "replace"), "Keep both": () => retry("taken", "keep-both") };
  }
  return jobsIn("lost").length ? { Cancel: finish, "Choose again": chooseAgain } : { Close: finish, Retry: () => retry("failed") };
};

const showPanel = () => {
  const listed = jobsIn("sending", "taken", "lost", "failed").slice(0, MAX_LISTED);
  panel.show();
  panel.setRows(listed.map(({ path, state, error }) => [nameOf(path), REMARKS[state] ?? error.message, state]));
  panel.setButtons(currentButtons());
  showProgress();
};

// Gives a file to the job that lost it, and returns whether there is one.
const giveBack = (file, path) => {
  const isIts = (job) => nameOf(job.path) === file.name && job.size === file.size && job.modified === file.lastModified;
  const job = jobsIn("lost").find((each) => isIts(each) && (path ?? each.path) === each.path);
  return job && Object.assign(job, { file, state: "waiting" });
};

const chooseAgain = () => {
  const input = createElement("input", { type: "file", multiple: true });
  input.onchange = () => {
    if (![...input.files].filter((file) => giveBack(file)).length) toast("That is another file, or it has changed since.", "Close");
    startNextJobs();
  };
  input.click();
};

// Each item is a path within the folder and its file. An empty folder has no file.
export const upload = async (folder, items) => {
  const batch = Date.now() + Math.random();
  const added = items
    .filter(([path, file]) => !(file && giveBack(file, `${folder}/${path}`)))
    .map(([path, file], index) => {
      const about = { size: file?.size ?? 0, modified: file?.lastModified, isFolder: !file };
      return { folder, path: `${folder}/${path}`, file, batch, index, ...about, state: "waiting", sent: 0, stored: 0 };
    });
  jobs = jobs.concat(added);
  batches.add(batch);
  const keeping = keepFiles(batch, added.map(({ file }) => file));
  startNextJobs();
  const kept = await keeping;
  for (const job of added) job.isKept = job.isFolder || Boolean(kept[job.index]);
};

const resumeSavedJobs = async () => {
  const saved = tryOrNull(() => JSON.parse(sessionStorage.uploads));
  delete sessionStorage.uploads;
  if (saved?.account !== account) return;
  // They are held at once, in case this page is left before their files are read.
  const resumed = saved.jobs.map((job) => ({ ...job, state: job.state === "done" ? "done" : "lost" }));
  jobs = jobs.concat(resumed);
  for (const batch of new Set(resumed.map((job) => job.batch))) {
    batches.add(batch);
    const files = await keptFiles(batch);
    for (const job of resumed.filter((each) => each.batch === batch && each.state === "lost")) {
      if (job.isFolder || files[job.index]) Object.assign(job, { file: files[job.index], state: "waiting" });
    }
  }
  startNextJobs();
};

addEventListener("pagehide", () => {
  if (!jobs.length) return;
  const saved = jobs.map(({ file, request, error, ...plain }) => plain);
  tryOrNull(() => sessionStorage.setItem("uploads", JSON.stringify({ account, jobs: saved })));
  // The browser may bring this page back, after the next one has taken the jobs over.
  for (const job of jobs.splice(0)) Object.assign(job, { state: "stopped" }).request?.abort();
  batches.clear();
  panel.hide();
});
resumeSavedJobs();

on("click", "[data-choose]", (choice) => choice.parentElement.querySelector(`[name=${choice.dataset.choose}]`).click());
on("change", "[data-uploads] input", (input) => {
  const items = [...input.files].map((file) => [file.webkitRelativePath || file.name, file]);
  upload(input.parentElement.dataset.item, items);
  input.value = "";
});
addEventListener("online", () => jobsIn("failed").length && retry("failed"));
addEventListener("beforeunload", (event) => jobsIn("waiting", "sending").some((job) => !job.isKept) && event.preventDefault());
