"""A passage is a piece of an entry's text that can be given to an agent on its own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b

from pocketleaf.content.note import Note
from pocketleaf.content.revisions import statements
from pocketleaf.content.revisions.agent_text import agent_text
from pocketleaf.content.revisions.statements import Shape, Statement
from pocketleaf.content.secrets import mask
from pocketleaf.memory.recall.words import key_terms, leading_terms
from pocketleaf.model import Entry, Kind, labelled_lines
from pocketleaf.search import fold

# Recall looks this far into an entry.
MAX_LENGTH = 100_000
# A text up to this length is one thought, and is handed over whole.
WHOLE_LENGTH = 900

_ITEM = re.compile(r"(?:[-*+]|\d{1,3}[.)])[ \t]+")
_POINTER = re.compile(r"(?:[-*+] +\**\[.*\]\(|\|.*\w\.\w+\b.*\|)")
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|\n")


@dataclass(frozen=True)
class Passage:
    text: str
    heading: str = ""

    @cached_property
    def digest(self) -> str:
        return digest_of(self.text)

    @cached_property
    def folded(self) -> str:
        return fold(f"{self.heading}\n{self.text}")

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(key_terms(self.text))

    @cached_property
    def subject(self) -> frozenset[str]:
        return leading_terms(self.text).union(key_terms(self.heading))


def digest_of(text: str) -> str:
    """Return a digest that ignores letter case, spacing, articles and the punctuation around words."""
    start = item.end() if (item := _ITEM.match(text)) else 0
    words = (word.lstrip("*_`\"'“‘(").rstrip("*_`\"'”’).,;:!。") for word in text[start:].casefold().split())
    said = " ".join(word for word in words if word not in ("", "an", "the"))
    return blake2b(said.encode(), digest_size=8).hexdigest()


def body_of(entry: Entry) -> str:
    words = agent_text(entry)
    description, body = _split_header(words.text[:MAX_LENGTH])
    body = f"{body}\n\n{labelled_lines(words.prose_fields)}".strip()[:MAX_LENGTH]
    # What agents wrote was masked on its way into the catalog.
    by_person = entry.kind in (Kind.FILE, Kind.NOTE, Kind.DIARY) and not entry.facts.agent
    return mask(body or description) if by_person else body or description


def description_of(entry: Entry) -> str:
    return _split_header(entry.text[:MAX_LENGTH])[0]


def passages_of(entry: Entry) -> tuple[Passage, ...]:
    body = body_of(entry)
    if len(body) <= WHOLE_LENGTH and not has_many_statements(entry):
        return (Passage(body),) if body else ()
    return _passages(body, is_index(entry))


def statements_of(entry: Entry) -> list[Passage]:
    """Return whatever an agent might say again: the whole, then each paragraph and list item."""
    body = body_of(entry)
    return [Passage(body), *_passages(body, is_index(entry))]


def is_index(entry: Entry) -> bool:
    return entry.facts.type == "index"


def has_many_statements(entry: Entry) -> bool:
    """Tell whether this is a file of unrelated statements, such as MEMORY.md or CLAUDE.md."""
    return entry.kind is not Kind.SKILL and (
        entry.facts.startup_bytes is not None or entry.kind is Kind.INSTRUCTIONS
    )


@lru_cache(maxsize=128)
def _split_header(text: str) -> tuple[str, str]:
    """Split a text into the description in its header, and its body."""
    note = Note.parse(text)
    return note.field("description"), note.body.strip()


@lru_cache(maxsize=64)
def _passages(body: str, index: bool) -> tuple[Passage, ...]:
    # An index's line only repeats a memory, which may have been corrected or forgotten since.
    blocks = (block for block in _blocks(body) if not (index and _POINTER.match(block.text)))
    return tuple(piece for block in blocks for piece in _shortened(block))


def _blocks(body: str) -> Iterator[Passage]:
    """Group statements, each with those that would mean nothing apart from it."""
    heading, groups = "", list[tuple[str, list[Statement]]]()
    for statement in statements.split(body):
        if statement.shape is Shape.HEADING:
            heading = statement.words.strip("# ")
        elif groups and groups[-1][0] == heading and _belongs(statement, groups[-1][1][0]):
            groups[-1][1].append(statement)
        else:
            groups.append((heading, [statement]))
    return (Passage(body[group[0].start : group[-1].end], heading) for heading, group in groups)


def _belongs(statement: Statement, first: Statement) -> bool:
    # "Before a release:" and its list.
    listed = first.shape is Shape.PROSE and first.text.endswith(":") and statement.shape is Shape.ITEM
    return listed or statement.shape is Shape.CODE or statement.text[0].isspace()


def _shortened(block: Passage) -> Iterator[Passage]:
    text, start = block.text, 0
    while len(text) - start > WHOLE_LENGTH:
        ends = [end.end() for end in _SENTENCE_END.finditer(text, start + 1, start + WHOLE_LENGTH)]
        end = ends[-1] if ends else start + WHOLE_LENGTH
        yield Passage(text[start:end].rstrip(), block.heading)
        start = end
    yield Passage(text[start:], block.heading) if start else block
