// A draft keeps what is being typed on this device until the server has it.
import { basePath, tryOrNull } from "../app.js";

export class Draft {
  #key;
  #unsaved = false;

  // The element's `data-account` says whose draft it is.
  constructor(element, name) {
    this.#key = `leaf:draft ${basePath} ${element.dataset.account} ${name}`;
    addEventListener("beforeunload", (event) => this.#unsaved && event.preventDefault());
  }

  read() {
    return tryOrNull(() => JSON.parse(localStorage.getItem(this.#key)));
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
