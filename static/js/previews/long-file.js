// A long file is shown in chunks. More of them load in place, in both directions, and a log can be followed.
import { on, onContent, scrollParent, swapFromPage, tryOrNull } from "../app.js";

const FOLLOW_MS = 2000;
const chunksOf = (control) => control.closest(".preview").querySelector("[data-chunks]");
const countLoaded = (chunks, direction) => Number(chunks.dataset[direction] ?? 0);

// Swaps in the chunk at `url`, and with it that page's link in the given direction.
const loadChunk = (control, url, direction, style, beforeSwap) =>
  swapFromPage("GET", url, {
    source: control,
    target: chunksOf(control),
    select: ".preview [data-chunks]",
    selectOOB: `[data-more=${direction}]:innerHTML:[data-more=${direction}]`,
    swap: `${style} strip:true ignoreTitle:true`,
    // The service worker would save a request for "text/html" as a page that was read.
    headers: { Accept: "*/*" },
    beforeSwap,
  });

const showMore = async (link) => {
  if (link.matches(".htmx-request")) return {};
  const { more: direction } = link.parentElement.dataset;
  const chunks = chunksOf(link);
  const first = chunks.firstElementChild;
  let top;
  const result = await loadChunk(link, link.href, direction, direction === "later" ? "append" : "prepend", (task) => {
    task.fragment.querySelector("#match")?.removeAttribute("id");
    top = first?.getBoundingClientRect().top;
  });
  if (result.swapped) chunks.dataset[direction] = countLoaded(chunks, direction) + 1;
  // Safari does not keep the place when something is added above it.
  if (result.swapped && first && direction === "earlier") {
    scrollParent(first.parentElement).scrollBy(0, first.getBoundingClientRect().top - top);
  }
  return result;
};

// Loads as many chunks in each direction as were there before Back or a reload.
export const loadChunks = async (counts) => {
  const chunks = document.querySelector("[data-chunks]");
  for (const direction of ["earlier", "later"]) {
    while (chunks?.isConnected && countLoaded(chunks, direction) < counts[direction]) {
      const link = document.querySelector(`[data-more=${direction}] > a`);
      if (link?.matches(".htmx-request")) await new Promise((resume) => setTimeout(resume, 50));
      else if (!link || !(await showMore(link)).swapped) break;
    }
  }
};

on("click", "[data-more] > a", async (link, event) => {
  event.preventDefault();
  if ((await showMore(link)).problem) location.assign(link.href);
});

// A link may name a heading or a line that lies in another chunk. The server finds it if it is asked by name.
onContent(() => {
  const [url, anchor] = [new URL(location), tryOrNull(() => decodeURIComponent(location.hash.slice(1))) ?? ""];
  const [, heading, line] = anchor.match(/^h-(.+)|^L(\d+)$/) ?? [];
  if (url.search || !(heading || line) || document.getElementById(anchor) || !document.querySelector(".chunk-bar")) return;
  url.searchParams.set(heading ? "heading" : "line", heading ?? line);
  location.replace(url);
});

// A link with `data-eager` loads as it comes near, so pages follow one another as you scroll.
const observer = new IntersectionObserver(
  (changes) => {
    for (const { target, isIntersecting } of changes) if (isIntersecting) showMore(target);
  },
  { rootMargin: "0px 0px 1200px" },
);
onContent(() => {
  for (const link of document.querySelectorAll("a[data-eager]")) observer.observe(link);
});

// A round that fails is simply tried again, as the server may be restarting.
const follow = async (button) => {
  const isFollowing = () => button.isConnected && button.ariaPressed === "true";
  if (!isFollowing()) return;
  // New lines wait while the person has scrolled up to read.
  const isWanted = ({ fragment }) =>
    isFollowing() &&
    button.getBoundingClientRect().top <= innerHeight &&
    fragment.textContent !== chunksOf(button).textContent;
  const result = document.hidden ? {} : await loadChunk(button, button.dataset.follow, "earlier", "innerHTML", isWanted);
  if (result.swapped) {
    delete chunksOf(button).dataset.earlier;
    button.scrollIntoView({ block: "center" });
  }
  clearTimeout(button.timer);
  button.timer = setTimeout(follow, FOLLOW_MS, button);
};

on("click", "[data-follow]", (button) => {
  button.ariaPressed = button.ariaPressed !== "true";
  follow(button);
});
