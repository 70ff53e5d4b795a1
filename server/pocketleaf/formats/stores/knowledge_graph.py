"""Reads and rewrites the MCP memory server's graph of entities, observations and relations."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pocketleaf.content.file import File
from pocketleaf.content.revisions.alignment import align, edits_between
from pocketleaf.content.revisions.statements import Edit, Shape, Statement, split
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.facts import Position
from pocketleaf.formats.fields import MAX_FIELDS, flatten
from pocketleaf.formats.format import EarlierTexts, Format, NotRewritable, ReadResult
from pocketleaf.formats.reading.json_values import (
    SkipCounts,
    head_text,
    list_in,
    map_in,
    text_in,
    values_with_places,
    words_in,
)
from pocketleaf.formats.reading.locators import Keys
from pocketleaf.formats.rewriting import json_text
from pocketleaf.formats.rewriting.json_text import place_of
from pocketleaf.formats.rewriting.records import RecordRewriter, earlier_strings
from pocketleaf.formats.rewriting.text import restore_secrets
from pocketleaf.formats.stores.record import record_entry
from pocketleaf.model import Entry, Kind

_RELATIONS = "## Relations"
_ENTITY = re.compile(r'"entityType"\s*:\s*"')


def recognises(file: File) -> bool:
    if file.location.suffix not in (".json", ".jsonl", ".ndjson") and "memory" not in file.location.stem:
        return False
    start = head_text(file)
    return _ENTITY.search(start) is not None and '"observations"' in start


def read(file: File) -> ReadResult:
    skipped, keys = SkipCounts(), Keys()
    entities = []
    relations = defaultdict(list)
    related = defaultdict(list)
    for record, place in _records(file.whole_text(), skipped):
        match record:
            case {"type": "entity", "name": str()}:
                entities.append((record, place))
            case {"type": "relation", "from": str(start), "to": str(end), "relationType": str(verb)}:
                for name, other in {start: end, end: start}.items():
                    related[name].append(other)
                    relations[name].append(" ".join((start, verb, end)).replace("_", " "))
            case {"type": "_aim"}:
                pass
            case _:
                skipped.unknown += 1
    for entity, place in entities:
        name = entity.pop("name")
        observations = [words_in(said) for said in list_in(entity.pop("observations", None))]
        listed = f"\n\n{_RELATIONS}\n\n{_bullets(relations[name])}" if relations[name] else ""
        del entity["type"]
        fields = flatten(entity) | {"title": name.replace("_", " "), "agent": "MCP memory"}
        text = _bullets(observations) + listed
        entry = record_entry(
            file,
            keys.from_name(name),
            text,
            fields,
            position=place,
            kind=Kind.MEMORY,
            supplied=["title", "agent"],
        )
        others = [Keys().from_name(mask(other)) for other in related[name][:MAX_FIELDS]]
        yield replace(
            entry,
            facts=replace(entry.facts, related=tuple(others)),
            snippet=one_line(mask(" · ".join(observations or relations[name]))),
        )
    yield from skipped.notices()


def _records(text: str, skipped: SkipCounts) -> Iterator[tuple[Any, Position]]:
    """Yield the lines, or the items of the `{"entities": …, "relations": …}` that `read_graph` gives."""
    for value, place in values_with_places(text, skipped):
        if "entities" in map_in(value):
            for name, record_type in (("entities", "entity"), ("relations", "relation")):
                for number, record in enumerate(list_in(value.get(name))):
                    yield map_in(record) | {"type": record_type}, place.within(name).within(number)
        elif isinstance(value, list):
            yield from ((record, place.within(number)) for number, record in enumerate(value))
        else:
            yield value, place


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines if line)


class GraphRewriter(RecordRewriter):
    """A GraphRewriter changes an entity's observations, and removes or restores its relations with it."""

    def revise_own_text(self, text: str, entry: Entry, wanted: str, earlier: EarlierTexts) -> str:
        name, observations = _entity_name(text, entry), place_of(entry).within("observations")
        (old, old_relations), (new, new_relations) = (_sections(each) for each in (entry.text, wanted))
        if old != new:
            text = _revise_observations(text, json_text.start_of(text, observations), new, earlier)
        # Relations come last, as each that comes or goes may move the entity.
        for edit in edits_between(old_relations, new_relations):
            text = _revise_relation(text, name, edit, earlier)
        return text

    def remove(self, text: str, entry: Entry) -> str:
        name = _entity_name(text, entry)
        text = super().remove(text, entry)
        for _, place in reversed(_relations(text, name)):
            text = json_text.remove_value(text, place)
        return text

    def restore(self, text: str, entry: Entry, origin: str) -> str:
        name = _entity_name(origin, entry)
        text = super().restore(text, entry, origin)
        present = dict(_relations(text, name))
        for words, place in _relations(origin, name):
            if words not in present:
                text = json_text.copy_value(text, origin, place)
        return text


def _entity_name(text: str, entry: Entry) -> str:
    return text_in(json_text.value_at(text, json_text.start_of(text, place_of(entry))).get("name"))


def _sections(text: str) -> tuple[list[Statement], list[Statement]]:
    """Return the observations and the relations in an entity's text."""
    observations, _, relations = text.partition(_RELATIONS)
    # An observation may have several lines.
    said = (each.strip("\n") for each in re.split(r"(?m)^[-*+] ", observations))
    items = [Statement(Shape.ITEM, f"- {each}") for each in said if each]
    return items, split(relations, with_header=False)


def _revise_observations(text: str, container: int, wanted: list[Statement], earlier: EarlierTexts) -> str:
    written = [text_in(each) for each in list_in(json_text.value_at(text, container))]
    old = [Statement(Shape.ITEM, f"- {mask(each)}", start=index) for index, each in enumerate(written)]
    if any(len(_sections(each.text)[0]) != 1 for each in old):
        raise NotRewritable
    index = 0
    for before, after in align(old, wanted):
        if not after:
            text = json_text.remove_member(text, container, index)
            continue
        if not before or before.key != after.key:
            words = restore_secrets(
                after.words, written[before.start] if before else "", lambda: earlier_strings(earlier)
            )
            text = (
                json_text.replace_value(text, json_text.members(text, container)[index], words)
                if before
                else json_text.insert_member(text, container, index, json_text.encode(text, words))
            )
        index += 1
    return text


def _revise_relation(text: str, name: str, edit: Edit, earlier: EarlierTexts) -> str:
    if edit.old:
        if not (place := dict(_relations(text, name)).get(edit.old.key)):
            raise NotRewritable
        text = json_text.remove_value(text, place)
    if edit.new is None:
        return text
    for old in earlier():
        if place := dict(_relations(old, name)).get(edit.new.key):
            return json_text.copy_value(text, old, place)
    raise NotRewritable  # Free words are no relation.


def _relations(text: str, name: str) -> list[tuple[str, Position]]:
    """Return the entity's relations, each as its entry words it and with its place."""
    found = []
    for record, place in _records(text, SkipCounts()):
        parts = [text_in(map_in(record).get(field)) for field in ("from", "relationType", "to")]
        if all(parts) and name in parts[::2]:
            found.append((" ".join(mask(" ".join(parts).replace("_", " ")).split()), place))
    return found


FORMAT = Format("knowledge-graph", recognises, read, GraphRewriter(), version=2)
