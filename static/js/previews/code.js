// Copy buttons, and links to lines.
{
  const copy = async (button) => {
    const code = button.parentElement.querySelector("code");
    let said = "Copied";
    try {
      await navigator.clipboard.writeText(code.textContent);
    } catch {
      // Plain http has no clipboard API.
      getSelection().selectAllChildren(code);
      if (!document.execCommand("copy")) said = "Selected: copy it now";
    }
    button.dataset.said = said;
    setTimeout(() => delete button.dataset.said, 2000);
  };

  const choose = (line) => {
    document.querySelector(".line.chosen")?.classList.remove("chosen");
    line.classList.add("chosen");
    history.replaceState(history.state, "", `${line.parentElement.dataset.url}#${line.id}`);
  };

  document.addEventListener("click", ({ target, offsetX }) => {
    if (target.matches(".copy-code")) copy(target);
    else if (target.matches(".line[id]") && offsetX < parseFloat(getComputedStyle(target).paddingLeft)) choose(target);
  });
}
