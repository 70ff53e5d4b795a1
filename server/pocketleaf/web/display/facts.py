"""This module formats an entry's facts for its page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from pocketleaf.content.dates import parse_moment
from pocketleaf.content.revisions.statements import Statement
from pocketleaf.content.text import reveal_invisible
from pocketleaf.facts import IndexSize
from pocketleaf.formats.fields import LABELS, as_text
from pocketleaf.formats.memory.claude_code import MAX_INDEX_BYTES, MAX_INDEX_LINES
from pocketleaf.model import Entry, Kind
from pocketleaf.rendering.unshown import unshown_statements

_DIGITS = re.compile(r"[\d.:TZ+-]+")
_PROSE_FACTS = ("pattern", "entry_reasoning", "exit_reasoning", "context")
_PROPORTIONS = ("importance", "confidence", "success_rate")
_SHOWN_ABOVE = ("project", "type", "status", "lesson_type", "outcome", "remembered_by")


@dataclass(frozen=True)
class Fact:
    name: str
    label: str
    text: str
    # From 0 to 1, for a bar.
    share: float | None = None
    # A value with fields of its own has a row for each.
    rows: list[tuple[str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class ShownFacts:
    # Prose stands under headings. The details are the other facts, known ones first.
    prose: list[Fact]
    details: list[Fact]


def facts_of(entry: Entry) -> ShownFacts:
    skipped = (*_SHOWN_ABOVE, *(("supersedes", "superseded_by") if entry.kind is Kind.DECISION else ()))
    named = entry.facts.by_name
    facts = [
        format_fact(name, named[name])
        for name in dict.fromkeys([*LABELS, *named])
        if name not in skipped and named.get(name) not in (None, "", entry.text)
    ]
    return ShownFacts(
        [fact for fact in facts if fact.name in _PROSE_FACTS],
        [fact for fact in facts if fact.name not in _PROSE_FACTS],
    )


def with_hidden_words(html: Markup, entry: Entry, fields: Sequence[Statement]) -> Markup:
    """Add to an entry's page the fields that it leaves out, and count out its invisible characters."""
    # Dates and shares are on the page, in another spelling.
    reworded = [each for each in fields if each.name in entry.facts.by_name and _DIGITS.fullmatch(each.value)]
    missing = unshown_statements((each for each in fields if each not in reworded), html)
    return Markup(reveal_invisible(html + missing))


def fullness(size: IndexSize) -> tuple[float, str]:
    """Return how full an index is, as a fraction and in words, by the nearer of its two limits."""
    return max(
        (size.lines / MAX_INDEX_LINES, f"{size.lines:,} of {MAX_INDEX_LINES} lines"),
        (size.bytes / MAX_INDEX_BYTES, f"{size.bytes / 1000:,.1f} of {MAX_INDEX_BYTES // 1000} KB"),
    )


def format_fact(name: str, value: Any) -> Fact:
    label = LABELS.get(name) or label_for(name)
    if isinstance(value, dict):
        return Fact(
            name, label, "", rows=[(label_for(inner), as_text(item)) for inner, item in value.items()]
        )
    if name in _PROPORTIONS and (number := _number(value)) is not None:
        # An importance of 1 or 7 is a step on some scale; 0.7 is a share.
        if 0 <= number < 1 or (number == 1 and (name != "importance" or isinstance(value, float))):
            return Fact(name, label, f"{number:.0%}", number)
        if name != "importance" and 1 < number <= 100 and (name == "success_rate" or number > 10):
            return Fact(name, label, f"{number:g}%", number / 100)
    if (name in ("expires", "modified") or name.endswith("_at")) and (time := parse_moment(value)):
        return Fact(name, label, f"{time.day} {time:%B %Y}")
    return Fact(name, label, as_text(value))


def label_for(name: str) -> str:
    return name[:1].upper() + name[1:].replace("_", " ")


def _number(value: Any) -> float | None:
    try:
        return float(as_text(value))
    except ValueError:
        return None
