// A draft keeps what is being typed on this device until the server has it.
import { basePath, tryOrNull } from "../app.js";
import { send, urlFor } from "./requests.js";

// The element's `data-account` says whose drafts they are.
const prefixOf = (element) => `leaf:draft ${basePath} ${element.dataset.account} `;
const readKey = (key) => tryOrNull(() => JSON.parse(localStorage.getItem(key)));

// Returns the drafts of files, each as its "source/path" and the draft.
export const fileDrafts = (element) => {
  const prefix = prefixOf(element);
  const keys = (tryOrNull(() => Object.keys(localStorage)) ?? []).filter((key) => key.startsWith(prefix));
  return keys.map((key) => [key.slice(prefix.length), readKey(key)]).filter(([path, draft]) => path.includes("/") && draft);
};

// Files each draft under the path that its file has now. `latest` is the server's last move, if that is known.
export const followMoves = (element, latest = Infinity) => {
  const follow = async ([path, { lastMove = 0 }]) => {
    if (lastMove >= latest) return;
    const answer = await send("GET", `${urlFor("moved", path)}?after=${lastMove}`);
    const [from, to] = [path, answer.location].map((each) => prefixOf(element) + each);
    const draft = readKey(from);
    // Another draft at the new place is never overwritten.
    if (!draft || from === to || readKey(to)) return;
    localStorage.setItem(to, JSON.stringify({ ...draft, lastMove: answer.last_move }));
    localStorage.removeItem(from);
  };
  return Promise.allSettled(fileDrafts(element).map(follow));
};

export class Draft {
  #key;
  #unsaved = false;

  constructor(element, name) {
    this.#key = prefixOf(element) + name;
    addEventListener("beforeunload", (event) => this.#unsaved && event.preventDefault());
  }

  read() {
    return readKey(this.#key);
  }

  // Null removes the draft. Returns false if the browser has no room for it.
  save(value) {
    try {
      if (value) localStorage.setItem(this.#key, JSON.stringify(value));
      else localStorage.removeItem(this.#key);
      this.#unsaved = false;
    } catch {
      this.#unsaved = Boolean(value);
    }
    return !this.#unsaved;
  }

  get advice() {
    return this.#unsaved ? "Keep this page open." : "Your text is kept on this device.";
  }
}
