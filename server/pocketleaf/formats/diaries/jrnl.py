"""Reads jrnl's plain text, in which `[2026-03-01 09:05] Title` starts an entry."""

import re
from itertools import pairwise

from pocketleaf.content.dates import parse_date
from pocketleaf.content.file import File
from pocketleaf.content.text import one_line
from pocketleaf.facts import Facts
from pocketleaf.formats.diaries.daily_note import DIARY_NAME, long_date
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading.locators import Keys, Lines
from pocketleaf.formats.reading.markdown import title_and_rest
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Kind

_START = re.compile(r"^\[([^\[\]\n]{6,40})\] ?", re.MULTILINE)
_TAG = re.compile(r"(?<!\S)[@#]([^\W\d][\w/-]*)")
_LOG_LEVEL = re.compile(r"\] +\W?(?:\w+\.)?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR)\b")


def recognises(file: File) -> bool:
    if file.location.suffix not in (".txt", ".jrnl"):
        return False
    text = (file.text or "").lstrip()[:8000]
    starts = [match for match in _START.finditer(text) if parse_date(match[1])]
    if not starts or starts[0].start() or _LOG_LEVEL.search(text):
        return False
    if any(DIARY_NAME.search(name) or "jrnl" in name for name in file.full_parts[-4:]):
        return True
    # A program's log has such stamps too, but no empty line before each.
    spaced = all(text[: match.start()].endswith("\n\n") for match in starts[1:])
    return spaced and (len(starts) > 1 or file.location.stem.isdecimal())


def read(file: File) -> ReadResult:
    text = file.whole_text()
    starts = [(match, time) for match in _START.finditer(text) if (time := parse_date(match[1]))]
    bounds = pairwise([*(match.start() for match, _ in starts), len(text)])
    keys, lines = Keys(), Lines(text)
    for (match, time), (_, end) in zip(starts, bounds, strict=True):
        first, _, body = text[match.end() : end].partition("\n")
        starred = first.rstrip().endswith("*")
        first = first.rstrip(" *")
        title, more = title_and_rest(first)
        written = f"{first}\n{body}".strip()
        yield file.entry(
            key=keys.from_name(f"{time:%Y-%m-%dT%H%M%S}"),
            kind=Kind.DIARY,
            title=title or long_date(time),
            time=time,
            changed=min(time.timestamp(), file.node.modified),
            text=written,
            snippet=one_line(f"{more} {body}"),
            tags=tuple(dict.fromkeys(_TAG.findall(written))),
            facts=Facts(position=lines.position(match.start(), end), starred=starred),
        )


FORMAT = Format("jrnl", recognises, read, TEXT_REWRITER, version=2)
