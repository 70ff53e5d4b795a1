// A panel in the corner shows how far something long is: an upload, a move, a copy.
import { addStylesheet, createElement } from "../app.js";

const panels = createElement("div", { className: "activities" });
document.body.append(panels);
addStylesheet("writing/manage");

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const createPanel = (label) => {
  const summary = createElement("b", { role: "status" });
  const bar = createElement("progress", { ariaLabel: label });
  const list = createElement("ul");
  const buttons = createElement("div", { className: "button-row" });
  const element = createElement("section", { className: "activity", ariaLabel: label }, summary, bar, list, buttons);
  return {
    show: () => element.isConnected || panels.append(element),
    hide: () => element.remove(),
    // Without a `share` between 0 and 1, the bar only shows that something goes on.
    setProgress: (text, share) => {
      summary.textContent = text;
      if (share === undefined) bar.removeAttribute("value");
      else bar.value = share;
    },
    // Each row is a name, a remark, and a class for both.
    setRows: (rows) =>
      list.replaceChildren(
        ...rows.map(([name, remark, className = ""]) =>
          createElement("li", { className }, createElement("span", {}, name), createElement("small", {}, remark)),
        ),
      ),
    // `actions` maps labels to functions. Of several, the last is the usual answer, and gets the focus.
    setButtons: (actions) => {
      const labels = Object.keys(actions);
      // A button that is replaced between the press and the release is never clicked.
      if (buttons.textContent !== labels.join("")) {
        buttons.replaceChildren(...labels.map((text) => createElement("button", { className: "button" }, text)));
        if (labels.length > 1) buttons.lastChild.classList.add("primary");
        if (labels.length > 1 && !document.activeElement.matches("input, textarea")) buttons.lastChild.focus();
      }
      for (const button of buttons.children) button.onclick = actions[button.textContent];
    },
  };
};
