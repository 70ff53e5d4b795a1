// A block of code has a copy button, and a tap on a line's number puts that line in the address.
import { writeClipboard } from "./clipboard.js";
import { on } from "./dom.js";
import { updateHistory } from "./page.js";

on("click", ".copy-code", async (button) => {
  const code = button.parentElement.querySelector("code");
  button.dataset.message = (await writeClipboard(code.textContent, () => code)) ? "Copied" : "Selected: copy it now";
  setTimeout(() => delete button.dataset.message, 2000);
});

on("click", ".line[id]", (line, { target, offsetX }) => {
  if (target !== line || offsetX >= Number.parseFloat(getComputedStyle(line).paddingLeft)) return;
  document.querySelector(".line.chosen")?.classList.remove("chosen");
  line.classList.add("chosen");
  updateHistory({}, `${line.parentElement.dataset.url}#${line.id}`);
});
