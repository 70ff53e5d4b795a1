"""Reads Basic Memory's notes, with their `- [category] observation` and `- relation [[Target]]` lines."""

import re

from pocketleaf.content.dates import parse_date
from pocketleaf.content.file import File
from pocketleaf.content.note import plain_words
from pocketleaf.content.secrets import mask
from pocketleaf.facts import Facts
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading.markdown import is_markdown, note_of, whole_note
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Kind

# A checkbox has one letter in its brackets, and a link has no space after them.
_OBSERVATION = re.compile(r"^[ \t]*[-*] \[[a-z][a-z _-]{1,30}\] +(\S.*)", re.MULTILINE)
_RELATION = re.compile(r"^[ \t]*[-*] [a-z_]+ \[\[", re.MULTILINE)


def recognises(file: File) -> bool:
    if not is_markdown(file):
        return False
    note = note_of(file)
    # A blog's pages have a permalink too, but it starts with a slash or comes with a layout.
    permalink = note.field("permalink")
    named = bool(permalink) and not permalink.startswith("/") and not note.field("layout")
    if named and note.field("type"):
        return True
    return sum(map(bool, (named, _OBSERVATION.search(note.prose), _RELATION.search(note.prose)))) >= 2


def read(file: File) -> ReadResult:
    note = note_of(file)
    observations = " · ".join(_OBSERVATION.findall(note.prose)[:5])
    return whole_note(
        file,
        Kind.MEMORY,
        time=note.time or parse_date(note.field("modified")),
        snippet=plain_words(re.sub(r" #[\w/-]+", "", mask(observations))),
        facts=Facts(agent="Basic Memory"),
    )


FORMAT = Format("basic-memory", recognises, read, TEXT_REWRITER, version=3)
