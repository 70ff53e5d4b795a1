// Claude Code loads only the start of MEMORY.md, so the editor says when the text goes past that.
const notice = document.querySelector("[data-index-limit]");
const { text } = notice.closest("form").elements;
const [maxLines, maxBytes] = notice.dataset.indexLimit.split(" ").map(Number);
const encoder = new TextEncoder();

const showLimit = () => {
  const lines = text.value.trimEnd().split("\n");
  let bytes = 0;
  const stop = lines.findIndex((line, index) => {
    bytes += encoder.encode(line).length + 1;
    return index >= maxLines || bytes > maxBytes;
  });
  notice.hidden = stop < 0;
  if (stop >= 0) notice.querySelector("span").textContent = stop + 1;
};

text.addEventListener("input", showLimit);
showLimit();
