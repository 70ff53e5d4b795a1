// htmx loads and swaps every part of a page. This module decides which answers it may swap in.
import htmx from "../../vendor/htmx/htmx.esm.min.js";
import { basePath } from "./page.js";
import { offerReload } from "./toast.js";

export { htmx };
// htmx also puts itself on the window, where nothing should come to depend on it.
delete window.htmx;

// Swaps in what `options.select` finds in the page at `url`. The options are those of `htmx.ajax`, and
// `beforeSwap(task, response)`, which may return false to leave the page as it is.
// Resolves to `{ swapped, problem }`, where `problem` is a sentence for the caller to show. A request that
// was cancelled has neither.
export const swapFromPage = (method, url, options) =>
  new Promise((resolve) => htmx.ajax(method, url, { ...options, resolve }).then(() => resolve({})));

const describeProblem = ({ response, text = "" }) => {
  if (!response) return "Pocketleaf can't be reached.";
  if (new URL(response.raw.url).pathname === `${basePath}/sign-in`) return "You are signed out. Reload to sign in.";
  const errorPage = new DOMParser().parseFromString(text, "text/html");
  return errorPage.querySelector(".plain h1 + p")?.textContent ?? "That didn't load.";
};

// A whole page counts if it has the selected part, whatever its status. A fragment counts unless it is an error.
document.addEventListener("htmx:before:swap", (event) => {
  const { ctx, tasks } = event.detail;
  const task = tasks.find(({ type }) => type === "main");
  ctx.failed = ctx.select ? !task?.fragment.firstChild : ctx.response?.status >= 400;
  ctx.swapped = !ctx.failed && ctx.beforeSwap?.(task, ctx.response.raw) !== false;
  if (!ctx.swapped) event.preventDefault();
});

// A proxy's redirect to its own sign-in page ends here too, so a reload is what helps.
document.addEventListener("htmx:error", ({ detail }) => Object.assign(detail.ctx ?? {}, { failed: true }));

// `data-quiet` marks polling, which pauses in a hidden tab and tries again by itself after a failure.
document.addEventListener("htmx:before:request", (event) => {
  if (document.hidden && event.target.matches("[data-quiet]")) event.preventDefault();
});
document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  const problem = ctx.failed && describeProblem(ctx);
  if (ctx.resolve) ctx.resolve({ swapped: ctx.swapped, problem });
  else if (problem && !ctx.sourceElement.matches("[data-quiet]")) offerReload(problem);
});
