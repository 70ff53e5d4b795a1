// The offer to update links, after another program moved files, is answered without leaving the page.
import { on, toast } from "../app.js";
import { linkSummary } from "./links.js";
import { send } from "./requests.js";

const showError = (error) => toast(error.message, "Close");

const takeBack = async (url, undo) => {
  const { left } = await send("POST", url, { undo });
  toast(left ? `Undone, except in ${left === 1 ? "1 note that has" : "notes that have"} changed since` : "Undone");
};

on("submit", "[data-link-offer]", async (form, event) => {
  event.preventDefault();
  try {
    const { links, undo } = await send("POST", form.action, new FormData(form, event.submitter));
    const summary = linkSummary(links);
    form.remove();
    if (summary) toast(summary.slice(2), undo && "Undo", () => takeBack(form.action, undo).catch(showError));
  } catch (error) {
    showError(error);
  }
});
