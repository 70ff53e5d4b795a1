// Thumbnails on screen come first: one that is off screen and not yet loaded gives up its place in the queue.
{
  const watcher = new IntersectionObserver((changes) => {
    for (const { target: image, isIntersecting } of changes) {
      if (image.dataset.waiting && isIntersecting) {
        image.src = image.dataset.waiting;
        delete image.dataset.waiting;
      } else if (image.naturalWidth) {
        watcher.unobserve(image);
      } else if (!isIntersecting && image.src) {
        image.dataset.waiting = image.src;
        image.removeAttribute("src");
      }
    }
  }, { rootMargin: "300px 0px" });

  leaf.onContent(() => {
    for (const image of document.querySelectorAll(".thumb")) if (!image.naturalWidth) watcher.observe(image);
  });
}
