// `data-copy` holds an address to copy.
leaf.copy = async (text) => {
  try {
    await navigator.clipboard.writeText(text);
    leaf.toast("Copied");
  } catch {
    // Plain http has no clipboard API.
    const shown = leaf.toast(text, "Close", () => {}).firstChild;
    getSelection().selectAllChildren(shown);
    if (document.execCommand("copy")) leaf.toast("Copied");
    else shown.before("Copy this: ");
  }
};
leaf.on("click", "[data-copy]", (button) => leaf.copy(new URL(button.dataset.copy, location).href));
