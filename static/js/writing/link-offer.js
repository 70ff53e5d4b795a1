// The offer to update links, after another program moved files, is answered without leaving the page.
import { on, toast } from "../app.js";
import { reloadWithMessage } from "./changes.js";
import { linkSummary } from "./links.js";
import { send } from "./requests.js";

on("submit", "[data-link-offer]", async (form, event) => {
  event.preventDefault();
  try {
    const summary = linkSummary((await send("POST", form.action, new FormData(form, event.submitter))).links);
    if (summary) reloadWithMessage(summary.slice(2));
    else form.remove();
  } catch (error) {
    toast(error.message, "Close");
  }
});
