// A toast is a short message at the bottom of the screen. One with a button stays longer.
import { createElement } from "./page.js";

export const toast = (text, label, action) => {
  const box = createElement("div", {}, createElement("span", {}, text));
  const onclick = () => {
    box.remove();
    action?.();
  };
  if (label) box.append(createElement("button", { onclick }, label));
  document.getElementById("toast").replaceChildren(box);
  setTimeout(() => box.remove(), label ? 10000 : 3000);
  return box;
};

export const offerReload = (text) => toast(text, "Reload", () => location.reload());
