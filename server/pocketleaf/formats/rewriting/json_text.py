"""Changes JSON as text, so that its layout, its numbers and its escapes stay as they were written."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from pocketleaf.facts import Position
from pocketleaf.formats.format import NotRewritable
from pocketleaf.formats.reading.json_values import DECODER, without_trailing_commas
from pocketleaf.model import Entry

_FILLER = re.compile(r"[\s,:]*")
_SKIPPER = json.JSONDecoder(strict=False)
_as_json = lru_cache(maxsize=1)(without_trailing_commas)


class JsonMember(NamedTuple):
    # An object's key, or an array's index.
    name: str
    start: int
    value: int
    end: int


def place_of(entry: Entry) -> Position:
    return entry.facts.position or Position()


def value_at(text: str, position: int) -> Any:
    return DECODER.raw_decode(_as_json(text), position)[0]


# One change asks for the same long list several times.
@lru_cache(maxsize=4)
def members(text: str, container: int) -> list[JsonMember]:
    """Return the members of the object or array that opens at this position."""
    found: list[JsonMember] = []
    position = _skip(text, container + 1)
    while text[position] not in "]}":
        start, name = position, str(len(found))
        if text[container] == "{":
            name, position = DECODER.raw_decode(text, position)
            position = _skip(text, position)
        end = _SKIPPER.raw_decode(_as_json(text), position)[1]
        found.append(JsonMember(name, start, position, end))
        position = _skip(text, end)
    return found


def follow(text: str, start: int, pointer: str) -> int:
    """Return where the value starts that a JSON Pointer names in the one at `start`, or raise `KeyError`."""
    position = _skip(text, start)
    for step in pointer.split("/")[1:]:
        if text[position : position + 1] not in ("{", "["):
            raise KeyError(step)
        name = step.replace("~1", "/").replace("~0", "~")
        position = {member.name: member.value for member in members(text, position)}[name]
    return position


def encode(text: str, value: Any) -> str:
    """Return the value as JSON for this file. A file that is ASCII stays so."""
    return json.dumps(value, ensure_ascii=text.isascii())


def replace_value(text: str, member: JsonMember, value: Any) -> str:
    return text[: member.value] + encode(text, value) + text[member.end :]


def add_field(text: str, container: int, name: str, value: Any) -> str:
    written = f"{encode(text, name)}:{_space(text)}{encode(text, value)}"
    return insert_member(text, container, len(members(text, container)), written)


def remove_member(text: str, container: int, index: int) -> str:
    found = members(text, container)
    if index:
        start, end = found[index - 1].end, found[index].end
    elif len(found) > 1:
        start, end = found[0].start, found[1].start
    else:
        start, end = container + 1, _skip(text, found[0].end)
    return text[:start] + text[end:]


def insert_member(text: str, container: int, index: int, written: str) -> str:
    """Insert JSON text at the index. In an object, `written` includes the key."""
    found = members(text, container)
    if not found:
        return text[: container + 1] + written + text[container + 1 :]
    if len(found) > 1:
        comma = text[found[0].end : found[1].start]
    else:
        comma = "," + (text[container + 1 : found[0].start] or _space(text))
    if index < len(found):
        return text[: found[index].start] + written + comma + text[found[index].start :]
    return text[: found[-1].end] + comma + written + text[found[-1].end :]


def start_of(text: str, place: Position) -> int:
    """Return the position at which the value in this place starts."""
    lines_above = text.split("\n", place.line)[: place.line - 1] if place.line else []
    with suppress(KeyError, IndexError, ValueError):
        if place.pointer is not None:
            return follow(text, sum(len(line) + 1 for line in lines_above), place.pointer)
    raise NotRewritable


def remove_value(text: str, place: Position) -> str:
    if place.pointer != "":
        return remove_member(text, *_container_and_index(text, place))
    if not place.line:
        return ""
    lines = text.split("\n")
    del lines[place.line - 1]
    return "\n".join(lines)


def copy_value(text: str, origin: str, place: Position) -> str:
    """Insert the value that stands in this place in `origin`, as near to that place as can be."""
    if place.pointer == "":
        written = origin.split("\n")[place.line - 1] if place.line else origin.strip()
        if "\n" in written and text.strip():
            raise NotRewritable
        lines = text.split("\n")
        lines.insert(min((place.line or 1) - 1, len(lines) - (0 if lines[-1] else 1)), written)
        return "\n".join(lines)
    container, index = _container_and_index(origin, place)
    member = members(origin, container)[index]
    target = _container(text, place)
    if text[target : target + 1] != origin[container]:
        raise NotRewritable
    return insert_member(text, target, index, origin[member.start : member.end])


def _container(text: str, place: Position) -> int:
    return start_of(text, Position(place.lines, (place.pointer or "").rpartition("/")[0]))


def _container_and_index(text: str, place: Position) -> tuple[int, int]:
    container = _container(text, place)
    return container, [member.value for member in members(text, container)].index(start_of(text, place))


def _space(text: str) -> str:
    return " " if '": ' in text else ""


def _skip(text: str, position: int) -> int:
    filler = _FILLER.match(text, position)
    return filler.end() if filler else position
