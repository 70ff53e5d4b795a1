// A `data-copy` button copies the address that it holds; a `data-copy-lines` button, the text before it.
import { on } from "./page.js";
import { toast } from "./toast.js";

// Returns whether the text was copied. Plain http has no clipboard API, so there the element from
// `showText` is selected and copied the old way.
export const writeClipboard = async (text, showText) => {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    getSelection().selectAllChildren(showText());
    return document.execCommand("copy");
  }
};

export const copyText = async (text) => {
  if (await writeClipboard(text, () => toast(text, "Close").firstChild)) toast("Copied");
  else document.querySelector("#toast span").before("Copy this: ");
};

on("click", "[data-copy]", (button) => copyText(new URL(button.dataset.copy, location).href));
on("click", "[data-copy-lines]", (button) => copyText(button.previousElementSibling.textContent));
