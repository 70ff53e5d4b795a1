"""Reads jrnl's plain text, in which `[2026-03-01 09:05] Title` starts an entry."""

import re

from pocketleaf.content.dates import DayOrder, day_order, parse_date, why_undated
from pocketleaf.content.file import File
from pocketleaf.content.text import one_line
from pocketleaf.facts import Facts
from pocketleaf.formats import plain
from pocketleaf.formats.diaries.daily_note import DIARY_NAME, long_date
from pocketleaf.formats.format import Format, Notice, ReadResult
from pocketleaf.formats.reading.locators import Keys, Lines
from pocketleaf.formats.reading.markdown import title_and_rest
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Kind

_STAMP = re.compile(r"(?:\w{3} )?\d{1,4}[-./]\d\d?[-./]\d{2,4} \d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?")
_START = re.compile(r"^\[([^\[\]\n]{6,40})\] ?", re.MULTILINE)
# Before version 2, jrnl wrote no brackets.
_BARE_START = re.compile(rf"^({_STAMP.pattern})(?: |$)", re.MULTILINE)
_TAG = re.compile(r"(?<!\S)[@#]([^\W\d][\w/-]*)")
_LOG_LEVEL = re.compile(r" *\W?(?:\w+\.)?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR)\b")
# More than this above the first entry is no title, but a text of its own.
_MAX_TITLE = 300


def recognises(file: File) -> bool:
    if file.location.suffix not in (".txt", ".jrnl"):
        return False
    text = (file.text or "").lstrip()[:8000]
    starts = _starts(text)
    if not starts or starts[0].start() > _MAX_TITLE:
        return False
    if sum(bool(_LOG_LEVEL.match(text, match.end())) for match in starts) * 2 > len(starts):
        return False
    if any(DIARY_NAME.search(name) or "jrnl" in name.lower() for name in file.full_parts[-4:]):
        return True
    # A program's log has such stamps too, but no empty line before each.
    spaced = all(text[: match.start()].endswith("\n\n") for match in starts[1:])
    return spaced and (len(starts) > 1 or (file.location.stem.isdecimal() and not starts[0].start()))


def _starts(text: str) -> list[re.Match[str]]:
    """Return the stamps that start entries. Bare ones count only above the first that has brackets."""
    bracketed = [
        match
        for match in _START.finditer(text)
        # A mistyped day starts an entry too, or its words would join the one above.
        if _STAMP.fullmatch(match[1]) or parse_date(match[1], DayOrder.DAY_FIRST)
    ]
    bare = _BARE_START.finditer(text, 0, bracketed[0].start() if bracketed else len(text))
    return [*(match for match in bare if parse_date(match[1], DayOrder.DAY_FIRST)), *bracketed]


def read(file: File) -> ReadResult:
    text = file.whole_text()
    starts = _starts(text)
    order = day_order("\n".join(match[1] for match in starts), text)
    times = [parse_date(match[1], order) for match in starts]
    if unclear := [match[1] for match, time in zip(starts, times, strict=True) if not time]:
        effect = "its entry is" if len(unclear) == 1 else f"{len(unclear):,} such entries are"
        yield Notice(why_undated(unclear[0], order, f"{effect} not in the diary"))
    if not any(times):
        yield from plain.read(file)
        return
    if title := text[: starts[0].start()].strip():
        # Search finds it, but it is no entry of the journal.
        yield file.entry(key="title", kind=Kind.NOTE, text=title, snippet=one_line(title), part=True)
    ends = [*(match.start() for match in starts[1:]), len(text)]
    keys, lines = Keys(), Lines(text)
    for match, time, end in zip(starts, times, ends, strict=True):
        first, _, body = text[match.end() : end].partition("\n")
        starred = first.rstrip().endswith("*")
        first = first.rstrip(" *")
        title, more = title_and_rest(first)
        written = f"{first}\n{body}".strip()
        yield file.entry(
            key=keys.from_name(f"{time:%Y-%m-%dT%H%M%S}") if time else keys.from_content(match[1]),
            kind=Kind.DIARY if time else Kind.NOTE,
            title=title or (long_date(time) if time else match[1]),
            time=time,
            changed=min(time.timestamp(), file.node.modified) if time else None,
            text=written,
            snippet=one_line(f"{more} {body}"),
            tags=tuple(dict.fromkeys(_TAG.findall(written))),
            facts=Facts(position=lines.position(match.start(), end), starred=starred),
        )


FORMAT = Format("jrnl", recognises, read, TEXT_REWRITER, version=4)
