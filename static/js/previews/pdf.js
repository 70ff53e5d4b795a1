// The page number and the address follow the scrolling, so Back and reload return to the page being read.
import { updateHistory } from "../app.js";
import { saveBookmark } from "./bookmark.js";
import "./zoom.js";

// The server sends this many pages at once, so up to here the browser restores the position itself.
const FIRST_PAGES = 6;
let timer;

const withPage = (address, number) => {
  const url = new URL(address);
  url.searchParams.delete("before");
  url.searchParams.set("page", number);
  return url.href;
};

const recordPage = () => {
  const field = document.querySelector('.pdf-bar [name="page"]');
  const pages = [...document.querySelectorAll("[data-page]")];
  const page = pages.find((each) => each.getBoundingClientRect().bottom > innerHeight / 3);
  if (!field || !page || field === document.activeElement) return;
  field.value = page.dataset.page;
  for (const link of document.querySelectorAll(".pdf-bar a")) link.href = withPage(link.href, field.value);
  if (pages.length <= FIRST_PAGES) return;
  history.scrollRestoration = "manual";
  updateHistory({}, withPage(location.href, field.value));
  saveBookmark(`page ${field.value}`);
};

const recordPageSoon = () => {
  clearTimeout(timer);
  timer = setTimeout(recordPage, 200);
};
document.addEventListener("scroll", recordPageSoon, { capture: true });
