"""This module says what the index holds of an entry, and turns entries into a segment's arrays."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC
from itertools import count

import numpy as np

from pocketleaf.content import front_matter
from pocketleaf.model import Entry, Kind, entry_id
from pocketleaf.search.analyzer import TOKEN, analyze_uncached, fold, split_words
from pocketleaf.search.arrays import Array, bounds_of, compact, concat, ranges
from pocketleaf.search.postings import Postings, encode_term

# `path` has the words of the folders; `label` has whole values, such as `ext:md`.
WORD_FIELDS = ("text", "title", "path")
FIELDS = (*WORD_FIELDS, "label")
KINDS = tuple(Kind)
# Every so many words, a checkpoint records the character offset in the text.
CHECKPOINT_STEP = 8
_HEADING = re.compile(r"\s*+# (.*)\n*")

COLUMNS = {
    "id": "S20",
    "key": "u8",
    # The key of the entry that this one is a part of, else its own.
    "parent": "u8",
    "kind": "u1",
    "weight": "f4",
    # A time without a zone is counted as if it were in UTC.
    "time": "f8",
    # When a conversation last went on. For other entries, their time.
    "until": "f8",
    "zoned": "?",
    # The length of a note's header, which makes a poor snippet, in words and in characters.
    "header": "u4",
    "body": "u4",
}


def key_of(identifier: str) -> int:
    """Return an entry's id as a number, which is quicker to look for."""
    return int(identifier[:16], 16)


def name_label(name: str) -> str:
    """Return a label that is equal for `Moving plan`, `moving-plan` and `moving_plan`."""
    return "name:" + " ".join(split_words(name))


def build(entries: Sequence[Entry]) -> dict[str, Array]:
    rows = np.array([_row(entry) for entry in entries], list(COLUMNS.items()))
    arrays = {name: np.ascontiguousarray(rows[name]) for name in COLUMNS}
    for field, read in (("text", _text), ("title", _title), ("path", _path_words)):
        postings, lengths, checkpoints = _invert([read(entry) for entry in entries])
        arrays |= postings.arrays(field) | {f"{field}.length": compact(lengths)}
        if field == "text":
            arrays["checkpoints"] = compact(checkpoints)
    return arrays | _invert_labels([set(_labels(entry)) for entry in entries]).arrays("label")


def merge(segments: Sequence[tuple[dict[str, Array], Array]]) -> dict[str, Array]:
    """Merge segments into one. Each comes with a mask of the documents to keep."""
    starts = bounds_of([int(live.sum()) for _, live in segments])
    numbers = [
        np.where(live, start + live.cumsum() - 1, -1).astype(np.int32)
        for start, (_, live) in zip(starts, segments, strict=False)
    ]
    per_document = [*COLUMNS, *(f"{field}.length" for field in WORD_FIELDS)]
    merged = {name: concat(arrays[name][live] for arrays, live in segments) for name in per_document}
    merged["checkpoints"] = concat(
        arrays["checkpoints"][live.repeat(checkpoint_counts(arrays["text.length"]))]
        for arrays, live in segments
    )
    for field in FIELDS:
        sources = [Postings.from_arrays(field, arrays) for arrays, _ in segments]
        merged |= Postings.merge(list(zip(sources, numbers, strict=True))).arrays(field)
    return merged


def checkpoint_counts(lengths: Array) -> Array:
    return (lengths.astype(np.int64) + CHECKPOINT_STEP - 1) // CHECKPOINT_STEP


def header_length(entry: Entry) -> int:
    """Return the length of the front matter, and of a heading that only repeats the title."""
    if entry.kind is Kind.FILE:
        return 0
    start = len(entry.text) - len(front_matter.split(entry.text)[1])
    heading = _HEADING.match(entry.text, start)
    return heading.end() if heading and heading[1].strip() == entry.title else start


def _row(entry: Entry) -> tuple[object, ...]:
    identifier, zoned = entry.id, entry.time.tzinfo is not None
    header, time = header_length(entry), (entry.time if zoned else entry.time.replace(tzinfo=UTC)).timestamp()
    return (
        identifier,
        key_of(identifier),
        key_of(entry_id(entry.location) if entry.part else identifier),
        KINDS.index(entry.kind),
        entry.weight,
        time,
        max([time, *(period.end for period in entry.facts.conversation.periods[-1:])]),
        zoned,
        len(split_words(entry.text[:header])),
        header,
    )


def _text(entry: Entry) -> str:
    return entry.full_text


def _title(entry: Entry) -> str:
    # A file's name belongs to the entry for the whole file; to those within it, it is a place.
    titles = [] if entry.part else [entry.title]
    if not entry.key:
        titles = (
            [entry.location.name] if entry.title == entry.location.stem else [*titles, entry.location.name]
        )
    return "\n".join(dict.fromkeys([*titles, *entry.tags, *entry.keywords, *entry.facts.when]))


def _path_words(entry: Entry) -> str:
    if entry.part:
        return f"{entry.location.path}\n{entry.title}"
    return entry.location.path if entry.key else entry.location.parent.path


def _labels(entry: Entry) -> Iterator[str]:
    location = entry.location
    yield f"source:{location.source}"
    yield f"path:{fold(str(location))}"
    if location.suffix:
        yield f"ext:{fold(location.suffix[1:])}"
    if len(location.parts) > 1:
        yield f"folder:{location.source}/{location.parts[0]}/"
    for tag in entry.tags:
        yield f"tag:{fold(tag)}"
    if not entry.part:
        yield name_label(entry.title)
    if not entry.key:
        yield f"file:{fold(location.name)}"
        yield from map(name_label, (location.name, location.stem))


def _invert(texts: Sequence[str]) -> tuple[Postings, Array, Array]:
    """Return the postings, each text's length in words, and the checkpoints.

    Python analyzes each distinct token once; NumPy does all that is done per occurrence.
    """
    token_numbers: dict[str, int] = defaultdict(count().__next__)
    tokens, offsets = [], []
    for text in texts:
        pieces = TOKEN.split(text)
        tokens.append(np.fromiter(map(token_numbers.__getitem__, pieces[1::2]), np.int32))
        offsets.append(np.fromiter(map(len, pieces), np.int32).cumsum()[:-1:2])
    token, token_bounds = concat(tokens), bounds_of([len(found) for found in tokens])

    term_numbers: dict[str, int] = defaultdict(count().__next__)
    widths, sizes, numbers, steps = [], [], [], []
    for distinct in token_numbers:
        analysis = analyze_uncached(distinct)
        found = analysis.terms
        widths.append(len(analysis.words))
        sizes.append(len(found))
        for term in found:
            numbers.append(term_numbers[term.text])
            steps.append(term.position)

    word_bounds = bounds_of(np.array(widths, np.int64)[token])
    starts = word_bounds[token_bounds]
    lengths = np.diff(starts)
    marked = checkpoint_counts(lengths)
    marked_words = starts[:-1].repeat(marked) + CHECKPOINT_STEP * ranges(np.zeros_like(marked), marked)
    checkpoints = concat(offsets)[np.searchsorted(word_bounds, marked_words, "right") - 1]

    terms, rank = _sort_terms(list(term_numbers))
    size = np.array(sizes, np.int64)[token]
    occurrence = ranges(bounds_of(sizes)[token], size)
    # One sort of "term, then word" in a single number puts everything in order.
    packed = (rank[np.array(numbers, np.int64)] << 32 | np.array(steps, np.int64))[occurrence]
    packed += word_bounds[:-1].repeat(size)
    packed.sort()
    term_of, word = packed >> 32, packed & 0xFFFFFFFF
    doc = np.arange(len(texts), dtype=np.int32).repeat(lengths)[word]
    first = np.flatnonzero(np.diff(term_of, prepend=-1) | np.diff(doc, prepend=-1))
    postings = Postings.build(
        terms, term_of[first], doc[first], np.diff(first, append=len(doc)), word - starts[doc]
    )
    return postings, lengths, checkpoints


def _invert_labels(labels: Sequence[set[str]]) -> Postings:
    terms, term = _sort_terms([label for found in labels for label in found])
    doc = np.arange(len(labels)).repeat([len(found) for found in labels])
    order = np.argsort(term, kind="stable")
    return Postings.build(terms, term[order], doc[order], np.ones_like(doc), np.zeros_like(doc))


def _sort_terms(texts: Sequence[str]) -> tuple[list[bytes], Array]:
    """Return the distinct terms in order, and each text's index among them."""
    spellings = list(map(encode_term, texts))
    terms = sorted(set(spellings))
    places = {term: place for place, term in enumerate(terms)}
    return terms, np.fromiter(map(places.__getitem__, spellings), np.int64)
