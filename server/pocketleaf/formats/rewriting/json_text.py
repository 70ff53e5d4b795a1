"""Changes JSON as text, so that its layout, its numbers and its escapes stay as they were written."""

import json
import re
from typing import Any, NamedTuple

from pocketleaf.formats.reading.json_values import DECODER

_FILLER = re.compile(r"[\s,:]*")


class Member(NamedTuple):
    # An object's key, or an array's index.
    name: str
    start: int
    value: int
    end: int


def value_at(text: str, position: int) -> Any:
    return DECODER.raw_decode(text, position)[0]


def members(text: str, container: int) -> list[Member]:
    """Of the object or array that opens at this position."""
    found: list[Member] = []
    position = _skip(text, container + 1)
    while text[position] not in "]}":
        start, name = position, str(len(found))
        if text[container] == "{":
            name, position = DECODER.raw_decode(text, position)
            position = _skip(text, position)
        end = DECODER.raw_decode(text, position)[1]
        found.append(Member(name, start, position, end))
        position = _skip(text, end)
    return found


def follow(text: str, start: int, pointer: str) -> int:
    """Where the value starts that a JSON Pointer names, within the one at `start`. Raises `KeyError`."""
    position = _skip(text, start)
    for step in pointer.split("/")[1:]:
        if text[position : position + 1] not in ("{", "["):
            raise KeyError(step)
        position = {member.name: member.value for member in members(text, position)}[unescaped(step)]
    return position


def unescaped(step: str) -> str:
    return step.replace("~1", "/").replace("~0", "~")


def spelt(text: str, value: str) -> str:
    """A file that is ASCII stays so."""
    return json.dumps(value, ensure_ascii=text.isascii())


def with_string(text: str, member: Member, value: str) -> str:
    return text[: member.value] + spelt(text, value) + text[member.end :]


def without_member(text: str, container: int, index: int) -> str:
    found = members(text, container)
    if index:
        start, end = found[index - 1].end, found[index].end
    elif len(found) > 1:
        start, end = found[0].start, found[1].start
    else:
        start, end = container + 1, _skip(text, found[0].end)
    return text[:start] + text[end:]


def with_member(text: str, container: int, index: int, written: str) -> str:
    """`written` is JSON, in an object with its key."""
    found = members(text, container)
    if not found:
        return text[: container + 1] + written + text[container + 1 :]
    if len(found) > 1:
        comma = text[found[0].end : found[1].start]
    else:
        comma = "," + (text[container + 1 : found[0].start] or " " * ('": ' in text))
    if index < len(found):
        return text[: found[index].start] + written + comma + text[found[index].start :]
    return text[: found[-1].end] + comma + written + text[found[-1].end :]


def _skip(text: str, position: int) -> int:
    filler = _FILLER.match(text, position)
    return filler.end() if filler else position
