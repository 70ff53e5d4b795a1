// Photos and PDF pages: zoom, sharper pictures when zoomed, and swipes and arrow keys between photos.
{
  const SWIPE_PIXELS = 60;
  const viewer = () => document.querySelector(".viewer");

  // The browser picks from `srcset` by `sizes`, and knows nothing of a zoom.
  const sharpen = () => {
    for (const image of viewer()?.querySelectorAll("img[srcset]") ?? []) {
      const width = Math.ceil(image.clientWidth * visualViewport.scale);
      if (width > viewer().clientWidth) image.sizes = `${width}px`;
    }
  };

  const scrollerOf = (element) =>
    element.scrollHeight > element.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(element).overflowY)
      ? element
      : element.parentElement ? scrollerOf(element.parentElement) : document.scrollingElement;

  // What is under the point stays under it.
  const zoom = (x, y) => {
    const box = viewer();
    const images = [...box.querySelectorAll("img")];
    const image = images.find((each) => each.getBoundingClientRect().bottom > y) ?? images.at(-1);
    const before = image.getBoundingClientRect();
    document.querySelector("[data-zoom]").ariaPressed = box.classList.toggle("zoomed");
    const after = image.getBoundingClientRect();
    box.scrollBy(after.left + ((x - before.left) * after.width) / before.width - x, 0);
    scrollerOf(box).scrollBy(0, after.top + ((y - before.top) * after.height) / before.height - y);
    sharpen();
  };

  document.addEventListener("click", ({ target, clientX, clientY }) => {
    if (target.matches(".photo img")) zoom(clientX, clientY);
    else if (target.closest("[data-zoom]")) {
      const { left, top, width, height } = viewer().getBoundingClientRect();
      if (viewer().matches(".photo")) zoom(left + width / 2, top + height / 2);
      else zoom(left + width / 8, innerHeight / 3);
    }
  });
  document.addEventListener("dblclick", ({ target, clientX, clientY }) => {
    if (target.matches(".sheets img")) zoom(clientX, clientY);
  });
  document.addEventListener("extended", sharpen);
  visualViewport.addEventListener("resize", sharpen);

  const step = (relation) => document.querySelector(`a[rel="${relation}"]`)?.click();
  document.addEventListener("keydown", ({ key, altKey, metaKey, target }) => {
    const relation = { ArrowLeft: "prev", ArrowRight: "next" }[key];
    if (relation && !altKey && !metaKey && !target.matches("input") && viewer()?.matches(".photo:not(.zoomed)")) step(relation);
  });

  let start;
  document.addEventListener("touchstart", ({ target, touches }) => {
    const free = target.closest(".photo:not(.zoomed)") && touches.length === 1 && visualViewport.scale < 1.05;
    start = free ? { x: touches[0].clientX, y: touches[0].clientY } : null;
  }, { passive: true });
  document.addEventListener("touchend", ({ changedTouches: [end] }) => {
    if (!start) return;
    const across = end.clientX - start.x;
    if (Math.abs(across) > Math.max(SWIPE_PIXELS, 2 * Math.abs(end.clientY - start.y))) step(across < 0 ? "next" : "prev");
  });

  // Back and reload return to the page that was being read, not to the first that was loaded.
  let settling;
  document.addEventListener("scroll", () => {
    clearTimeout(settling);
    settling = setTimeout(() => {
      const field = document.querySelector('.pdf-bar [name="page"]');
      const sheet = [...document.querySelectorAll("[data-page]")].find((each) => each.getBoundingClientRect().bottom > innerHeight / 3);
      if (!field || !sheet || field === document.activeElement) return;
      field.value = sheet.dataset.page;
      for (const link of document.querySelectorAll(".pdf-bar a")) link.href = atPage(link.href, field.value);
      if (sheet.parentElement.children.length > 6) {
        history.scrollRestoration = "manual";
        history.replaceState(history.state, "", atPage(location.href, field.value));
        leaf.bookmark(`page ${field.value}`);
      }
    }, 200);
  }, { capture: true, passive: true });

  const atPage = (address, page) => {
    const url = new URL(address);
    url.searchParams.delete("before");
    url.searchParams.set("page", page);
    return url.href;
  };
}
