// `data-needs` names files under static/lazy. They load only on pages that have such an element.
{
  const { nonce } = document.currentScript;
  const loaded = new Map();
  leaf.load = (path) => {
    const url = document.documentElement.dataset.static + path;
    const [tag, settings] = path.endsWith(".css")
      ? ["link", { rel: "stylesheet", href: url }]
      : ["script", { nonce, src: url, async: false }];
    const add = (onload, onerror) =>
      document.head.append(Object.assign(document.createElement(tag), settings, { onload, onerror }));
    if (!loaded.has(path)) loaded.set(path, new Promise(add));
    return loaded.get(path);
  };
  leaf.onContent(() => {
    for (const element of document.querySelectorAll("[data-needs]")) {
      for (const name of element.dataset.needs.split(" ")) leaf.load(`lazy/${name}`);
    }
  });
}
