"""Reads what a Markdown note says about itself: its title, date, tags and first words."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from pocketleaf.content import front_matter
from pocketleaf.content.dates import DayOrder, day_order, is_ambiguous, parse_date, with_full_years
from pocketleaf.content.markdown_blocks import Block, blocks_of
from pocketleaf.content.text import SNIPPET_LENGTH, one_line

MARKDOWN_SUFFIXES = frozenset({".md", ".markdown", ".mdown", ".mkd", ".mdc", ".mdx"})
MAX_TITLE_LENGTH = 140

_OPENING_LENGTH = 3000
# A fence may open on a list item's own line, or in a quote.
_FENCE = re.compile(
    r"^[ \t>]*(?:(?:[-*+]|\d+\.) +)?(`{3,}(?![^\n]*`)|~{3,}).*?(?:^[ \t>]*\1|\Z)", re.DOTALL | re.MULTILINE
)
_CODE = re.compile(r"`[^`\n]*`")
_HEADING = re.compile(r"^(#{1,6})[ \t]+(\S.*)", re.MULTILINE)
_LABEL = re.compile(r"^(?:[-*] +)?\**(\w[\w ]{0,30}?)(?:\*\*:|:\*\*|:)[ \t]+(\S.*)", re.MULTILINE)
_TAG = re.compile(r"(?<!\S)#(?![0-9a-fA-F]{6}\b|[\d/-]+(?![\w/-]))(\w[\w/-]*)")
_WIKI_LINK = re.compile(r"!?\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")
_LEADING_MARK = re.compile(r"^\[(?:[ xX]|![\w-]+)\][+-]?\s*")


@dataclass(frozen=True)
class Section:
    level: int
    heading: str
    # Where its heading starts in the body, where its text starts, and where it ends with its subsections.
    start: int
    text_start: int
    end: int


@dataclass(frozen=True)
class Note:
    header: dict[str, Any]
    body: str

    @classmethod
    def parse(cls, text: str) -> "Note":
        return cls(*front_matter.split(text))

    def field(self, *names: str) -> str:
        """Return the first of these header fields that holds text, in any letter case."""
        found = (self._fields.get(name) for name in names)
        return next((value for value in found if isinstance(value, str) and value), "")

    def section(self, *headings: str) -> str:
        """Return the text under the first of these headings, which are given in lower case."""
        named = (
            s for heading in headings for s in self.sections if s.heading.lower().strip("*: ") == heading
        )
        return next((self.body[section.text_start : section.end].strip() for section in named), "")

    @cached_property
    def prose(self) -> str:
        """Return the body with its code blocks blanked out, so that every position stays the same."""
        return without_code_blocks(self.body)

    @cached_property
    def sections(self) -> list[Section]:
        sections = []
        ends = [len(self.body)] * 7
        for match in reversed(list(_HEADING.finditer(self.prose))):
            level = len(match[1])
            heading = match[2].rstrip().removesuffix(f" {match[1]}")
            sections.append(Section(level, heading, match.start(), match.end(), ends[level]))
            ends[level:] = [match.start()] * (7 - level)
        return sections[::-1]

    @cached_property
    def labels(self) -> dict[str, str]:
        """Return the `**Date**: …` and `- Status: …` lines above the first section, by lower-case name."""
        end = next((section.start for section in self.sections[1:]), _OPENING_LENGTH)
        return {name.lower(): value.strip() for name, value in reversed(_LABEL.findall(self.prose, 0, end))}

    @property
    def heading(self) -> str:
        """Return the title in the header, else a top-level heading that opens the text, else nothing."""
        opens = self._opening[0].words if self._opening and self._opening[0].may_be_title else ""
        return one_line(self.field("title") or opens, MAX_TITLE_LENGTH)

    @property
    def first_words(self) -> str:
        return one_line(self._opening[0].words, MAX_TITLE_LENGTH) if self._opening else ""

    @property
    def snippet(self) -> str:
        prose = " ".join(block.words for block in self._opening if not block.is_heading)
        return one_line(self.field("description", "summary") or prose)

    @property
    def time(self) -> datetime | None:
        written = self.written_date
        return parse_date(written) or (parse_date(written, self.day_order) if is_ambiguous(written) else None)

    @property
    def written_date(self) -> str:
        return self.field("date", "created")

    @cached_property
    def day_order(self) -> DayOrder:
        """Return the order that its dates prove. Headings and the header count before those in the prose."""
        headings = "\n".join(map(self.dated_heading, self.sections))
        fields = "\n".join(value for value in self._fields.values() if isinstance(value, str))
        return day_order(headings, fields, self.prose)

    def dated_heading(self, section: Section) -> str:
        """Return a section's heading, with the century put into a date like `15.03.26`."""
        return self._full_years.get(section.heading, section.heading)

    @cached_property
    def _full_years(self) -> dict[str, str]:
        return with_full_years(section.heading for section in self.sections)

    @property
    def tags(self) -> tuple[str, ...]:
        declared = self._fields.get("tags") or self._fields.get("tag") or ""
        listed = re.split(r"[,;，、；\s\[\]]+", declared) if isinstance(declared, str) else declared
        found = [tag.strip('"“”„').lstrip("#") for tag in listed if isinstance(tag, str)]
        if "#" in self.body:
            found += _TAG.findall(_CODE.sub("", self.prose))
        return tuple(dict.fromkeys(filter(None, found)))

    @cached_property
    def _fields(self) -> dict[str, Any]:
        """Return the header's fields, with those that some agents nest under `metadata`."""
        nested = self.header.get("metadata")
        fields = (nested if isinstance(nested, dict) else {}) | self.header
        return {name.lower(): value for name, value in fields.items()}

    @cached_property
    def _opening(self) -> list[Block]:
        """Return the first blocks that hold words: enough of them for a snippet."""
        blocks, length = [], 0
        for block in blocks_of(self.body.lstrip("\n")[:_OPENING_LENGTH]):
            if words := _LEADING_MARK.sub("", _WIKI_LINK.sub(r"\1", block.words).strip()):
                blocks.append(block._replace(words=words))
                length += 0 if block.is_heading else len(" ".join(words.split()))
            if length > SNIPPET_LENGTH:
                break
        return blocks


def without_code_blocks(text: str) -> str:
    """Replace fenced code with spaces, line for line."""
    if "```" not in text and "~~~" not in text:
        return text
    return _FENCE.sub(lambda block: "\n".join(" " * len(line) for line in block[0].split("\n")), text)


def plain_words(markdown: str) -> str:
    """Return the start of some Markdown as one line without its marks."""
    note = Note({}, markdown)
    return note.snippet or note.first_words or one_line(markdown)
