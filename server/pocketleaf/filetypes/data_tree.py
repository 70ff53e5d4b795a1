"""JSON, JSON Lines, YAML and TOML are shown as a tree, unfolded as far as a phone shows quickly."""

import json
import tomllib
from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NotRequired, TypedDict

import yaml

from pocketleaf.content.decoding import Decoder
from pocketleaf.content.file import File
from pocketleaf.content.text import one_line
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes import code
from pocketleaf.filetypes.filetype import DATA, FileType
from pocketleaf.rendering.view import Choice, View, ViewRequest, whole_number

MAX_BYTES = 32 << 20
MAX_YAML_BYTES = 4 << 20
MAX_NODES = 1200
MAX_DEPTH = 6
MAX_VALUE_LENGTH = 4000
MAX_POSITIONS = 100
PAGE = 100


class _Number(str):
    """A number is kept as written: `1.10` is not `1.1` to a reader, and a long id is no float."""


class _TreeNode(TypedDict):
    key: str
    # The positions that lead to it from the top.
    at: list[int]
    count: int
    text: str
    quoted: bool
    # Without them, a node has to be asked for. `next` is the position of the first that is left out.
    children: NotRequired[list["_TreeNode"]]
    next: NotRequired[int | None]


def show(request: ViewRequest) -> View:
    if request.find and "branch" not in request.options:
        return code.show(request)  # The match may be in a comment, or anywhere in a long file.
    positions = map(whole_number, request.options.get("branch", "").split(".")[:MAX_POSITIONS])
    at = [position for position in positions if position is not None]
    root, keys, skipped = read_branch(request.file, at, request.number("skip") or 0)

    def url(at: list[int], skip: int | None = None) -> str:
        return request.url(branch=".".join(map(str, at)) or "top", skip=skip)

    def linked(node: _TreeNode) -> dict[str, object]:
        if "children" not in node:
            return {**node, "url": url(node["at"]) if node["count"] else None}
        more = node["next"] and url(node["at"], node["next"])
        return {**node, "children": list(map(linked, node["children"])), "more": more}

    trail = [Choice(key, url(at[:depth])) for depth, key in enumerate(["Top", *keys])]
    data = {"root": linked(root), "trail": trail if at or request.number("skip") else []}
    notice = (
        f"{skipped:,} {'line is' if skipped == 1 else 'lines are'} not valid JSON. The source has them all."
    )
    return View("previews/tree.html", data, notices=[notice] if skipped else ())


@Decoder("well-formed data")
def read_branch(file: File, at: Sequence[int], start: int) -> tuple[_TreeNode, list[str], int]:
    """Return the node that `at` leads to, the keys on the way there, and the number of invalid lines."""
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
    return root, trail, skipped


def _items(value: Any, start: int, count: int) -> list[tuple[str, Any]]:
    if isinstance(value, dict):
        return [(_as_text(key), inner) for key, inner in islice(value.items(), start, start + count)]
    listed = value[start : start + count] if isinstance(value, list) else ()
    return [(str(position), inner) for position, inner in enumerate(listed, start)]


def _node(key: str, value: Any, at: list[int]) -> _TreeNode:
    if isinstance(value, dict | list):
        values = [inner for _, inner in _items(value, 0, 6) if not isinstance(inner, dict | list)]
        summary = one_line(" · ".join(map(_as_text, values)), 60)
        text = summary if value else json.dumps(value)
        return {"key": key, "at": at, "count": len(value), "text": text, "quoted": False}
    return {"key": key, "at": at, "count": 0, "text": _as_text(value), "quoted": type(value) is str}


def _as_text(value: Any) -> str:
    text = json.dumps(value) if value is None or isinstance(value, bool) else str(value)
    return text if len(text) <= MAX_VALUE_LENGTH else f"{text[:MAX_VALUE_LENGTH]}…"


@lru_cache(maxsize=1)
def _parse(file: File) -> tuple[Any, int]:
    """Return the data, and how many lines had to be skipped."""
    suffix = file.location.suffix
    is_yaml = suffix in (".yaml", ".yml")
    text = file.decode(file.read_all(MAX_YAML_BYTES if is_yaml else MAX_BYTES))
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


TYPES = (FileType(".json .jsonl .ndjson .geojson .yaml .yml .toml", DATA, show, view_name="Tree"),)
