// These helpers listen to the document and create elements.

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

// Returns whether a key was pressed in a field, where it is text and not a shortcut.
export const isTyping = ({ target }) => Boolean(target.closest("input, textarea, select, [contenteditable]"));

export const createElement = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

// Scrolls an element to the middle of the screen, and opens each closed <details> around it.
export const reveal = (element, inline) => {
  for (let outer = element.parentElement; outer; outer = outer.parentElement) {
    if (outer.matches("details")) outer.open = true;
  }
  element.scrollIntoView({ block: "center", inline });
};
