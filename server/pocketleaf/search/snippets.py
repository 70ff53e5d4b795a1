"""A snippet is a passage of an entry as one line of plain text, with the matches marked."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence

from pocketleaf.content.secrets import masked_passage
from pocketleaf.content.text import SNIPPET_LENGTH
from pocketleaf.model import Entry, Kind
from pocketleaf.search.results import Snippet, Span

# A phone shows two or three lines, so the first match has to come early.
_LEAD = 40
_CONTEXT = 100
_REACH = 300
_FIRST_MATCHES = 8

_LINE_MARKS = re.compile(
    r"\n[ \t]*(?:(?:```|~~~).*|[-=*_|:+~^ ]{3,}$|(?:(?:#{1,6}|>+|[-*+]|\[[ xX]\]|\[![\w-]+\]) +)+)",
    re.MULTILINE,
)
_HEADING = re.compile(r"^#{1,6} .*$", re.MULTILINE)
# Where a heading, an item or a paragraph ends without punctuation, and would run into the next.
_BLOCK_END = re.compile(r"\n(?<=[\w)\]`]\n)(?<!```\n)(?=\s*\n\s*\S|---\n\s*\S|[ \t]*(?:[-*+]|#{1,6}|\d+\.) )")
_LINK = re.compile(r"!?\[(?:\[(?:[^\[\]|\n]*\|)?([^\[\]\n]*)\]\]|([^\[\]\n]*)\]\([^()\s]*(?:\)|$))")
_TAG = re.compile(
    r"<!--|-->|</?(?:a|b|br|code|details|div|em|h\d|i|img|li|p|span|strong|su\w+|t[dhr]|ul)\b[^<>]*>"
)
_EMPHASIS = re.compile(r"(\*{1,3}|~~)(?=[^\s*])(.+?)(?<=\S)\1|\b_([^\W_][^_\n]*)_\b")
_SENTENCE_START = re.compile(r"[.!?:] |[。！？]")


def make_snippet(entry: Entry, offset: int | None, find: Callable[[str], Sequence[Span]]) -> Snippet:
    """Make the snippet at `offset`, which is shortly before the best passage, or None without a match."""
    text = entry.full_text
    if offset is None or offset >= len(text):
        return Snippet(entry.snippet, find(entry.snippet))
    start = max(0, offset - _CONTEXT)
    line_start = text.rfind("\n", start, offset) + 1
    start = line_start or start
    raw = masked_passage(text, start, offset + _REACH).removeprefix(f"# {entry.title}\n")
    line = " ".join((raw if entry.kind is Kind.FILE else _strip_markup(raw)).split())
    spans = find(line)
    if not spans and find(raw):  # The match is in the markup, such as a link's address.
        line = " ".join(raw.split())
        spans = find(line)
    return _crop(line, spans, starts_line=bool(line_start) or not start, more=offset + _REACH < len(text))


def _strip_markup(text: str) -> str:
    text = _LINE_MARKS.sub(
        "\n", "\n" + _BLOCK_END.sub(" ·\n", _HEADING.sub("\\g<0>\n", text) if "# " in text else text)
    )
    if "[" in text:
        text = _LINK.sub(r"\1\2", text)
    if "<" in text:
        text = _TAG.sub(" ", text)
    if "*" in text or "_" in text or "~~" in text:
        text = _EMPHASIS.sub(r"\2\3", text)
    return text.replace("`", "").replace("| ", " ").replace(" |", " ")


def _crop(line: str, spans: Sequence[Span], *, starts_line: bool, more: bool) -> Snippet:
    first = _densest(line, spans)
    start, clean = 0, starts_line
    if first > _LEAD or not starts_line:
        earliest = max(0, first - _LEAD)
        sentence = _SENTENCE_START.search(line, earliest, first)
        start = sentence.end() if sentence else line.find(" ", earliest, first) + 1 or earliest
        clean = bool(sentence)
    end = start + SNIPPET_LENGTH
    if end < len(line) and (space := line.rfind(" ", end - _LEAD, end)) > 0:
        end = space
    opening = "" if clean else "… "
    shift = len(opening) - start
    return Snippet(
        opening + line[start:end] + (" …" if more or end < len(line) else ""),
        [(left + shift, min(right, end) + shift) for left, right in spans if start <= left < end],
    )


def _densest(line: str, spans: Sequence[Span]) -> int:
    """Return the start of the first match that has the most different matches close behind it."""
    starts, words = [start for start, _ in spans], [line[start:end].lower() for start, end in spans]
    best, most = 0, 0
    for index, start in enumerate(starts[:_FIRST_MATCHES]):
        if (count := len(set(words[index : bisect_left(starts, start + SNIPPET_LENGTH - 2 * _LEAD)]))) > most:
            best, most = start, count
    return best
