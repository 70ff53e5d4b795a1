// Changes to files run one after the other. Each shows its progress, can be stopped, and then offers Undo.
import { basePath, toast } from "../app.js";
import { counted, createPanel } from "./activity.js";
import { linkSummary } from "./links.js";
import { announce, showChange } from "./refresh.js";
import { nameOf, pause, send } from "./requests.js";

const PANEL_DELAY_MS = 400;
const POLL_MS = 400;
const MAX_FAILED_POLLS = 20;
const panel = createPanel("Progress");
const warnBeforeLeaving = (event) => event.preventDefault();
let queue = Promise.resolve();
// For each change that can be undone, the steps that do so.
const undoable = [];
// The paths that a change is waiting for or working on.
const busy = new Set();

const isCut = ({ status }) => [0, 502, 504].includes(status);

// Sends a request as an operation. If a proxy cuts it off, the server still finishes it and is asked how it ended.
export const sendWatched = async (request, { onProgress, isStopped } = {}) => {
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const url = `${basePath}/operations/${id}`;
  const [method, address, fields] = request;
  let [isOpen, cut, failures] = [true, null, 0];
  const answered = send(method, address, fields, { "Pocketleaf-Operation": id }).catch((error) => {
    if (!isCut(error)) throw error;
    cut = error;
    return watching;
  });
  const watch = async () => {
    for (await pause(POLL_MS); isOpen; await pause(POLL_MS)) {
      try {
        if (isStopped?.()) await send("POST", `${url}/stop`);
        const answer = await send("GET", url);
        if (answer.progress) onProgress?.(answer.progress);
        else if (cut) return answer;
        failures = 0;
      } catch (error) {
        if (cut && (!isCut(error) || ++failures > MAX_FAILED_POLLS)) throw error;
      }
    }
  };
  const watching = watch();
  return answered.finally(() => {
    isOpen = false;
  });
};

// A change gathers what its requests did.
export class Change {
  // Pairs of the path that went and the path that came. Either may be null.
  moves = [];
  // The steps that undo it, the latest first.
  undo = [];
  problems = [];
  hidden = 0;
  links = { updated: 0, broken: 0 };
  stopped = false;
  onProgress;

  send = async (...request) => {
    const answer = await sendWatched(request, { onProgress: this.onProgress, isStopped: () => this.stopped });
    this.problems.push(...(answer.left_out ?? []));
    this.hidden += answer.hidden ?? 0;
    for (const name of Object.keys(this.links)) this.links[name] += answer.links?.[name] ?? 0;
    return answer;
  };

  record(from, to, undoRequest) {
    this.moves.push([from, to]);
    if (undoRequest) this.undo.unshift({ request: undoRequest, from: to, to: from });
  }

  // Shows the files as they are now, with a message.
  finish(message, details = {}) {
    const hidden = this.hidden ? `, with ${counted(this.hidden, "hidden thing")}` : "";
    const others = this.problems.length > 1 ? ` And ${this.problems.length - 1} more.` : "";
    const leftOut = this.problems.length ? `. Left out: ${this.problems[0]}${others}` : "";
    const outcome = { message: message + hidden + linkSummary(this.links) + leftOut, undo: this.undo };
    if (showChange(this.moves, details)) showOutcome(outcome);
    else sessionStorage.outcome = JSON.stringify(outcome);
  }
}

export const describe = (paths) => (paths.length === 1 ? nameOf(paths[0]) : counted(paths.length, "item"));

const runEach = async (items, doing, apply, labelOf) => {
  const change = new Change();
  const stop = () => Object.assign(change, { stopped: true });
  const timer = setTimeout(panel.show, PANEL_DELAY_MS);
  let done = 0;
  panel.setButtons({ Stop: stop });
  addEventListener("beforeunload", warnBeforeLeaving);
  announce("pocketleaf:changing");
  for (const [index, item] of items.entries()) {
    if (change.stopped) break;
    const text = items.length > 1 ? `${doing} ${index + 1} of ${items.length}` : `${doing} ${labelOf(item)}`;
    panel.setProgress(`${text}…`, items.length > 1 ? index / items.length : undefined);
    change.onProgress = ({ files, files_done, size, size_done }) => {
      const inner = files > 1 ? `: ${files_done} of ${counted(files, "file")}` : "";
      if (files) panel.setProgress(`${text}${inner}…`, (index + (size_done + files_done) / (size + files)) / items.length);
    };
    try {
      if ((await apply(item, change)) !== false) done += 1;
    } catch (error) {
      change.problems.push(error.message);
      if (!error.status || error.status === 401 || error.status > 500) break;
    }
  }
  clearTimeout(timer);
  panel.hide();
  removeEventListener("beforeunload", warnBeforeLeaving);
  return { change, done };
};

const enqueue = (task) => {
  queue = queue.then(task, task);
  return queue;
};

// Calls `apply(path, change)` for each path, which gives false if it skips it. One that fails does not stop the rest.
export const changeEach = async (asked, [doing, verb], apply, ending = "") => {
  // A second press of the key comes before the row has gone.
  const paths = asked.filter((path) => !busy.has(`${verb} ${path}`));
  if (!paths.length) return;
  for (const path of paths) busy.add(`${verb} ${path}`);
  await enqueue(async () => {
    const { change, done } = await runEach(paths, doing, apply, nameOf);
    for (const path of paths) busy.delete(`${verb} ${path}`);
    if (!done && !change.moves.length) return toast(change.problems[0] ?? "Nothing was changed.", "Close");
    const count = done < paths.length ? `${done} of ${paths.length}` : describe(paths);
    change.finish(`${change.stopped ? "Stopped. " : ""}${verb} ${count}${ending}`);
  });
};

export const undoLast = () =>
  enqueue(async () => {
    const steps = undoable.pop();
    if (!steps) return toast("There is nothing to undo.");
    const apply = ({ request, from, to }, change) => change.send(...request).then(() => change.record(from, to));
    const { change, done } = await runEach(steps, "Undoing", apply, ({ from, to }) => nameOf(to ?? from));
    const partly = done ? `Undone ${done} of ${steps.length}` : "Not undone";
    change.finish(done === steps.length ? "Undone" : partly, { isPin: steps.some(({ from, to }) => from === to) });
  });

const showOutcome = ({ message, undo }) => {
  if (undo.length) undoable.push(undo);
  toast(message, undo.length && "Undo", undoLast);
};

// A change that led to another page has left its message for that one.
const pending = JSON.parse(sessionStorage.outcome ?? "null");
delete sessionStorage.outcome;
if (pending) showOutcome(pending);
