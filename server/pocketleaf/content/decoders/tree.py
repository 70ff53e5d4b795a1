"""JSON, JSON Lines, YAML and TOML as a tree. As much is unfolded as a phone shows quickly."""

import json
import tomllib
from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import yaml

from pocketleaf.content.decoders import whole
from pocketleaf.content.file import File
from pocketleaf.content.text import decode, one_line
from pocketleaf.errors import Unreadable

READS = "well-formed data"
MAX_BYTES = 32 << 20
MAX_YAML_BYTES = 4 << 20
MAX_NODES = 1200
MAX_DEPTH = 6
MAX_VALUE_LENGTH = 4000
PAGE = 100


class _Number(str):
    """Kept as written: `1.10` is not `1.1` to a reader, and a long id is no float."""


def branch(file: File, at: Sequence[int], start: int) -> dict[str, Any]:
    """The part that the positions in `at` lead to. A node without `children` has to be asked for."""
    value, skipped = _parse(file)
    trail = []
    for position in at:
        if not (found := _items(value, position, 1)):
            break
        key, value = found[0]
        trail.append(key)
    root = _node("", value, list(at[: len(trail)]))
    waiting, budget = deque([(root, value, start)]), MAX_NODES
    while waiting and budget > 0:
        node, value, first = waiting.popleft()
        items = _items(value, first, PAGE)
        node["children"] = [
            _node(key, inner, [*node["at"], n]) for n, (key, inner) in enumerate(items, first)
        ]
        node["next"] = first + PAGE if first + PAGE < node["count"] else None
        budget -= len(items) + sum(len(child["text"]) for child in node["children"]) // 200
        if len(node["at"]) - len(trail) < MAX_DEPTH:
            pairs = zip(node["children"], items, strict=True)
            waiting += ((child, inner, 0) for child, (_, inner) in pairs if child["count"])
    return {"root": root, "trail": trail, "skipped": skipped}


def _items(value: Any, start: int, count: int) -> list[tuple[str, Any]]:
    if isinstance(value, dict):
        return [(_printable(key), inner) for key, inner in islice(value.items(), start, start + count)]
    listed = value[start : start + count] if isinstance(value, list) else ()
    return [(str(position), inner) for position, inner in enumerate(listed, start)]


def _node(key: str, value: Any, at: list[int]) -> dict[str, Any]:
    if isinstance(value, dict | list):
        values = [inner for _, inner in _items(value, 0, 6) if not isinstance(inner, dict | list)]
        glimpse = one_line(" · ".join(map(_printable, values)), 60)
        text = glimpse if value else json.dumps(value)
        return {"key": key, "at": at, "count": len(value), "text": text, "quoted": False}
    return {"key": key, "at": at, "count": 0, "text": _printable(value), "quoted": type(value) is str}


def _printable(value: Any) -> str:
    text = json.dumps(value) if value is None or isinstance(value, bool) else str(value)
    return text[:MAX_VALUE_LENGTH].encode(errors="replace").decode() + "…" * (len(text) > MAX_VALUE_LENGTH)


@lru_cache(maxsize=1)
def _parse(file: File) -> tuple[Any, int]:
    """The data, and how many lines had to be skipped."""
    suffix = file.location.suffix
    is_yaml = suffix in (".yaml", ".yml")
    text = decode(whole(file, MAX_YAML_BYTES if is_yaml else MAX_BYTES))
    if text is None:
        raise Unreadable("It is not text.")
    if suffix in (".jsonl", ".ndjson"):
        return _lines(text)
    try:
        if is_yaml:
            documents = list(yaml.load_all(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
            return documents[0] if len(documents) == 1 else documents, 0
        return tomllib.loads(text) if suffix == ".toml" else _json(text), 0
    except (ValueError, yaml.YAMLError) as error:
        raise Unreadable(f"It is not valid {suffix[1:].upper()}: {one_line(str(error))}.") from error
    except RecursionError as error:
        raise Unreadable("It is nested too deeply.") from error


def _lines(text: str) -> tuple[list[Any], int]:
    records, skipped = [], 0
    for line in filter(str.strip, text.split("\n")):
        try:
            records.append(_json(line))
        except ValueError:
            skipped += 1
    return records, skipped


_json = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=_Number, strict=False).decode
