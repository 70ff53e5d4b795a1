"""Reads a store that someone wrote themselves: JSON or JSONL records with a text and some metadata."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from pocketleaf.content.file import File
from pocketleaf.facts import Position
from pocketleaf.formats.fields import as_text, flatten, prune, with_common_names
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading.json_values import (
    SkipCounts,
    head_text,
    list_in,
    map_in,
    text_in,
    values_with_places,
    words_in,
)
from pocketleaf.formats.reading.locators import DIGEST, Keys
from pocketleaf.formats.rewriting.records import RECORD_REWRITER
from pocketleaf.formats.stores.record import (
    AGENT_ROLES,
    MEMORY_TYPES,
    PERSON_ROLES,
    TIME_FIELDS,
    record_entry,
)
from pocketleaf.formats.stores.record_dates import RecordDates
from pocketleaf.model import Entry, Kind

_TEXT_FIELDS = ("text", "content", "memory", "lesson", "reflection", "entry_reasoning", "pattern", "summary")
_ANY_TEXT_FIELD = re.compile(
    r'"(?:text|content|memory|lesson|reflection|entry_?reasoning|pattern|summary)"', re.I
)
_MEMORY_NAME = re.compile(
    r"memor(?:y|ies)|lesson|learning|reflection|diary|journal|decision|skill|facts|episod"
)
_MEMORY_FIELDS = frozenset({"importance", "session", "lesson_type", "entry_reasoning", "success_rate"})
_METADATA = frozenset(
    {*TIME_FIELDS, *_MEMORY_FIELDS, "tags", "type", "topic", "origin", "confidence", "user_id"}
)
_VECTOR = re.compile(r'"(?:embeddings?|vector)"\s*:\s*\[')
_AMOUNT = re.compile(r"[\d.,]+ ?[A-Za-z%]{0,3}")
_MAX_DEPTH = 3
_MESSAGE_LISTS = ("messages", "history", "turns", "conversation")

# Tells whether a JSON value is to be looked into.
_Test = Callable[[Any], bool]


class FoundRecord(NamedTuple):
    # The key that it lies under, if any.
    name: str
    record: dict[str, Any]
    place: Position


def recognises(file: File) -> bool:
    if file.location.suffix not in (".json", ".jsonl", ".ndjson"):
        return False
    # A single record with its vector can be longer than the head.
    start = (file.text or "") if _VECTOR.search(head_text(file)) else head_text(file)
    if not _ANY_TEXT_FIELD.search(start):
        return False
    found = list(islice(_records(start, SkipCounts()), 50))
    # The name of the list that holds the records counts, as the file's and its folder's do.
    names = " ".join([*file.full_parts[-2:], *re.findall(r'"(\w+)"\s*:\s*\[\s*\{', head_text(file)[:500])])
    named = _MEMORY_NAME.search(names.lower()) is not None
    return sum(_is_memory(each.record, named) for each in found) * 2 >= max(len(found), 1)


def read(file: File) -> ReadResult:
    text = file.whole_text()
    skipped, keys, dates = SkipCounts(), Keys(), RecordDates(text)
    for found in _records(text, skipped):
        if entry := _entry(file, found, keys, dates):
            yield entry
        else:
            skipped.unknown += 1
    yield from skipped.notices()
    yield from dates.notices()


def read_some(file: File, texts: Collection[str]) -> list[Entry]:
    def is_wanted(value: Any) -> bool:
        own = next(filter(None, map(value.get, _TEXT_FIELDS)), None) if isinstance(value, dict) else None
        return not isinstance(own, str) or own in texts

    text = file.whole_text()
    keys, dates = Keys(), RecordDates(text)
    found = (_entry(file, each, keys, dates) for each in _records(text, SkipCounts(), is_wanted))
    return [entry for entry in found if entry and entry.text in texts]


def _records(text: str, skipped: SkipCounts, is_wanted: _Test = lambda _: True) -> Iterator[FoundRecord]:
    for value, place in values_with_places(text, skipped):
        if not is_wanted(value):
            continue
        found = list(_records_within(value, "", place, _MAX_DEPTH, is_wanted))
        yield from found or ([FoundRecord("", value, place)] if map_in(value) else [])


def _records_within(
    value: Any, name: str, place: Position, depth: int, is_wanted: _Test
) -> Iterator[FoundRecord]:
    """Yield the records that lie in a list, under their ids, or in named lists."""
    if isinstance(value, list):
        items = [(index, item) for index, item in enumerate(value if depth else ()) if is_wanted(item)]
        found = [
            each
            for index, item in items
            for each in _records_within(item, "", place.within(index), depth - 1, is_wanted)
        ]
        for each in found:
            if name in MEMORY_TYPES:
                each.record.setdefault("type", name)
        yield from found
        # Those without a text are counted, if their neighbours are records.
        yield from (FoundRecord("", {}, place) for _ in range(len(items) - len(found) if found else 0))
    elif isinstance(value, dict):
        fields = flatten(value)
        holds_records = any(
            map_in(item) for held in ("memories", "entries") for item in list_in(fields.get(held))
        )
        if (_text_field(fields) or _exchange(fields)) and not holds_records:
            yield FoundRecord(name, value, place)
        elif depth:
            for key, item in value.items():
                if is_wanted(item):
                    yield from _records_within(item, key, place.within(key), depth - 1, is_wanted)


def _text_field(fields: dict[str, Any]) -> str:
    return next((name for name in _TEXT_FIELDS if text_in(fields.get(name)).strip()), "")


def _message_list(fields: dict[str, Any]) -> str:
    return next((name for name in _MESSAGE_LISTS if list_in(fields.get(name))), "")


def _exchange(fields: dict[str, Any]) -> str:
    turns = []
    for message in map(map_in, list_in(fields.get(_message_list(fields)))):
        role = text_in(message.get("role")).lower()
        if role in PERSON_ROLES + AGENT_ROLES and (said := words_in(message.get("content"))):
            turns.append(f"{'Human' if role in PERSON_ROLES else 'Assistant'}: {said}")
    return "\n\n".join(turns)


def _is_memory(record: dict[str, Any], named: bool) -> bool:
    """Return whether a name or a field marks the record as a memory, unlike a comment or a translation."""
    fields = flatten(record)
    facts = with_common_names(fields)
    if _exchange(fields):
        return True
    text_field = _text_field(fields)
    dated = any(name in fields for name in TIME_FIELDS)
    if not text_field or (text_field in ("pattern", "summary") and not (named or "success_rate" in facts)):
        return False
    if text_field == "memory" and _AMOUNT.fullmatch(fields["memory"]):
        return False
    if named:
        return not _METADATA.isdisjoint(facts) or (" " in fields[text_field].strip() and "id" in fields)
    if text_field == "memory":
        return " " in fields["memory"].strip() and (dated or "id" in fields)
    memory_fields = _MEMORY_FIELDS.intersection(facts) - (
        {"importance"} if "priority" in fields and not dated else set()
    )
    if memory_fields or facts.get("type") in MEMORY_TYPES:
        return True
    described = "metadata" in record or not {"tags", "topic", "namespace", "confidence"}.isdisjoint(facts)
    return dated and described and {"slug", "url", "author"}.isdisjoint(fields)


def _entry(file: File, found: FoundRecord, keys: Keys, dates: RecordDates) -> Entry | None:
    fields = flatten(found.record)
    kind = None
    if text := _exchange(fields):
        kind = Kind.TRANSCRIPT
        messages = fields.pop(_message_list(fields))
        began = {"timestamp": map_in(messages[0]).get("timestamp")}
        fields = (
            {"title": fields.get("title") or fields.pop("summary", None)}
            | began
            | fields
            | {"messages": len(messages)}
        )
    elif text_field := _text_field(fields):
        # These two stay facts as well, as they tell what sort of record this is.
        text = fields[text_field] if text_field in ("entry_reasoning", "pattern") else fields.pop(text_field)
    else:
        return None
    given_id = fields.get("id") or fields.get("uuid") or fields.get("memory_id") or found.name
    own_id = given_id if isinstance(given_id, str) else as_text(prune(given_id))
    created = next((as_text(prune(fields[field])) for field in TIME_FIELDS[:-1] if field in fields), "")
    key = keys.from_name(own_id) if own_id else keys.from_content(created + text)
    entry = record_entry(file, key, text, dates.settled(fields), position=found.place, kind=kind)
    return (
        replace(entry, facts=replace(entry.facts, has_own_id=True))
        if own_id and DIGEST.fullmatch(key)
        else entry
    )


FORMAT = Format("records", recognises, read, RECORD_REWRITER, read_some=read_some, version=3)
