// The Select screen counts its ticked rows, and its buttons act on them.
import { on } from "../app.js";

const screen = document.querySelector("[data-selection]");
const checkboxes = () => [...screen.querySelectorAll("[type=checkbox]")];

export const selectedPaths = () => checkboxes().flatMap((box) => (box.checked ? box.value : []));

const showCount = () => {
  const count = selectedPaths().length;
  screen.querySelector("h1").textContent = count ? `${count} selected` : "Select";
  screen.querySelector("[data-all]").textContent = count && count === checkboxes().length ? "None" : "All";
  for (const button of screen.querySelectorAll("[data-action]")) button.disabled = !count;
};

on("change", "[data-selection]", showCount);
on("click", "[data-all]", () => {
  const checked = !checkboxes().every((box) => box.checked);
  for (const box of checkboxes()) box.checked = checked;
  showCount();
});
if (screen) showCount();
