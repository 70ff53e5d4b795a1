"""A statement is a piece of text that is decided on by itself: an item, a line, a field, a code block."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from textwrap import dedent

from pocketleaf.content import front_matter

# A shorter line was ended on purpose, not wrapped.
WRAPPED_LENGTH = 55

_LINE = re.compile(r"^.*\S.*", re.MULTILINE)
_BULLET = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+")
_HEADING = re.compile(r"#{1,6}[ \t]+")
_FIELD = re.compile(r"[ \t]*(\w[\w .-]*):(?:[ \t]+|$)")
_FENCE = re.compile(r"[ \t]*+(?:(`{3,}(?!.*`)|~{3,})|.*-----BEGIN )")
_DECORATION = re.compile(r"[-=*_|: \t]{3,}")
_TABLE_RULE = re.compile(r"(?=.*\|)[-|: \t]{3,}")
_NUMBER = re.compile(r"[ \t]*(\d+)")
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)*_`]*\s*$")
# Times, counters and ids that programs keep in a header. Both name and value have to be free of other words.
_BOOKKEEPING_NAME = re.compile(
    r"""(?:(?:last|first|origin|use|access|hit|success|failure)[ _-]?)?
    (?:modified|updated|created|accessed|date|time(?:stamp)?|session|confirm(?:ed|ations?)|count|outcomes?)
    (?:[ _-]?(?:at|on|id|count|date|time|modified|updated|created))? | id | uuid""",
    re.IGNORECASE | re.VERBOSE,
)
_BOOKKEEPING_VALUE = re.compile(
    r"""(?:[a-z]{1,4}[_-])? (?: \b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b | \b(?:true|false|[ap]m|utc)\b
    | \b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|t?ember|ober)?\b
    | (?<=\d)(?:st|nd|rd|th) | [\da-ftz\s:.,+/"'-] )*+""",
    re.IGNORECASE | re.VERBOSE,
)
_YAML_ESCAPE = re.compile(r"\\(?:u\w{4}|.)")


class Shape(StrEnum):
    # Of a Markdown header.
    FIELD = "field"
    # Of a record, beside its text. The value is plain words, not YAML.
    RECORD_FIELD = "record-field"
    HEADING = "heading"
    ITEM = "item"
    ROW = "row"
    CODE = "code"
    PROSE = "prose"


@dataclass(frozen=True)
class Statement:
    shape: Shape
    # As it is written, with its bullet and indent.
    text: str
    # The line breaks before it.
    gap: str = "\n"
    start: int = field(default=0, compare=False)
    # Of a list item, how many items it lies in, and which of its list it is, counted from 1.
    depth: int = field(default=0, compare=False)
    ordinal: int = field(default=0, compare=False)

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_field(self) -> bool:
        return self.shape in (Shape.FIELD, Shape.RECORD_FIELD)

    @property
    def indent(self) -> int:
        return _indent(self.text)

    @property
    def level(self) -> int:
        """Return a heading's level, and 0 for other statements."""
        return self.mark.count("#") if self.shape is Shape.HEADING else 0

    @property
    def number(self) -> int | None:
        found = _NUMBER.match(self.text) if self.shape is Shape.ITEM else None
        return int(found[1]) if found else None

    @property
    def is_table_head(self) -> bool:
        """Tell whether it is a table's first row, whose text includes the row of dashes."""
        return self.shape is Shape.ROW and "\n" in self.text

    @property
    def mark(self) -> str:
        """Return what stands before the words: a bullet, a heading's signs, a field's name."""
        pattern = _FIELD if self.is_field else {Shape.ITEM: _BULLET, Shape.HEADING: _HEADING}.get(self.shape)
        found = pattern.match(self.text) if pattern else None
        return found[0] if found else ""

    @property
    def words(self) -> str:
        return self.text[len(self.mark) :]

    @property
    def name(self) -> str:
        """Return a field's name in lower case, and nothing for other statements."""
        return self.mark.strip().removesuffix(":").lower() if self.is_field else ""

    @property
    def value(self) -> str:
        """Return the words, and those of a header field without the quotes of YAML."""
        if self.shape is Shape.FIELD:
            value = front_matter.split(f"---\nvalue: {self.words}\n---\n")[0].get("value")
            # An agent reads a comment too, and whatever else YAML drops.
            written = re.findall(r"\w+", _YAML_ESCAPE.sub(" ", self.words))
            if isinstance(value, str) and all(word in value for word in written):
                return value.strip()
        return self.words

    @property
    def is_label(self) -> bool:
        """Return whether it is a field other than the description or summary."""
        return self.is_field and self.name not in ("description", "summary")

    @cached_property
    def key(self) -> str:
        """Return a form that stays the same when the statement is wrapped anew, renumbered or indented."""
        if self.shape is Shape.CODE:
            return "\n".join(line.rstrip() for line in dedent(self.text).split("\n"))
        text = self.text.partition("\n")[0] if self.shape is Shape.ROW else self.text
        return " ".join((self.words if self.shape is Shape.ITEM else text).split())


@dataclass(frozen=True, slots=True)
class Edit:
    """An edit adds, rewrites or removes one statement."""

    old: Statement | None
    new: Statement | None

    @property
    def statement(self) -> Statement:
        either = self.new or self.old
        assert either
        return either


def split(text: str, *, with_header: bool = True) -> list[Statement]:
    """Return a text's statements. In a passage, which has no header, a rule at the top is just a rule."""
    body = body_start(text) if with_header else 0
    spans = [*_fields(text, body), *_blocks(text, body)]
    places = list_places((shape, text[start:end]) for shape, start, end in spans)
    return [
        Statement(shape, text[start:end], _gap(text, start), start, *place)
        for (shape, start, end), place in zip(spans, places, strict=True)
    ]


def list_places(statements: Iterable[tuple[Shape, str]]) -> Iterator[tuple[int, int]]:
    """Yield each statement's depth and ordinal. A list goes on past code, and past text that is indented."""
    # The indent, the sort and the length of each list that is open.
    lists: list[tuple[int, bool, int]] = []
    for shape, text in statements:
        indent = _indent(text)
        if shape is Shape.ITEM:
            numbered = text.lstrip()[0].isdigit()
            count = next((count for *sort, count in lists if sort == [indent, numbered]), 0) + 1
            lists = [*(each for each in lists if each[0] < indent), (indent, numbered, count)]
            yield len(lists) - 1, count
        else:
            lists = lists if indent or shape is Shape.CODE else []
            yield 0, 0


def _indent(text: str) -> int:
    return len(text[: len(text) - len(text.lstrip(" \t"))].expandtabs(4))


def body_start(text: str) -> int:
    return len(text) - len(front_matter.split(text)[1])


def _gap(text: str, start: int) -> str:
    before = text[max(start - 40, 0) : start]
    return "\n" * before.count("\n", len(before.rstrip())) if start else ""


def _fields(text: str, body: int) -> Iterator[tuple[Shape, int, int]]:
    """Yield each field of the header with the lines that continue it, and any lines above the first."""
    lines = list(_LINE.finditer(text, 0, body))[1:-1]
    firsts = [number for number, line in enumerate(lines) if not number or _FIELD.match(line[0])]
    for first, following in pairwise([*firsts, len(lines)]):
        start, end = lines[first].start(), lines[following - 1].end()
        name = _FIELD.match(lines[first][0])
        if not (name and _is_bookkeeping(name[1], text[start + name.end() : end])):
            yield Shape.FIELD, start, end


def _is_bookkeeping(name: str, value: str) -> bool:
    if not value and name in ("metadata", "meta"):
        return True
    return bool(_BOOKKEEPING_NAME.fullmatch(name) and _BOOKKEEPING_VALUE.fullmatch(value))


def _blocks(text: str, body: int) -> list[tuple[Shape, int, int]]:
    blocks: list[tuple[Shape, int, int]] = []
    closing = previous = ""
    for match in _LINE.finditer(text, body):
        line = match[0]
        shape, start, end = blocks[-1] if blocks else (Shape.CODE, 0, 0)
        if closing:
            blocks[-1] = (shape, start, match.end())
            closing = "" if closing in line else closing
        elif fence := _FENCE.match(line):
            closing = fence[1] or ("" if "-----END " in line else "-----END ")
            blocks.append((Shape.CODE, *match.span()))
        elif shape is Shape.ROW and end + 1 == match.start() and _TABLE_RULE.fullmatch(line):
            blocks[-1] = (shape, start, match.end())
        elif _DECORATION.fullmatch(line):
            pass
        elif _shape(line) is Shape.PROSE and end + 1 == match.start() and _continues(shape, previous, line):
            blocks[-1] = (shape, start, match.end())
        else:
            blocks.append((_shape(line), *match.span()))
        previous = line
    return blocks


def _shape(line: str) -> Shape:
    if _BULLET.match(line):
        return Shape.ITEM
    if _HEADING.match(line):
        return Shape.HEADING
    return Shape.ROW if line.lstrip().startswith("|") else Shape.PROSE


def _continues(shape: Shape, previous: str, line: str) -> bool:
    if shape is Shape.ITEM and line[0] in " \t":
        return True
    wrapped = len(previous) >= WRAPPED_LENGTH and not _SENTENCE_END.search(previous[-20:])
    # Lines that are indented this far are code.
    return shape is Shape.PROSE and wrapped and _indent(line) < 4 and not line.startswith("**")
