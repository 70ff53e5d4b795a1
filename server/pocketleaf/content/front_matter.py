"""Parses the header between two `---` lines at the top of a note."""

import re
from collections.abc import Mapping
from typing import Any

import yaml

from pocketleaf.content.text import clean

MAX_HEADER_LENGTH = 32 * 1024
MAX_DEPTH = 20

# Its two lines may have a dash too many, or a space before them.
_HEADER = re.compile(r"(?:[ \t]*\n)* ?----?[ \t]*\n(.*?\n)??(?: ?----?|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
# A field's name, its value, the items of its list, and the lines to which a long value was wrapped.
_FIELD = re.compile(
    r"^[ \t]*(\w[\w .-]*):(?:[ \t]+(.*)|$)((?:\n[ \t]*- .*)*)((?:\n(?![ \t]*(?:#|\w[\w .-]*:(?:\s|$))).+)*)",
    re.MULTILINE,
)
_QUOTED = re.compile(r"""\A(["'])(.*)\1\Z|\A["']([^"']*)\Z""")
_FIELD_START = re.compile(r"^(?=\w[\w .-]*:(?:\s|\Z))", re.MULTILINE)
# Such as `type:feedback`, or with the colon of a Chinese keyboard.
_TIGHT_COLON = re.compile(r"^([^\W\d][\w-]*)(?::(?=[^\s/])|： ?)", re.MULTILINE)
# YAML takes `tags: #a #b` and `fixes bug #12` for comments. People put a space after the `#` of a real one.
_HASH_IN_VALUE = re.compile(r"^[ \t]*(?:\w[\w .-]*:|-) +(?![ \"'|>])(?:.* )?#[^\s#]", re.MULTILINE)
_BLOCK_VALUE = re.compile(r".*: +[|>]")


def split(text: str) -> tuple[dict[str, Any], str]:
    """Return the header's fields and the rest. Values are strings, lists and mappings, as written."""
    match = _HEADER.match(text, 0, MAX_HEADER_LENGTH)
    if not match:
        return {}, text
    header = match[1] or ""
    fields = (not _HASH_IN_VALUE.search(header) and as_yaml(header)) or _field_by_field(header)
    if not fields and header.strip():
        return {}, text  # Two rules with prose between them.
    return fields, text[match.end() :]


def header_length(text: str) -> int:
    """Return where the header ends, without parsing it. It is 0 if there is none."""
    match = _HEADER.match(text, 0, MAX_HEADER_LENGTH)
    return match.end() if match else 0


def dump(fields: Mapping[str, object]) -> str:
    """Return the lines of a new header, in the order given and without wrapping."""
    return yaml.safe_dump(dict(fields), allow_unicode=True, sort_keys=False, width=10_000)


def as_yaml(header: str) -> dict[str, Any]:
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        depth = 0
        for event in yaml.parse(header, loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            # Aliases let a small header stand for gigabytes.
            if depth > MAX_DEPTH or isinstance(event, yaml.AliasEvent):
                return {}
        fields = clean(yaml.load(header, loader))
    except yaml.YAMLError:
        return {}
    return fields if isinstance(fields, dict) else {}


def _field_by_field(header: str) -> dict[str, Any]:
    """Parse a header that has a slip, so that the slip costs the other fields nothing."""
    fields: dict[str, Any] = {}
    mended = _TIGHT_COLON.sub(r"\1: ", header)
    # Prose may have a colon without a space too, but not in every line.
    has_fields = _FIELD.search(header) or all(map(_FIELD.match, mended.splitlines()))
    for written in _FIELD_START.split(mended) if has_fields else ():
        has_hash = _HASH_IN_VALUE.search(written) and not _BLOCK_VALUE.match(written)
        fields |= (not has_hash and as_yaml(written)) or _as_lines(written)
    return fields


def _as_lines(header: str) -> dict[str, Any]:
    """Parse line by line, as people and agents write `title: Plan: two` or `globs: *.py`, unlike YAML."""
    fields: dict[str, Any] = {}
    for name, value, items, wrapped in _FIELD.findall(header):
        listed = [item.strip()[2:].strip("\"' ") for item in items.split("\n") if item]
        whole = " ".join([value.strip(), *wrapped.split()]).strip()
        fields[name.strip()] = listed or _QUOTED.sub(r"\2\3", whole)
    return fields
