// After a change to files the page loads again, and then shows a message that may offer Undo.
import { basePath, toast } from "../app.js";
import { send, urlFor } from "./requests.js";

// Returns the "source/path" of the file or folder that this page shows.
export const shownPath = () => decodeURIComponent(location.pathname).replace(`${basePath}/files/`, "").replace(/\/$/, "");

// Resolves once the server's lists hold the change.
export const waitForCatalog = () => send("GET", `${basePath}/settled`).catch(() => {});

// `undo` lists the requests that undo the change, each as the arguments of `send`.
export const reloadWithMessage = (message, undo = [], url = null) => {
  sessionStorage.outcome = JSON.stringify({ message, undo });
  if (url) location.replace(url);
  else location.reload();
};

export const finishChange = (...given) => waitForCatalog().then(() => reloadWithMessage(...given));

const undoChange = async (requests) => {
  let renamedTo;
  try {
    for (const [method, url, fields] of requests) {
      const answer = await send(method, url, fields);
      if (url === urlFor("rename", shownPath())) renamedTo = answer.url;
    }
    await finishChange("Undone", [], renamedTo);
  } catch (error) {
    await finishChange(`Not undone. ${error.message}`);
  }
};

const outcome = JSON.parse(sessionStorage.outcome ?? "null");
delete sessionStorage.outcome;
if (outcome) toast(outcome.message, outcome.undo.length && "Undo", () => undoChange(outcome.undo));
