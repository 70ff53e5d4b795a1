"""A passage is a piece of an entry's text that can be given to an agent on its own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import accumulate, islice

from pocketleaf.content.note import Note
from pocketleaf.content.revisions import statements
from pocketleaf.content.revisions.agent_text import agent_text
from pocketleaf.content.revisions.statements import Shape, Statement
from pocketleaf.content.secrets import mask
from pocketleaf.model import Entry, Kind, labelled_lines
from pocketleaf.search import fold

# Recall looks this far into an entry.
MAX_LENGTH = 100_000
# A text up to this length is one thought, and is handed over whole.
WHOLE_LENGTH = 900
# Of a longer one, passages are added to its statement up to this length.
EXCERPT_LENGTH = 500
# A memory with more paragraphs than this, and no description, has no one subject.
_MANY_PARAGRAPHS = 30

_ITEM = re.compile(r"(?:[-*+]|\d{1,3}[.)])[ \t]+")
_POINTER = re.compile(r"(?:[-*+] +\**\[.*\]\(|\|.*\w\.\w+\b.*\|)")
_DECISION = re.compile(r"[\W\d]*(?:the )?(?:decision|rule)s?(?: outcome)?\W*", re.IGNORECASE)
# A label that stands above a statement, or explains one.
_ASIDE = re.compile(r"\W*(?:why|status|date|context|background|(?:last )?updated)\W*(?::|$)", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|\n")


@dataclass(frozen=True)
class Passage:
    text: str
    heading: str = ""

    @cached_property
    def digest(self) -> str:
        return digest_of(self.text)


@lru_cache(maxsize=256)
def digest_of(text: str) -> str:
    """Return a digest that ignores letter case, spacing, articles and the punctuation around words."""
    start = item.end() if (item := _ITEM.match(text)) else 0
    words = (word.lstrip("*_`\"'“‘(").rstrip("*_`\"'”’).,;:!。") for word in text[start:].casefold().split())
    said = " ".join(word for word in words if word not in ("", "an", "the"))
    return blake2b(said.encode(), digest_size=8).hexdigest()


def body_of(entry: Entry, *, masked: bool = True) -> str:
    words = agent_text(entry)
    description, body = _split_header(words.text[:MAX_LENGTH])
    body = f"{body}\n\n{labelled_lines(words.prose_fields)}".strip()[:MAX_LENGTH]
    return _masked(entry, body or description) if masked else body or description


def description_of(entry: Entry) -> str:
    return _masked(entry, _split_header(entry.text[:MAX_LENGTH])[0])


def passages_of(entry: Entry, *, masked: bool = True) -> tuple[Passage, ...]:
    body = body_of(entry, masked=masked)
    if len(body) <= WHOLE_LENGTH and not has_many_statements(entry):
        return (Passage(body),) if body else ()
    return _passages(body, is_index(entry))


def subject_of(entry: Entry) -> str:
    """Return the words that say what an entry is about, those of its line in an index among them."""
    name = entry.location.stem if entry.kind is Kind.NOTE else ""
    described = [name, entry.title, description_of(entry), *entry.tags, *entry.keywords]
    # A file of many subjects has the words of all of them in the index's line.
    return "" if has_many_statements(entry) else "\n".join([*described, *entry.facts.triggers])


def own_title(entry: Entry) -> str:
    """Return the title, unless it only repeats the first words or names a file of many subjects."""
    start, words = body_of(entry), plain_words_of(entry.title)[: -1 if entry.title.endswith("…") else None]
    repeats = plain_words_of(start[: len(entry.title) + 40])[: len(words)] == words
    is_own = entry.kind is Kind.NOTE or start.startswith("#") or not repeats
    return agent_text(entry).title if is_own and not has_many_statements(entry) else ""


def plain_words_of(text: str) -> list[str]:
    """Return a text's words without case and marks. It is far quicker than finding their stems."""
    return _WORD.findall(fold(text))


def excerpt(entry: Entry, wanted: Sequence[Passage] = ()) -> list[Passage]:
    """Return an entry's statement, then as many of the wanted passages as fit, in the text's order."""
    found = passages_of(entry)
    chosen = statement_of(entry)
    first = chosen[:1]
    room = WHOLE_LENGTH if not chosen else EXCERPT_LENGTH - sum(len(passage.text) for passage in chosen)
    for number, passage in enumerate(each for each in wanted or found if each not in chosen):
        room -= len(passage.text)
        if room < 0 and (number or not wanted):
            break
        chosen.append(passage)
    return [
        *first,
        *(passage for passage in dict.fromkeys(found) if passage in chosen and passage not in first),
    ]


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


def is_collection(entry: Entry) -> bool:
    """Tell whether an entry's passages are judged and given one by one, as they have no common subject."""
    if has_many_statements(entry) or entry.kind is Kind.NOTE:
        return True
    is_long = entry.kind is Kind.MEMORY and entry.text.count("\n\n") > _MANY_PARAGRAPHS
    return is_long and not description_of(entry)


def _masked(entry: Entry, text: str) -> str:
    # What agents wrote was masked on its way into the catalog.
    by_person = entry.kind in (Kind.FILE, Kind.NOTE, Kind.DIARY) and not entry.facts.agent
    return _mask(text) if by_person and text else text


def statement_of(entry: Entry) -> list[Passage]:
    """Return what a text lays down: the start of its Decision or Rule, or else its first paragraph."""
    if is_collection(entry) or entry.kind is Kind.DIARY:
        return []
    found = passages_of(entry)
    if decided := [passage for passage in found if _DECISION.fullmatch(passage.heading)]:
        lengths = accumulate(len(passage.text) for passage in decided)
        return decided[: max(sum(length <= EXCERPT_LENGTH for length in lengths), 1)]
    plain = (each for each in found if not _ASIDE.match(each.heading) and not _ASIDE.match(each.text))
    return [*islice(plain, 1)] or list(found[:1])


_mask = lru_cache(maxsize=32)(mask)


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
