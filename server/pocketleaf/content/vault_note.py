"""A `VaultNote` is a person's note read by the rules of Obsidian or Logseq, or else of Markdown."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from pocketleaf.content import front_matter, logseq
from pocketleaf.content.note import MAX_TITLE_LENGTH, Note, without_code_blocks
from pocketleaf.content.text import one_line
from pocketleaf.content.vault import Vault, is_logseq
from pocketleaf.model import Location

MAX_NAMES = 5000

_CODE_OR_MARK = re.compile(r"(?<!`)(`++)[^\n]*?(?<!`)\1(?!`)|%%")
_PROPERTY_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")
# A picture or a Base has no words for a snippet.
_EMBEDDED_FILE = re.compile(r"!\[\[[^\[\]|#]+\.(?!md\b)\w{2,6}(?:[#|][^\[\]]*)?\]\]")
_INDENTED_LIST = re.compile(r"^(?![-*+] |\d+[.)] |[\s#>|]).+\n(\t(?:[-*+]|1\.) .*(?:\n\t.*)*)", re.MULTILINE)
_LOOK_ONLY = ("title", "tags", "tag", "cssclasses", "cssclass", "publish", "permalink")


@dataclass(frozen=True)
class VaultNote:
    # Its header also has the properties of a Logseq page, and its body lacks them.
    note: Note
    location: Location
    vault: Vault | None

    @classmethod
    def of(cls, note: Note, location: Location, vault: Vault | None) -> Self:
        if is_logseq(vault):
            properties, body = logseq.split(note.body)
            note = Note(note.header | properties, body)
        return cls(note, location, vault)

    @property
    def title(self) -> str:
        if not self.vault:
            return self._words.heading or self.location.stem
        declared = self.note.field("title") if is_logseq(self.vault) else ""
        return one_line(declared, MAX_TITLE_LENGTH) or self.vault.page_name(self.location)

    @property
    def snippet(self) -> str:
        """Return its first words, or else its properties' values, which may be all that it has."""
        if words := self._words.snippet:
            return _PROPERTY_LINK.sub(r"\1", words)
        values = (
            item
            for name, value in self.note.header.items()
            if name.lower() not in _LOOK_ONLY
            for item in (value if isinstance(value, list) else [value])
            if isinstance(item, str) and item and "://" not in item
        )
        return one_line(_PROPERTY_LINK.sub(r"\1", " · ".join(dict.fromkeys(values))))

    @property
    def tags(self) -> tuple[str, ...]:
        if not is_logseq(self.vault):
            return self._words.tags
        return tuple(dict.fromkeys([*self.note.tags, *logseq.block_tags(self.note.body)]))

    @property
    def names(self) -> tuple[str, ...]:
        """Return what links may call it besides its file's name."""
        if not self.vault:
            return ()
        given = self.note.header.get("aliases") or self.note.header.get("alias") or []
        names = (
            given.split(",") if isinstance(given, str) else [each for each in given if isinstance(each, str)]
        )
        if is_logseq(self.vault):
            names += [self.note.field("title"), *logseq.block_ids(self.note.body)]
        return tuple(filter(None, (_PROPERTY_LINK.sub(r"\1", name).strip() for name in names[:MAX_NAMES])))

    @cached_property
    def _words(self) -> Note:
        body = (
            logseq.prose(self.note.body)
            if is_logseq(self.vault)
            else without_comments(self.note.body, self.vault)
        )
        body = _EMBEDDED_FILE.sub("", body) if "![[" in body else body
        return self.note if body is self.note.body else Note(self.note.header, body)


def shown_text(text: str, vault: Vault | None) -> str:
    """Return a note's text without what its app never shows."""
    if is_logseq(vault):
        return logseq.without_bookkeeping(text)
    start = front_matter.header_length(text)
    return text[:start] + without_comments(text[start:], vault) if "%%" in text else text


def shown_lines(body: str, vault: Vault | None) -> list[tuple[int, str]]:
    """Return the Markdown that a note's page is made from, each line with its number in the body."""
    if is_logseq(vault):
        return list(logseq.as_markdown(body))
    shown = without_comments(body, vault)
    lines = zip((_with_lists(shown) if vault else shown).split("\n"), body.split("\n"), strict=True)
    # A line that was all comment does not part the lines around it.
    return [(number, line) for number, (line, was) in enumerate(lines) if line == was or line.strip()]


def _with_lists(body: str) -> str:
    """Outdent a list that starts with a tab under a line of text, which Obsidian's editor shows as one."""
    pieces, position = [], 0
    for found in _INDENTED_LIST.finditer(without_code_blocks(body)):
        pieces += [
            body[position : found.start(1)],
            re.sub(r"(?m)^\t", "", body[found.start(1) : found.end()]),
        ]
        position = found.end()
    return "".join([*pieces, body[position:]])


def without_comments(body: str, vault: Vault | None) -> str:
    """Remove `%%comments%%`, but not their line ends.

    Outside a vault, `%%` may be meant as it stands. There a comment has to end, and in its own paragraph
    unless it starts a line.
    """
    if "%%" not in body:
        return body
    prose, pieces, position = without_code_blocks(body), [], 0
    for mark in _CODE_OR_MARK.finditer(prose):
        start = mark.start()
        if mark[1] or start < position:
            continue
        closing = prose.find("%%", start + 2)
        starts_line = not prose[start - 1 : start].strip("\n")
        if not vault and (closing < 0 or (not starts_line and prose.find("\n\n", start, closing) >= 0)):
            continue
        end = len(body) if closing < 0 else closing + 2
        pieces += [body[position:start], "\n" * body.count("\n", start, end)]
        position = end
    return "".join([*pieces, body[position:]])
