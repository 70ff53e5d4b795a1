"""A query may say which entry it wants: by its name, or by its project, folder, kind and time."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from pocketleaf.search.analyzer import fold, split_words
from pocketleaf.search.arrays import Array, concat
from pocketleaf.search.bm25 import Bm25Scorer
from pocketleaf.search.context import Described
from pocketleaf.search.documents import name_label
from pocketleaf.search.filters import with_path
from pocketleaf.search.query import Clause, Query

# Every word is in the title or tells the project, folder, kind or time: `adr 23`, `garden decisions`.
DESCRIBED_TIER = 300
# Some words are the name, and the others tell where it is: `garden readme`.
PLACED_NAME_TIER = 600
NAME_TIER = 1000
# The nearness to a period of what came about a day later.
NEAR = 0.98
_MAX_DEPTH = 50

_all, _any = np.logical_and.reduce, np.logical_or.reduce


def name_tiers(
    scorer: Bm25Scorer, query: Query, described: Sequence[Described], nearness: Sequence[Array]
) -> Array:
    """Return the tiers that each document gains. `nearness` has an array for each of the query's periods."""
    snapshot = scorer.snapshot
    tiers = np.zeros(snapshot.size, np.int16)
    context = {clause: snapshot.mask() for clause in query.clauses if not clause.period}
    for each in described:
        for clause in each.clauses:
            context[clause] |= each.mask
    in_time = [near >= 1 for near in nearness]
    if context and not query.question:
        placed = {each: mask | _in_field(scorer, query, each, "path") for each, mask in context.items()}
        titled = {each: _in_field(scorer, query, each, "title") for each in context}
        fits = _all([*(placed[each] | titled[each] for each in context), *in_time])
        tiers[fits & _any(list(titled.values()))] = DESCRIBED_TIER
        for docs in _placed_names(scorer, query, placed):
            # Of several files of one name, the one nearest the top is usually meant.
            tiers[docs] = PLACED_NAME_TIER - np.minimum(
                snapshot.column("path.length")[docs], _MAX_DEPTH
            ).astype(int)
    if described and len(query.clauses) > 1:
        # As in "what did the agent do last night?". What was close to that time follows.
        near = _all([*context.values(), *(each >= NEAR for each in nearness)])
        tiers[near] = np.maximum(tiers[near], DESCRIBED_TIER)
        tiers[_all([near, *in_time])] += 1
    np.add.at(tiers, _named(scorer, query.free_text, query.clauses), NAME_TIER)
    return tiers


def _placed_names(scorer: Bm25Scorer, query: Query, placed: Mapping[Clause, Array]) -> Iterator[Array]:
    """Yield the entries whose name is the query's start or end, and that the rest of the query places."""
    typed = query.free_text.split()
    for at in range(1, len(typed)):
        for name, rest in ((typed[:at], typed[at:]), (typed[at:], typed[:at])):
            words = set(split_words(" ".join(rest)))
            around = [each for each in placed if each.words[0].text in words]
            docs = _named(scorer, " ".join(name), [each for each in placed if each not in around])
            if around and len(docs):
                yield docs[_all([placed[each][docs] for each in around])]


def _in_field(scorer: Bm25Scorer, query: Query, clause: Clause, field: str) -> Array:
    """Mark the documents that have a clause in one field, however they write it."""
    snapshot = scorer.snapshot
    whole = [each.words[0] for each in query.variants if clause in each.clauses and not each.phrase]
    whole += [clause.compound] if clause.compound else []
    mask = snapshot.mask(*(scorer.docs_with(word, field) for word in whole))
    if not _has_symbol(clause):
        mask |= _all([snapshot.mask(scorer.docs_with(word, field)) for word in clause.words])
    return mask


def _has_symbol(clause: Clause) -> bool:
    """Tell whether a clause means something other than its words do, as `C++` and `@sam` do."""
    return clause.compound is not None and clause.compound.text.strip("@#$+") != clause.compound.text


def _named(scorer: Bm25Scorer, name: str, clauses: Sequence[Clause]) -> Array:
    """Return the entries with this title, and then the files with this name or whose path ends like this."""
    snapshot = scorer.snapshot
    titled = snapshot.with_label(name_label(name))
    for compound in (clause.compound for clause in clauses if clause.compound and _has_symbol(clause)):
        titled = np.intersect1d(titled, scorer.docs_with(compound, "title"))
    folder, _, file_name = fold(name).removeprefix("./").rpartition("/")
    files = snapshot.with_label(f"file:{file_name}")
    if folder and len(files):
        files = np.intersect1d(files, with_path(snapshot, f"{folder}/{file_name}"))
    return concat([titled, files])
