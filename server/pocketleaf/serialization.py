"""Dataclasses are stored as JSON objects with named fields, so renaming a field changes the stored form."""

import json
from collections.abc import Callable, Hashable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from datetime import datetime
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, cast, get_args, get_origin

from pocketleaf.model import SourceName

T = TypeVar("T")


def dumps(value: object) -> str:
    return json.dumps(to_json(value))


def loads(kind: type[T], text: str | bytes) -> T:
    return from_json(kind, json.loads(text))


def to_json(value: Any) -> Any:
    """Return the value as JSON data. A field that is empty by default is left out while it is."""
    if isinstance(value, SourceName):
        return value.id
    if isinstance(value, str | int | float | NoneType):
        return value
    if isinstance(value, list | tuple):
        return list(map(to_json, value))
    if isinstance(value, Mapping):
        return {name: to_json(item) for name, item in value.items()}
    if isinstance(value, datetime):
        return value.isoformat()
    stored = {}
    for name, default in _defaults(cast(Hashable, type(value))):
        item = getattr(value, name)
        if item != default or (item and to_json(item)):
            stored[name] = to_json(item)
    return stored


def from_json(kind: type[T], data: Any) -> T:
    return cast(T, _decoder(cast(Hashable, kind))(data))


@cache
def _defaults(kind: Any) -> list[tuple[str, Any]]:
    return [
        (each.name, each.default if each.default_factory is MISSING else each.default_factory())
        for each in fields(kind)
        if each.compare
    ]


@cache
def _decoder(kind: Any) -> Callable[[Any], Any]:
    """Return the function that turns JSON data into a value of the type. Tuples hold items of one type."""
    container, arguments = get_origin(kind), get_args(kind)
    if is_dataclass(kind) and isinstance(kind, type):
        decoders = {each.name: _decoder(cast(Hashable, each.type)) for each in fields(kind) if each.compare}
        return lambda data: kind(**{name: decoders[name](item) for name, item in data.items()})
    if container is UnionType:
        inner = _decoder(arguments[0])
        return lambda data: None if data is None else inner(data)
    if container and issubclass(container, Mapping):
        inner = _decoder(arguments[1])
        return lambda data: {name: inner(item) for name, item in data.items()}
    if container:
        inner, sequence = _decoder(arguments[0]), tuple if container is tuple else list
        return lambda data: sequence(map(inner, data))
    if kind is datetime:
        return datetime.fromisoformat
    return kind if issubclass(kind, Enum) else lambda data: data
