"""An entry's facts as its page and its card show them."""

from dataclasses import dataclass, field
from typing import Any

from pocketleaf.content.dates import parse_moment
from pocketleaf.facts import IndexSize
from pocketleaf.formats.fields import LABELS, as_text
from pocketleaf.formats.memory.claude_code import MAX_INDEX_BYTES, MAX_INDEX_LINES
from pocketleaf.model import Entry, Kind

_PASSAGES = ("pattern", "entry_reasoning", "exit_reasoning", "context")
_SHARES = ("importance", "confidence", "success_rate")
_SHOWN_ABOVE = ("project", "type", "status", "lesson_type", "outcome", "remembered_by")
_TONES = {
    **dict.fromkeys(("accepted", "approved", "active", "validated", "proven", "complete", "success"), "ok"),
    **dict.fromkeys(
        ("superseded", "partly superseded", "deprecated", "rejected", "retired", "failure"), "warn"
    ),
}
_MAX_BADGES = 8


@dataclass(frozen=True)
class Fact:
    name: str
    label: str
    text: str
    # From 0 to 1, for a bar.
    share: float | None = None
    # Of a value that has fields of its own.
    rows: list[tuple[str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class ShownFacts:
    # Those that read as prose, each under a heading; and the rest, known ones first.
    passages: list[Fact]
    details: list[Fact]


def facts_of(entry: Entry) -> ShownFacts:
    skipped = (*_SHOWN_ABOVE, *(("supersedes", "superseded_by") if entry.kind is Kind.DECISION else ()))
    named = entry.facts.by_name
    facts = [
        _fact(name, named[name])
        for name in dict.fromkeys([*LABELS, *named])
        if name not in skipped and named.get(name) not in (None, "", entry.text)
    ]
    return ShownFacts(
        [fact for fact in facts if fact.name in _PASSAGES],
        [fact for fact in facts if fact.name not in _PASSAGES],
    )


def badges(entry: Entry) -> list[tuple[str, str]]:
    """Short words about its state, each with the class of its colour."""
    facts, other = entry.facts, entry.facts.other
    outcome = other.get("outcome", [])
    outcomes = outcome if isinstance(outcome, list) else as_text(outcome).split(",")
    words = [as_text(value).strip() for value in (facts.status, facts.lesson_type, *outcomes)]
    found = [(_label(word), _TONES.get(word.lower(), "")) for word in words if word]
    if "success_rate" in other:
        sample = f" of {as_text(other['sample_size'])}" if "sample_size" in other else ""
        found.append((f"Works in {_fact('success_rate', other['success_rate']).text}{sample}", ""))
    if facts.starred:
        found.append(("Starred", "ok"))
    if facts.secrets:
        found.append(("Holds a secret", "warn"))
    return found[:_MAX_BADGES]


def fullness(size: IndexSize) -> tuple[float, str]:
    """Of an index, by whichever of its two limits is nearer."""
    return max(
        (size.lines / MAX_INDEX_LINES, f"{size.lines:,} of {MAX_INDEX_LINES} lines"),
        (size.bytes / MAX_INDEX_BYTES, f"{size.bytes / 1000:,.1f} of {MAX_INDEX_BYTES // 1000} KB"),
    )


def _fact(name: str, value: Any) -> Fact:
    label = LABELS.get(name) or _label(name)
    if isinstance(value, dict):
        return Fact(name, label, "", rows=[(_label(inner), as_text(item)) for inner, item in value.items()])
    if name in _SHARES and (number := _number(value)) is not None:
        # An importance of 1 or 7 is a step on some scale; 0.7 is a share.
        if 0 <= number < 1 or (number == 1 and (name != "importance" or isinstance(value, float))):
            return Fact(name, label, f"{number:.0%}", number)
        if name != "importance" and 1 < number <= 100 and (name == "success_rate" or number > 10):
            return Fact(name, label, f"{number:g}%", number / 100)
    if (name in ("expires", "modified") or name.endswith("_at")) and (time := parse_moment(value)):
        return Fact(name, label, f"{time.day} {time:%B %Y}")
    return Fact(name, label, as_text(value))


def _number(value: Any) -> float | None:
    try:
        return float(as_text(value))
    except ValueError:
        return None


def _label(name: str) -> str:
    return name[:1].upper() + name[1:].replace("_", " ")
