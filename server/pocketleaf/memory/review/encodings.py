"""A person chooses a file's encoding. The letters that this changes are no change of an agent's."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

from pocketleaf.content.encodings import CHOICES
from pocketleaf.content.revisions.wording import Wording
from pocketleaf.errors import BadInput, Unreadable
from pocketleaf.library.access import Access
from pocketleaf.memory.review.decide import rewrites
from pocketleaf.memory.review.observe.writes import observe_file, read_entries
from pocketleaf.memory.review.tables import ReviewStore
from pocketleaf.model import Entry, Location

T = TypeVar("T")

# What stands between such words is the same in every encoding.
_WORD = re.compile(r'[^\0- "]+')


class _Reading(NamedTuple):
    entries: list[Entry]
    # Of each saved version.
    words: list[list[str]]


def choose_encoding(access: Access, location: Location, member: str, encoding: str) -> None:
    """Have a file, or a member of it, read in this encoding from now on. An empty one has it guessed."""
    access.grant.require_right(location)
    if encoding and encoding not in CHOICES:
        raise BadInput(f"encoding has to be one of: {', '.join(CHOICES)}.")
    original, reviews = access.original(location), ReviewStore(access.grant)
    with reviews.read() as tables:
        is_tracked = not member and bool(tables.entries.ids_in(original))
    if is_tracked:
        _choose_for_memories(access, original, encoding)
    else:
        access.store_encoding(location, member, encoding)
    access.reread(location)
    access.reread_aliases(location, ())
    access.reindex(location)


def _choose_for_memories(access: Access, location: Location, encoding: str) -> None:
    """Respell what was accepted or is wanted too, or a decision would write the misread letters."""
    observe_file(access, location)
    reviews, before = ReviewStore(access.grant), _read(access, location)
    with reviews.read() as tables:
        tracked = tables.entries.get([entry.id for entry in before.entries])
    access.store_encoding(location, "", encoding)
    after = _read(access, location)
    respell = _respeller(before, after)
    with reviews.write() as tables:
        tables.versions.outdate_readings(location)
        # A key may be made of an entry's words, so entries are paired by their order.
        for old, new in _pairs(before.entries, after.entries):
            if was := tracked.get(old.id):
                now = replace(was, entry=replace(new, changed=was.entry.changed), diff_summary=None)
                now = now.with_review(
                    accepted=respell(was.review.accepted), wanted=respell(was.review.wanted)
                )
                tables.entries.succeed(old.id, now)


def _read(access: Access, location: Location) -> _Reading:
    entries: list[Entry] = []
    with suppress(Unreadable):
        entries = read_entries(access.source(location.source).open(location.path))
    return _Reading(entries, list(map(_WORD.findall, rewrites.earlier_texts(access, location)())))


def _pairs(before: list[T], after: list[T]) -> Iterable[tuple[T, T]]:
    return zip(before, after, strict=True) if len(before) == len(after) else ()


def _respeller(before: _Reading, after: _Reading) -> Callable[[Wording | None], Wording | None]:
    spelling = {
        old: new
        for versions in _pairs(before.words, after.words)
        for old, new in _pairs(*versions)
        if old != new
    }

    def respelled(text: str) -> str:
        return _WORD.sub(lambda word: spelling.get(word[0], word[0]), text)

    return lambda wording: (
        wording
        and Wording(
            respelled(wording.text), {label: respelled(value) for label, value in wording.fields.items()}
        )
    )
