"""The fields of records and Markdown headers get common names here, and become an entry's facts."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from pocketleaf.content.cues import MAX_CUE_LENGTH, MAX_CUES
from pocketleaf.content.dates import parse_moment
from pocketleaf.content.text import clean, one_line
from pocketleaf.facts import NAMED_FACTS, Facts, SuccessCount

MAX_DEPTH = 8
MAX_FIELDS = 100
METADATA_FIELDS = ("metadata", "meta")

# The fields that have a label, in the order in which they are shown.
_LABELLED = """project agent type status topic namespace origin session branch folder lesson_type importance
    confidence success_rate sample_size pattern entry_reasoning exit_reasoning context outcome expires
    applies_to supersedes superseded_by messages"""
LABELS = {name: name.replace("_", " ").capitalize() for name in _LABELLED.split()}
# These are always one line of text, so lists can group by them.
_TEXT_FIELDS = frozenset(
    {"project", "agent", "type", "status", "topic", "namespace", "origin", "session", "branch", "lesson_type"}
)
_OTHER_NAMES = {
    "project": ("project_name", "project_id"),
    "agent": ("agent_name", "agent_id"),
    "type": ("memory_type", "entity_type", "category", "kind"),
    "topic": ("subject",),
    "namespace": ("collection", "scope"),
    "origin": ("source", "provenance"),
    "session": ("session_id", "origin_session_id", "conversation_id", "run_id"),
    "branch": ("git_branch",),
    "importance": ("priority", "importance_score", "salience"),
    "confidence": ("confidence_score",),
    "success_rate": ("win_rate",),
    "sample_size": ("samples",),
    "pattern": ("trigger_pattern",),
    "entry_reasoning": ("entry_reason",),
    "exit_reasoning": ("exit_reason",),
    "context": ("context_snapshot", "market_context", "snapshot"),
    "outcome": ("outcome_tags",),
    "expires": ("expires_at", "expiration_date", "valid_until"),
    "applies_to": ("globs", "paths", "apply_to"),
}
_NAMES = {other: name for name, others in _OTHER_NAMES.items() for other in others}
_VECTORS = frozenset({"embedding", "embeddings", "vector"})
_TRIGGERS = ("triggers", "trigger", "trigger_keywords")
_ITEM_IN_LIST = re.compile(r""""([^"]*)"|'([^']*)'|((?:\{[^{}]*\}|[^\s,])(?:\{[^{}]*\}|[^,])*+)""")
_GLOB_IN_LIST = re.compile(r"""(?:\{[^{}]*\}|[^\s,"'])(?:\{[^{}]*\}|[^,"'])*+""")
_NO_CUE = re.compile(r"[\d\s:.TZ/+-]*")
_IMPORTANCE_WORDS = {"low": 0.2, "medium": 0.5, "normal": 0.5, "high": 0.8, "critical": 1.0}


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", name).lower().lstrip("_")


def common_name(name: str) -> str:
    return _NAMES.get(name, name)


def flatten(record: Mapping[str, Any]) -> dict[str, Any]:
    """Return a record's fields under snake-case names, with those in its `metadata` beside them."""
    fields = {snake_case(name): value for name, value in record.items() if value not in (None, "")}
    for holder in METADATA_FIELDS:
        if isinstance(fields.get(holder), dict):
            fields = {snake_case(name): value for name, value in fields.pop(holder).items()} | fields
    return fields


def with_common_names(fields: Mapping[str, Any], *without: str) -> dict[str, Any]:
    """Rename flattened fields. Where two mean the same, the second keeps its own name."""
    facts: dict[str, Any] = {}
    for name, value in fields.items():
        if name in without or name in _VECTORS or value in (None, "", [], {}) or len(facts) >= MAX_FIELDS:
            continue
        common = common_name(name)
        name = name if common in fields or common in facts else common
        value = prune(value)
        facts[name] = one_line(as_text(value)) if name in _TEXT_FIELDS else value
    return facts


def with_fields(facts: Facts, fields: Mapping[str, Any]) -> Facts:
    """Return the facts with all that comes from fields taken from these, which have their common names."""
    named = {name: value for name, value in fields.items() if value and type(value) is NAMED_FACTS.get(name)}
    triggers = re.split("[,;]", ",".join(as_text(fields.get(name)) for name in _TRIGGERS))
    when, before = cues_in(fields)
    typed: dict[str, Any] = {name: named.get(name, empty()) for name, empty in NAMED_FACTS.items()}
    return replace(
        facts,
        **typed,
        other={name: value for name, value in fields.items() if name not in named},
        importance=_importance(fields.get("importance")),
        expires=_expiry(fields.get("expires")),
        modified=parse_moment(fields.get("modified")),
        success_count=_success_count(fields),
        triggers=tuple(filter(None, map(str.strip, triggers))),
        when=when,
        before=before,
        always=str(fields.get("always")).lower() in ("true", "yes"),
        supersedes=_references(fields.get("supersedes")),
        superseded_by=_references(fields.get("superseded_by")),
        user_id=as_text(fields.get("user_id")),
        has_reasoning="entry_reasoning" in fields,
    )


def cues_in(fields: Mapping[str, Any]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the cues `when` and `before`. The globs of a rule for Cursor or Claude Code are `before` too."""
    globs = (glob for each in cue_list(fields.get("applies_to")) for glob in _GLOB_IN_LIST.findall(each))
    when, before = (
        # A record's `when` or `before` may be a date.
        tuple(dict.fromkeys(one_line(cue, MAX_CUE_LENGTH) for cue in cues if not _NO_CUE.fullmatch(cue)))[
            :MAX_CUES
        ]
        for cues in (cue_list(fields.get("when")), [*cue_list(fields.get("before")), *globs])
    )
    return when, before


def cue_list(value: Any) -> list[str]:
    """Return a list's texts. A header that is not valid YAML, or a model, gives a list as one text."""
    if isinstance(value, str):
        is_list = value.startswith("[") and value.endswith("]")
        value = _items_of(value) if is_list else value.splitlines()
    return [each.strip() for each in value if isinstance(each, str)] if isinstance(value, list) else []


def _items_of(written: str) -> Any:
    try:
        return clean(json.loads(written))
    except (ValueError, RecursionError):
        return ["".join(item) for item in _ITEM_IN_LIST.findall(written[1:-1])]


def _expiry(value: Any) -> datetime | None:
    """Return when a record expires. One that names only a day holds throughout that day, as in mem0."""
    moment = parse_moment(value)
    is_day = moment and isinstance(value, str) and ":" not in value and moment.tzinfo is None
    return moment.replace(hour=23, minute=59, second=59) if moment and is_day else moment


def _importance(value: Any) -> float | None:
    """Return it on a scale from 0 to 1. Other programs count up to 10 or 100, or use words."""
    given = str(value).strip().lower()
    try:
        number = float(given)
    except ValueError:
        return _IMPORTANCE_WORDS.get(given)
    return next((number / scale for scale in (1, 10, 100) if 0 <= number <= scale), None)


def _success_count(fields: Mapping[str, Any]) -> SuccessCount | None:
    try:
        rate, total = float(fields["success_rate"]), int(fields["sample_size"])
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    if not (0 <= rate <= 100 and 0 < total < 10**9):
        return None
    return SuccessCount(round(total * (rate if rate <= 1 else rate / 100)), total)


def _references(value: Any) -> tuple[int | str, ...]:
    listed = value if isinstance(value, list) else [value] if value else []
    return tuple(each if isinstance(each, int) else str(each) for each in listed)


def prune(value: Any, depth: int = MAX_DEPTH) -> Any:
    """Return the JSON value cut to a bounded depth and width."""
    if isinstance(value, dict | list) and not depth:
        return "…"
    if isinstance(value, dict):
        return {str(name): prune(item, depth - 1) for name, item in list(value.items())[:MAX_FIELDS]}
    if isinstance(value, list):
        return [prune(item, depth - 1) for item in value[:MAX_FIELDS]]
    if isinstance(value, bytes) or (isinstance(value, float) and not math.isfinite(value)):
        return None
    return value


def as_text(value: Any) -> str:
    """Return a pruned value in words, without the punctuation of JSON."""
    if isinstance(value, dict):
        return ", ".join(f"{name}: {as_text(item)}" for name, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value)
