"""A word may name an entry's kind, file type or project, and so describe it without standing in it."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pocketleaf.model import Kind
from pocketleaf.search.arrays import Array
from pocketleaf.search.documents import key_of
from pocketleaf.search.english import stem
from pocketleaf.search.query import Clause, Query
from pocketleaf.search.snapshot import IndexSnapshot


def _by_stem(values: dict[str, str]) -> dict[str, list[str]]:
    return {stem(word): value.split() for words, value in values.items() for word in words.split()}


_KINDS = _by_stem(
    {
        "memory learn remember": Kind.MEMORY,
        "decision adr decide": Kind.DECISION,
        "conversation chat session transcript agent": Kind.TRANSCRIPT,
        "instructions rules": Kind.INSTRUCTIONS,
        "diary journal": Kind.DIARY,
        "note": Kind.NOTE,
        "skill": Kind.SKILL,
        "reflection": Kind.REFLECTION,
    }
)
_ENDINGS = _by_stem(
    {
        "photo picture image": "jpg jpeg png heic heif hif webp gif avif "
        "dng cr2 cr3 nef nrw arw sr2 raf orf rw2 rwl pef srw",
        "video": "mp4 mov webm mkv m4v avi 3gp mpg wmv",
        "spreadsheet": "xlsx xls ods csv",
        "pdf": "pdf",
    }
)


class ProjectLookup(NamedTuple):
    """The index knows no projects, as they change without any entry changing. The catalog is asked."""

    # Gives, for a name or an id, values that stand for its entries. There are none if it is no project's.
    clues: Callable[[str], tuple[str, ...] | None] = lambda _: ()
    entry_ids: Callable[[Collection[str]], Iterable[str]] = lambda _: ()


class Described(NamedTuple):
    clauses: tuple[Clause, ...]
    mask: Array


def project_mask(snapshot: IndexSnapshot, projects: ProjectLookup, name: str) -> Array | None:
    """Mark a project's entries and their parts, or return None if no project is so called."""
    if not (clues := projects.clues(name)):
        return None

    def compute() -> Array:
        keys = np.fromiter(map(key_of, projects.entry_ids(clues)), np.uint64)
        return np.isin(snapshot.column("parent"), keys)

    return snapshot.cache.get(("project", clues), compute)


def described_by(snapshot: IndexSnapshot, projects: ProjectLookup, query: Query) -> Iterator[Described]:
    """Yield the documents that each word, or each two words, describe without having to stand in them."""
    quoted = {word for phrase in query.phrases for word in phrase}
    clauses = [each for each in query.clauses if not each.period and each.words[0].text not in quoted]
    for run in (*((clause,) for clause in clauses), *pairwise(clauses)):
        name = " ".join((clause.compound or clause.words[0]).text for clause in run)
        if (mask := project_mask(snapshot, projects, name)) is not None:
            yield Described(run, mask)
        # Alone, `memory` is a word to look for.
        elif len(query.clauses) > 1 and (kinds := _KINDS.get(stem(name))):
            yield Described(run, snapshot.kind_mask(list(map(Kind, kinds))))
        elif len(query.clauses) > 1 and (endings := _ENDINGS.get(stem(name))):
            docs = (snapshot.with_label(f"ext:{ending}") for ending in endings)
            yield Described(run, snapshot.mask(*docs))
