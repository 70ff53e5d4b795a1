// Returns what scrolls an element up and down: the pane on a desktop, the document on a phone.
export const scrollParent = (element) => {
  if (!element) return document.scrollingElement;
  const scrolls = /auto|scroll/.test(getComputedStyle(element).overflowY);
  return scrolls && element.scrollHeight > element.clientHeight + 1 ? element : scrollParent(element.parentElement);
};
