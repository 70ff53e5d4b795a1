"""Finds the files that Markdown points at, in links, wiki links, index lines and index tables."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from pocketleaf.content.note import without_code_blocks
from pocketleaf.model import Link

MAX_LINKS = 2000

_LINK = re.compile(
    r"""`mem:(?P<memory>[^`\n]+)` | `[^`\n]*`
    | \[\[(?P<wiki>[^\[\]|\#\n\\]+)[^\[\]\n]*\]\]
    | \[(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]*\]){0,300}+)\]
      \(\ *(?:<(?P<bracketed>[^<>\n]+)>|(?P<target>(?:[^()"\n]|\([^()\n]*\)){1,500}+))(?:\ *"[^"\n]*")?\)
    | ^\[[^\[\]^\n]+\]:\ +(?P<defined>\S+\.\w+)$""",
    re.VERBOSE,
)
_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]*:|//|#")
_INDEX_LINE = re.compile(r"\s*[-*+] +\**\[")
_TABLE_RULE = re.compile(r"\|? *:?-+:? *\|[ :|-]*")
_KEYWORD_COLUMN = re.compile(r"keyword|trigger|when|topic|tags|use for|关键|触发", re.IGNORECASE)
# A cell that is nothing but a file's path, perhaps as code or as an import.
PATH_CELL = re.compile(r"[`*]*@?((?:[\w.-]+/)*[\w-][\w.-]*\.[A-Za-z]\w{0,7})[`*]*")


def links_in(text: str) -> tuple[Link, ...]:
    keywords: dict[tuple[str, bool], tuple[str, ...]] = {}
    for _, link in numbered_links(text):
        keywords[link.target, link.wiki] = keywords.get((link.target, link.wiki), ()) + link.keywords
    return tuple(
        Link(target, wiki, tuple(dict.fromkeys(words))) for (target, wiki), words in keywords.items()
    )


def numbered_links(text: str) -> list[tuple[int, Link]]:
    """Return each link with the number of its line."""
    lines = without_code_blocks(text).split("\n")
    rows = dict(index_rows(lines))
    found: list[tuple[int, Link]] = []
    for index, line in enumerate(lines):
        if index in rows:
            found += [(index + 1, link) for link in _row_links(*rows[index])]
        elif "[" in line or "`mem:" in line:
            found += [(index + 1, link) for link in _line_links(line)]
        if len(found) >= MAX_LINKS:
            break
    return found[:MAX_LINKS]


def index_rows(lines: list[str]) -> Iterator[tuple[int, tuple[list[str], int]]]:
    """Yield each row of a table with keywords: its line's index, its cells, and the keywords' column."""
    column = None
    for index, line in enumerate(lines):
        if "|" not in line:
            column = None
        elif index and _TABLE_RULE.fullmatch(line.strip()):
            headers = enumerate(_cells(lines[index - 1]))
            named = [number for number, header in headers if _KEYWORD_COLUMN.search(header)]
            column = named[-1] if named else None
        elif column is not None and column < len(cells := _cells(line)):
            yield index, (cells, column)


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip().strip("|"))]


def _row_links(cells: list[str], column: int) -> Iterator[Link]:
    keywords = tuple(filter(None, (word.strip(" `\"'*") for word in re.split(r"[,;、，]", cells[column]))))
    for cell in cells[:column] + cells[column + 1 :]:
        if path := PATH_CELL.fullmatch(cell):
            yield Link(path[1], keywords=keywords)
        yield from (Link(link.target, link.wiki, keywords) for link in _line_links(cell))


def _line_links(line: str) -> Iterator[Link]:
    start = _INDEX_LINE.match(line)
    for match in _LINK.finditer(line):
        if name := match["wiki"] or match["memory"]:
            yield Link(name.strip(), wiki=True)
            continue
        address = (match["target"] or match["bracketed"] or match["defined"] or "").strip()
        if not address or _ELSEWHERE.match(address):
            continue
        # In `- [Title](file.md) — gist`, title and gist say what the file is about.
        leads = start and match.start() == start.end() - 1
        words = (match["label"], line[match.end() :].strip(" *-–—:")) if leads else ()
        yield Link(unquote(re.split("[#?]", address)[0]), keywords=tuple(filter(None, words)))
