"""Turns a record of any store into an entry."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from pocketleaf.content.dates import parse_moment
from pocketleaf.content.file import MAX_TEXT_BYTES, File
from pocketleaf.content.note import MAX_TITLE_LENGTH, plain_words
from pocketleaf.content.revisions.agent_text import LABEL_NAMES
from pocketleaf.content.revisions.statements import Shape, Statement
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.facts import Facts, Position
from pocketleaf.formats.fields import (
    LABELS,
    as_text,
    common_name,
    prune,
    snake_case,
    with_common_names,
    with_fields,
)
from pocketleaf.formats.reading.json_values import list_in, text_in
from pocketleaf.formats.reading.markdown import title_and_rest
from pocketleaf.formats.reading.masking import mask_entry
from pocketleaf.model import Entry, Kind

TIME_FIELDS = ("created_at", "timestamp", "created", "date", "time", "ts", "datetime", "updated_at")
MEMORY_TYPES = ("semantic", "episodic", "procedural", "preference", "fact")
PERSON_ROLES = ("human", "user")
AGENT_ROLES = ("assistant", "ai", "agent", "model", "bot")

_SPEAKER = re.compile(
    rf"^[ \t]*({'|'.join(PERSON_ROLES + AGENT_ROLES)}):|(?<= )((?-i:Human|User|Assistant|AI)):",
    re.IGNORECASE | re.MULTILINE,
)
_TITLE_FIELDS = ("title", "name", "skill_name")
_KIND_BY_WORD = {
    "diary": Kind.DIARY,
    "journal": Kind.DIARY,
    "reflection": Kind.REFLECTION,
    "decision": Kind.DECISION,
    "skill": Kind.SKILL,
}
_KIND_BY_FIELD = {"success_rate": Kind.SKILL, "lesson_type": Kind.REFLECTION, "entry_reasoning": Kind.DIARY}
# These are searched and recalled with the text.
_PROSE_FIELDS = (
    "topic",
    "pattern",
    "entry_reasoning",
    "exit_reasoning",
    "context",
    "outcome",
    "description",
    "summary",
)


@dataclass(frozen=True)
class Turn:
    by_person: bool
    text: str


def record_entry(
    file: File,
    key: str,
    text: str,
    fields: Mapping[str, Any],
    *,
    position: Position,
    kind: Kind | None = None,
    time: datetime | None = None,
    supplied: Collection[str] = (),
) -> Entry:
    """Return the record's entry, with secrets masked.

    `fields` are flattened and do not hold the text. `supplied` names those of them that the format made up.
    `time` is for a record whose fields name none.
    """
    text = text[:MAX_TEXT_BYTES]
    time_field = next((name for name in TIME_FIELDS if parse_moment(fields.get(name))), "")
    time = parse_moment(fields.get(time_field)) or time
    edited = parse_moment(fields.get("updated_at")) or time
    title_field = next((name for name in _TITLE_FIELDS if text_in(fields.get(name))), "")
    named = with_common_names(fields, "id", "tags", title_field, time_field)
    title, snippet = _title_and_snippet(text, text_in(fields.get(title_field)))
    prose = {
        LABELS.get(name, name): as_text(named[name])
        for name in _PROSE_FIELDS
        if named.get(name, text) != text
    }
    tags, facts = parse_tags(fields.get("tags")), with_fields(Facts(position=position), named)
    own_title = title_field and title != _title_and_snippet(text, "")[0]
    labels = zip(LABEL_NAMES, (own_title, tags, facts.project, facts.origin, facts.agent), strict=True)
    stated = tuple(name for name, value in labels if value and name not in supplied)
    entry = file.entry(
        key=key,
        kind=kind or _kind(file, named),
        title=title or key,
        time=time,
        changed=min(edited.timestamp(), file.node.modified) if edited else None,
        text=text,
        snippet=snippet,
        tags=tags,
        facts=replace(facts, stated_labels=stated),
        prose_fields=prose,
    )
    return mask_entry(entry)


def field_statement(name: str, value: Any, label: str) -> Statement | None:
    """Return what a field says in review, if a field of its name can go by this lower-case label."""
    name, wanted = snake_case(name), snake_case(label)
    if wanted == "title" and name in _TITLE_FIELDS:
        words = one_line(mask(text_in(value)), MAX_TITLE_LENGTH)
    elif wanted != common_name(name):
        return None
    elif wanted == "tags":
        words = ", ".join(parse_tags(value))
    else:
        words = as_text(with_common_names({name: value}).get(wanted))
    shown = LABELS.get(wanted, wanted) if wanted in _PROSE_FIELDS else wanted
    return Statement(Shape.RECORD_FIELD, mask(f"{shown}: {words}"))


def turns_in(text: str) -> list[Turn]:
    """Split "Human: … Assistant: …" into turns, if the text starts with a speaker and both sides speak."""
    if not _SPEAKER.match(text):
        return []
    _, *pieces = _SPEAKER.split(text)
    turns = [
        Turn((leading or inline).lower() in PERSON_ROLES, said.strip())
        for leading, inline, said in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
    ]
    return turns if len({turn.by_person for turn in turns}) == 2 else []


def _title_and_snippet(text: str, title: str) -> tuple[str, str]:
    if turns := turns_in(mask(text[:8000])):
        return one_line(mask(title) or turns[0].text, MAX_TITLE_LENGTH), plain_words(turns[1].text)
    if title:
        return one_line(mask(title), MAX_TITLE_LENGTH), plain_words(mask(text[:4000]))
    return title_and_rest(text)


def _kind(file: File, facts: Mapping[str, Any]) -> Kind:
    by_field = (kind for name, kind in _KIND_BY_FIELD.items() if name in facts)
    names = f"{facts.get('type', '')} {facts.get('namespace', '')} {file.location.stem}".lower()
    by_word = (kind for word, kind in _KIND_BY_WORD.items() if word in names)
    typed = facts.get("type", "").lower() in MEMORY_TYPES
    return next(by_word, None) or (Kind.MEMORY if typed else next(by_field, Kind.MEMORY))


def parse_tags(value: Any) -> tuple[str, ...]:
    """Return the tags in a list, or in `a, b` or a string of JSON, as stores without lists have them."""
    listed = re.split(r"[,\[\]]", value) if isinstance(value, str) else list_in(prune(value))
    return tuple(dict.fromkeys(filter(None, (as_text(tag).strip(" #\"'") for tag in listed))))
