// Mermaid diagrams. Each is shown as an image, in which nothing can run or load, with its source folded below.
{
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const element = (tag, settings, ...children) => {
    const made = Object.assign(document.createElement(tag), settings);
    made.append(...children);
    return made;
  };

  const drawn = async (block) => {
    await leaf.load("vendor/mermaid/mermaid.min.js");
    mermaid.initialize({ startOnLoad: false, securityLevel: "strict", theme: dark.matches ? "dark" : "default" });
    const { svg, width, height } = await mermaid.render("diagram", block.querySelector("code").textContent);
    const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    const image = element("img", { src, alt: "Diagram", width: Math.ceil(width), height: Math.ceil(height) });
    // Shrunk no further than stays readable; beyond that it scrolls.
    image.style.minWidth = `${width * 0.7}px`;
    image.style.display = "block";
    image.style.margin = "auto";
    await image.decode();
    return image;
  };

  const show = async (block) => {
    try {
      const image = await drawn(block);
      if (block.figure) return block.figure.replaceChildren(image);
      block.figure = element("div", { className: "scroller", tabIndex: 0 }, image);
      const source = element("details", { className: "fields" }, element("summary", {}, "Source of the diagram"));
      block.before(block.figure, source);
      source.append(block);
    } catch (error) {
      const cause = error.message?.split("\n")[0] ?? "Mermaid didn't load.";
      block.failure ??= element("p", { className: "notice" }, `This diagram can't be drawn: ${cause}`);
      block.before(block.failure);
    }
  };

  const blocks = () => [...document.querySelectorAll("[data-diagram]")];
  const showNew = () => {
    for (const block of blocks().filter((each) => !each.begun)) {
      block.begun = true;
      show(block);
    }
  };
  leaf.onContent(showNew);
  document.addEventListener("extended", showNew);
  dark.addEventListener("change", () => blocks().forEach(show));
}
