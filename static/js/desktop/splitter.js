// The line between the list and the pane is dragged, or moved with the arrow keys. A double click resets it.
import { tryOrNull } from "../app.js";

const KEY_STEP = 40;
const list = document.getElementById("list");
const splitter = document.querySelector(".splitter");

const showValue = () => {
  splitter.ariaValueNow = Math.round((100 * list.offsetWidth) / (innerWidth - list.offsetLeft));
};

// A folder's table needs more room than other lists, so it has a width of its own.
const setWidth = (pixels) => {
  const name = list.querySelector(".folder-view") ? "--folder-width" : "--list-width";
  const value = pixels ? `${Math.round(pixels)}px` : "";
  document.body.style.setProperty(name, value);
  tryOrNull(() => localStorage.setItem(name, value));
  showValue();
};

splitter.onpointerdown = (event) => {
  event.preventDefault();
  splitter.setPointerCapture(event.pointerId);
};
splitter.onpointermove = ({ pointerId, clientX }) => {
  if (splitter.hasPointerCapture(pointerId)) setWidth(Math.max(clientX - list.offsetLeft, 1));
};
splitter.ondblclick = () => setWidth(null);
splitter.onfocus = showValue;
splitter.onkeydown = ({ key }) => {
  const step = { ArrowLeft: -KEY_STEP, ArrowRight: KEY_STEP }[key];
  if (step) setWidth(list.offsetWidth + step);
};
