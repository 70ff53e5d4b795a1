// These helpers tell where the page is served and how it was reached, listen to it, and build elements.
export const { base: basePath, static: staticPath } = document.documentElement.dataset;
export const wideScreen = matchMedia("(min-width: 1000px)");
export const navigationType = performance.getEntriesByType("navigation")[0]?.type;

// Adds to the state of the current history entry, and changes its address if one is given.
// Safari throws if that is done very often, as by fast typing.
export const updateHistory = (state, url) => tryOrNull(() => history.replaceState({ ...history.state, ...state }, "", url));

// Handles an event on whatever matches the selector, now or later, unless it was handled already.
export const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element && !event.defaultPrevented) handle(element, event);
  });

// Handles a click on a link, but leaves one that asks for a new tab to the browser.
export const onLinkClick = (selector, handle) =>
  on("click", selector, (link, event) => {
    if (!(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) handle(link, event);
  });

// Runs now, and again whenever htmx has swapped a part of the page.
export const onContent = (handle) => {
  handle();
  document.addEventListener("htmx:after:swap", () => handle());
};

// Runs once scrolling has come to rest. Browsers limit how often the history may be written.
export const onScrollEnd = (scrolled, handle) => {
  let timer;
  scrolled.addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(handle, 120);
  });
};

// Returns whether a key was pressed in a field, where it is text and not a shortcut.
export const isTyping = ({ target }) => Boolean(target.closest("input, textarea, select, [contenteditable]"));

// Returns what the action returns, or null if it throws, as storage does when it is full or switched off.
export const tryOrNull = (action) => {
  try {
    return action();
  } catch {
    return null;
  }
};

export const setCookie = (name, value, seconds) => {
  // biome-ignore lint/suspicious/noDocumentCookie: The Cookie Store API is missing over plain http.
  document.cookie = `${name}=${value}; Path=${basePath || "/"}; Max-Age=${seconds}; SameSite=Lax`;
};

export const createElement = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

// Adds a stylesheet to the page for good, unlike one that comes and goes with a part of it.
export const addStylesheet = (name) => {
  const href = `${staticPath}css/${name}.css`;
  if (!document.head.querySelector(`[href="${href}"]`)) document.head.append(createElement("link", { rel: "stylesheet", href }));
};

// Returns what scrolls an element up and down: the pane on a desktop, the document on a phone.
export const scrollParent = (element) => {
  if (!element) return document.scrollingElement;
  const scrolls = /auto|scroll/.test(getComputedStyle(element).overflowY);
  return scrolls && element.scrollHeight > element.clientHeight + 1 ? element : scrollParent(element.parentElement);
};

// Positions mean nothing until the stylesheets that came with a part have loaded.
export const stylesLoaded = (part) => {
  const loading = [...part.querySelectorAll("link[rel=stylesheet]")].filter((link) => !link.sheet);
  const ended = (link, type) => new Promise((resolve) => link.addEventListener(type, resolve));
  return Promise.all(loading.map((link) => Promise.race([ended(link, "load"), ended(link, "error")])));
};

// Scrolls an element to the middle of the screen, and opens each closed <details> around it.
export const reveal = async (element, inline) => {
  for (let outer = element.parentElement; outer; outer = outer.parentElement) {
    if (outer.matches("details")) outer.open = true;
  }
  await stylesLoaded(element.closest("#pane") ?? element);
  element.scrollIntoView({ block: "center", inline });
};
