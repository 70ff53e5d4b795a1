"""Finds the files that Markdown points at, in links, wiki links, index lines and index tables."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from pocketleaf.content.note import without_code_blocks
from pocketleaf.content.written_links import WrittenLink, find_links
from pocketleaf.model import Link

MAX_LINKS = 20_000
_MAX_NUMBERED = 2000

_INDEX_LINE = re.compile(r"\s*[-*+] +\**\[")
_TABLE_RULE = re.compile(r"\|? *:?-+:? *\|[ :|-]*")
_KEYWORD_COLUMN = re.compile(r"keyword|trigger|when|topic|tags|use for|关键|触发", re.IGNORECASE)
# A cell that is nothing but a file's path, perhaps as code or as an import.
PATH_CELL = re.compile(r"[`*]*@?((?:[\w.-]+/)*[\w-][\w.-]*\.[A-Za-z]\w{0,7})[`*]*")


def links_in(text: str, *, with_tags: bool = False) -> tuple[Link, ...]:
    keywords: dict[tuple[str, bool], tuple[str, ...]] = {}
    for _, link in islice(_numbered(text, with_tags), MAX_LINKS):
        keywords[link.target, link.wiki] = keywords.get((link.target, link.wiki), ()) + link.keywords
    return tuple(
        Link(target, wiki, tuple(dict.fromkeys(words))) for (target, wiki), words in keywords.items()
    )


def numbered_links(text: str) -> list[tuple[int, Link]]:
    """Return each link with the number of its line."""
    return list(islice(_numbered(text, with_tags=False), _MAX_NUMBERED))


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


def _numbered(text: str, with_tags: bool) -> Iterator[tuple[int, Link]]:
    written = deque(find_links(text, with_tags=with_tags))
    if not written and "|" not in text:
        return
    lines = without_code_blocks(text).split("\n")
    rows, start = dict(index_rows(lines)), 0
    for index, line in enumerate(lines):
        keywords: tuple[str, ...] = ()
        if index in rows:
            cells, column = rows[index]
            words = (word.strip(" `\"'*") for word in re.split(r"[,;、，]", cells[column]))
            keywords = tuple(filter(None, words))
            for path in filter(None, map(PATH_CELL.fullmatch, cells[:column] + cells[column + 1 :])):
                yield index + 1, Link(path[1], keywords=keywords)
        while written and written[0].start <= start + len(line):
            link = written.popleft()
            yield index + 1, Link(link.target, link.by_name, keywords or _gist(link, line, start))
        start += len(line) + 1


def _gist(link: WrittenLink, line: str, start: int) -> tuple[str, ...]:
    """Return the title and the gist of `- [Title](file.md) — gist`, which say what the file is about."""
    opening = _INDEX_LINE.match(line)
    if link.by_name or not opening or link.outer[0] - start != opening.end() - 1:
        return ()
    return tuple(filter(None, (link.label, line[link.outer[1] - start :].strip(" *-–—:"))))
