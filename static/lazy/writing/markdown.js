// Help with Markdown: the toolbar, and lists that go on by themselves.
{
  const text = document.querySelector("[data-editor] textarea");
  const MARK = /^(\s*)(#{1,6} |[-*+] \[[ xX]\] |[-*+] |\d+[.)] )?/;
  const lineStart = () => text.value.slice(0, text.selectionStart).lastIndexOf("\n") + 1;

  // The one way to change a field that its Undo remembers.
  const put = (from, to, words) => {
    text.focus();
    text.setSelectionRange(from, to);
    if (words || from < to) document.execCommand(words ? "insertText" : "delete", false, words);
  };

  // The keyboard stays open.
  leaf.on("mousedown", ".tools button", (_, event) => event.preventDefault());

  leaf.on("click", "[data-begin]", ({ dataset: { begin } }) => {
    const [from, caret] = [lineStart(), text.selectionEnd];
    const [whole, indent, mark = ""] = text.value.slice(from).split("\n", 1)[0].match(MARK);
    const wanted = mark === begin ? "" : begin;
    put(from + indent.length, from + whole.length, wanted);
    const after = Math.max(caret - mark.length, from + indent.length) + wanted.length;
    text.setSelectionRange(after, after);
  });

  leaf.on("click", "[data-before]", ({ dataset: { before, afterText } }) => {
    const { selectionStart: from, selectionEnd: to } = text;
    put(from, to, before + text.value.slice(from, to) + afterText);
    text.setSelectionRange(from + before.length, to + before.length);
  });

  text.addEventListener("beforeinput", (event) => {
    if (event.inputType !== "insertLineBreak" || text.selectionStart !== text.selectionEnd) return;
    const [from, caret] = [lineStart(), text.selectionStart];
    const line = text.value.slice(from, caret);
    const [whole, indent, mark] = line.match(MARK);
    if (!mark || mark.startsWith("#")) return;
    event.preventDefault();
    const atEnd = (text.value[caret] ?? "\n") === "\n";
    if (line === whole && atEnd) return put(from, caret, "");
    put(caret, caret, `\n${indent}${mark.replace(/\[[xX]\]/, "[ ]").replace(/\d+/, (number) => Number(number) + 1)}`);
  });
}
