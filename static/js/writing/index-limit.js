// Claude Code loads only the start of MEMORY.md, so the editor says when the text goes past that.
const notice = document.querySelector("[data-index-limit]");
const { text } = notice.closest("form").elements;
const [maxLines, maxBytes] = notice.dataset.indexLimit.split(" ").map(Number);
const encoder = new TextEncoder();

// The agent is given neither the header nor a comment on lines of its own. Code blocks are matched to pass them by.
const UNCOUNTED = /^```[\s\S]*?^```|^ {0,3}<!--(?:(?!-->)[\s\S])*-->[ \t]*(?:\n+|$)/gm;
const HEADER = /^\s*---[ \t]*\n(?:[\s\S]*?\n)??---[ \t]*\n/;
const blanked = (part) => (part.startsWith("```") ? part : part.replace(/[^\n]*\n|[^\n]+/g, "\0\n"));

const showLimit = () => {
  const lines = text.value.replace(HEADER, blanked).replace(UNCOUNTED, blanked).split("\n");
  const hasWords = (line) => line !== "\0" && line.trim();
  const [first, last] = [lines.findIndex(hasWords), lines.findLastIndex(hasWords)];
  let [count, bytes] = [0, 0];
  const stop = lines.findIndex((line, index) => {
    if (index < first || index > last || line === "\0") return false;
    bytes += encoder.encode(line).length + 1;
    return ++count > maxLines || bytes > maxBytes;
  });
  notice.hidden = stop < 0;
  if (stop >= 0) notice.querySelector("span").textContent = stop + 1;
};

text.addEventListener("input", showLimit);
showLimit();
