// Text size and line wrap, remembered in this browser.
{
  const root = document.documentElement;
  const scale = () => Number(localStorage.textScale) || 1;
  const apply = () => {
    root.style.setProperty("--text-scale", scale());
    if (localStorage.wrap) root.dataset.wrap = localStorage.wrap;
  };
  const wrapped = () => {
    const code = document.querySelector(".code-block code");
    return code ? getComputedStyle(code).whiteSpace === "pre-wrap" : localStorage.wrap === "on";
  };

  document.addEventListener("click", ({ target }) => {
    const step = target.closest("[data-text-size]")?.dataset.textSize;
    if (step) localStorage.textScale = Math.min(1.8, Math.max(0.8, scale() + step / 10)).toFixed(1);
    else if (target.closest("[data-wrap-lines]")) localStorage.wrap = wrapped() ? "off" : "on";
    else return;
    apply();
  });
  try {
    apply();
  } catch {
    // Storage is switched off; the other scripts in this bundle still have to run.
  }
}
