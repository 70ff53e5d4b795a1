"""One vocabulary for `Entry.facts`, whatever a format calls these things.

The names in `LABELS` are for people. Those in `TEXT_FACTS` are always text, so lists can group by them.
A record's other fields keep their own names. A name that starts with `_` is for the app:

    _loaded    bytes that the agent reads at the start of every session
    _reach     of an index that the agent reads only in part: `lines`, `bytes`, and `stop`, the first
               line that it does not read (None if it reads all)
    _index     the files that an index or an import names, as `[line, path]`
    _imports   the files that instructions pull in with `@path`
    _topic     true for a file that the agent only finds through its folder's index
    _secrets   what was masked, as `[line, what it is]`
    _number    a decision's number
    _photos    a diary entry's pictures, as paths beside its file, or within it if that is a zip
    _at        where an entry stands in a file of many: `lines` (first and last, from 1), `pointer`
               (JSON Pointer, within that line if there is one), or `table` and `row`
    _related   the keys of the entries in the same file that an entity is related to
    _span      the offsets between which a conversation's text lies
    _sittings  when a conversation went on, as `[first time, last time, offset]`
    _wrote     the Markdown files that a conversation changed, as `{"folder/name": offset}`
    _subagent  true for a conversation between two agents
"""

import math
import re
from collections.abc import Mapping
from typing import Any

from pocketleaf.content.text import one_line

MAX_DEPTH = 8
MAX_FIELDS = 100

LABELS = {
    "project": "Project",
    "agent": "Agent",
    "type": "Type",
    "status": "Status",
    "topic": "Topic",
    "namespace": "Namespace",
    "origin": "Origin",
    "session": "Session",
    "branch": "Branch",
    "folder": "Folder",
    "lesson_type": "Lesson type",
    "importance": "Importance",
    "confidence": "Confidence",
    "success_rate": "Success rate",
    "sample_size": "Sample size",
    "pattern": "Pattern",
    "entry_reasoning": "Entry reasoning",
    "exit_reasoning": "Exit reasoning",
    "context": "Context",
    "outcome": "Outcome",
    "expires": "Expires",
    "applies_to": "Applies to",
    "supersedes": "Supersedes",
    "superseded_by": "Superseded by",
    "messages": "Messages",
}
TEXT_FACTS = frozenset(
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


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", name).lower().lstrip("_")


def flattened(record: Mapping[str, Any]) -> dict[str, Any]:
    """A record's fields under snake-case names, with those in its `metadata` beside them."""
    fields = {snake_case(name): value for name, value in record.items() if value not in (None, "")}
    for holder in ("metadata", "meta"):
        if isinstance(fields.get(holder), dict):
            fields = {snake_case(name): value for name, value in fields.pop(holder).items()} | fields
    return fields


def facts_from(fields: Mapping[str, Any], *without: str) -> dict[str, Any]:
    """Flattened fields in the common vocabulary. Where two mean the same, the second keeps its own name."""
    facts: dict[str, Any] = {}
    for name, value in fields.items():
        if name in without or name in _VECTORS or value in (None, "", [], {}) or len(facts) >= MAX_FIELDS:
            continue
        common = _NAMES.get(name, name)
        name = name if common in fields or common in facts else common
        value = pruned(value)
        facts[name] = one_line(as_text(value)) if name in TEXT_FACTS else value
    return facts


def pruned(value: Any, depth: int = MAX_DEPTH) -> Any:
    """A JSON value of bounded depth and width."""
    if isinstance(value, dict | list) and not depth:
        return "…"
    if isinstance(value, dict):
        return {str(name): pruned(item, depth - 1) for name, item in list(value.items())[:MAX_FIELDS]}
    if isinstance(value, list):
        return [pruned(item, depth - 1) for item in value[:MAX_FIELDS]]
    if isinstance(value, bytes) or (isinstance(value, float) and not math.isfinite(value)):
        return None
    return value


def as_text(value: Any) -> str:
    """A pruned value in words, without the punctuation of JSON."""
    if isinstance(value, dict):
        return ", ".join(f"{name}: {as_text(item)}" for name, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value)
