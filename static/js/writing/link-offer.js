// The offer to update links, after another program moved files, is answered without leaving the page.
import { on, toast } from "../app.js";
import { linkSummary } from "./links.js";
import { send } from "./requests.js";

on("submit", "[data-link-offer]", async (form, event) => {
  event.preventDefault();
  try {
    const summary = linkSummary((await send("POST", form.action, new FormData(form, event.submitter))).links);
    form.remove();
    if (summary) toast(summary.slice(2));
  } catch (error) {
    toast(error.message, "Close");
  }
});
