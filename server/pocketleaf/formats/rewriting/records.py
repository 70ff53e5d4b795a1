"""Edits to one record of a JSON or JSONL store, and to an entity of a graph with its relations."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pocketleaf.content.revisions.edits import Edit, find, place_for
from pocketleaf.content.revisions.statements import Shape, Statement
from pocketleaf.content.secrets import MASK, mask
from pocketleaf.facts import Position
from pocketleaf.formats.reading.json_values import Losses, Place, list_in, map_in, placed_values, text_in
from pocketleaf.formats.rewriting import json_text, prose
from pocketleaf.formats.rewriting.json_text import Member
from pocketleaf.formats.rewriting.prose import Earlier, NoPlace
from pocketleaf.model import Entry


def revised(text: str, entry: Entry, edits: Sequence[Edit], earlier: Earlier) -> str:
    def earlier_strings() -> Iterator[str]:
        return (
            found
            for old in earlier()
            for value, _ in placed_values(old, Losses())
            for found in _strings(value)
        )

    start = _start(text, _place(entry))
    if "observations" in json_text.value_at(text, start):
        return _entity_revised(text, entry, edits, earlier)
    for member, value in _string_members(text, start):
        if mask(value) == entry.text:
            new = prose.revised(value, edits, earlier_strings)
            return json_text.with_string(text, member, new) if new.strip() else without(text, entry)
    raise NoPlace


def without(text: str, entry: Entry) -> str:
    record = json_text.value_at(text, _start(text, _place(entry)))
    text = _removed(text, _place(entry))
    for _, place in reversed(_relations(text, record)):
        text = _removed(text, place)
    return text


def with_record(text: str, entry: Entry, origin: str) -> str:
    record = json_text.value_at(origin, _start(origin, _place(entry)))
    text = _copied(text, origin, _place(entry))
    present = [words for words, _ in _relations(text, record)]
    for words, place in _relations(origin, record):
        text = text if words in present else _copied(text, origin, place)
    return text


def _entity_revised(text: str, entry: Entry, edits: Sequence[Edit], earlier: Earlier) -> str:
    entity = json_text.value_at(text, _start(text, _place(entry)))
    # Relations come last, as each that comes or goes may move the entity.
    of_relations = []
    for edit in (edit for edit in edits if edit.statement.shape is not Shape.HEADING):
        sides = {side.key for side in (edit.old, edit.new) if side}
        texts = [text] if edit.old else earlier()
        if any(words in sides for each in texts for words, _ in _relations(each, entity)):
            of_relations.append(edit)
        else:
            text = _observation_edited(
                text, _start(text, _place(entry).within("observations")), edit, earlier
            )
    for edit in of_relations:
        text = _relation_edited(text, entity, edit, earlier)
    return text


def _observation_edited(text: str, container: int, edit: Edit, earlier: Earlier) -> str:
    said = [text_in(each) for each in list_in(json_text.value_at(text, container))]
    statements = [Statement(Shape.ITEM, f"- {mask(each)}") for each in said]
    if edit.old is None:
        words = edit.statement.words
        if MASK in words:
            olds = (
                found
                for old in earlier()
                for value, _ in placed_values(old, Losses())
                for found in _strings(value)
            )
            words = next((found for found in olds if mask(found) == words), words)
        return json_text.with_member(
            text, container, place_for(statements, edit), json_text.spelt(text, words)
        )
    if (index := find(statements, edit)) is None:
        raise NoPlace
    if edit.new is None:
        return json_text.without_member(text, container, index)
    bulleted = replace(edit, new=replace(edit.new, shape=Shape.ITEM, text=f"- {edit.new.words}"))
    new = prose.revised(f"- {said[index]}", [bulleted], tuple).removeprefix("- ")
    return json_text.with_string(text, json_text.members(text, container)[index], new)


def _relation_edited(text: str, entity: dict[str, Any], edit: Edit, earlier: Earlier) -> str:
    if edit.old:
        text = _removed(text, dict(_relations(text, entity))[edit.old.key])
    if edit.new is None:
        return text
    for old in earlier():
        if place := dict(_relations(old, entity)).get(edit.new.key):
            return _copied(text, old, place)
    raise NoPlace  # Free words are no relation.


def _relations(text: str, entity: dict[str, Any]) -> list[tuple[str, Place]]:
    """Those of the entity, each as its entry words it."""
    found = []
    for value, place in placed_values(text, Losses()) if "observations" in entity else ():
        if "relations" in map_in(value):
            value, place = value["relations"], place.within("relations")
        listed = [(each, place.within(number)) for number, each in enumerate(list_in(value))]
        for record, at in listed or [(value, place)]:
            parts = [text_in(map_in(record).get(name)) for name in ("from", "relationType", "to")]
            if all(parts) and entity.get("name") in parts[::2]:
                found.append((" ".join(mask(" ".join(parts).replace("_", " ")).split()), at))
    return found


def _place(entry: Entry) -> Place:
    position = entry.facts.position or Position()
    return Place(position.lines[0] if position.lines else None, position.pointer)


def _line_start(text: str, place: Place) -> int:
    return sum(len(line) + 1 for line in text.split("\n", place.line)[: place.line - 1]) if place.line else 0


def _start(text: str, place: Place) -> int:
    try:
        if place.pointer is not None:
            return json_text.follow(text, _line_start(text, place), place.pointer)
    except (KeyError, IndexError, ValueError):
        pass
    raise NoPlace


def _member(text: str, place: Place) -> tuple[int, int]:
    """Where its container starts, and its index in that."""
    container = _start(text, replace(place, pointer=(place.pointer or "").rpartition("/")[0]))
    values = [member.value for member in json_text.members(text, container)]
    return container, values.index(_start(text, place))


def _removed(text: str, place: Place) -> str:
    if place.pointer != "":
        return json_text.without_member(text, *_member(text, place))
    if not place.line:
        return ""
    lines = text.split("\n")
    del lines[place.line - 1]
    return "\n".join(lines)


def _copied(text: str, origin: str, place: Place) -> str:
    """With the value that stands at this place in `origin`, as near to that place as can be."""
    if place.pointer == "":
        written = origin.split("\n")[place.line - 1] if place.line else origin.strip()
        if "\n" in written and text.strip():
            raise NoPlace
        lines = text.split("\n")
        lines.insert(min((place.line or 1) - 1, len(lines) - (not lines[-1])), written)
        return "\n".join(lines)
    container, index = _member(origin, place)
    member = json_text.members(origin, container)[index]
    target = _start(text, replace(place, pointer=(place.pointer or "").rpartition("/")[0]))
    if text[target : target + 1] != origin[container]:
        raise NoPlace
    return json_text.with_member(text, target, index, origin[member.start : member.end])


def _string_members(text: str, record: int) -> Iterator[tuple[Member, str]]:
    """Its own fields before those of its metadata."""
    found = json_text.members(text, record)
    nested = (
        inner for each in found if text[each.value] == "{" for inner in json_text.members(text, each.value)
    )
    strings = (each for each in (*found, *nested) if text[each.value] == '"')
    return ((each, json_text.value_at(text, each.value)) for each in strings)


def _strings(value: Any) -> Iterator[str]:
    waiting = [value]
    while waiting:
        if isinstance(each := waiting.pop(), str):
            yield each
        waiting += map_in(each).values() or list_in(each)
