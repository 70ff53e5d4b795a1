"""The filters that would narrow a search, each with the number of results that it would leave."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from pocketleaf.search import filters
from pocketleaf.search.analyzer import fold
from pocketleaf.search.arrays import Array, joined
from pocketleaf.search.periods import parse_period
from pocketleaf.search.query import Filter, Query, written
from pocketleaf.search.scope import Scope
from pocketleaf.search.snapshot import Snapshot

VALUES_PER_FIELD = 6
TIMES = (("after", "today"), ("after", "7d"), ("after", "30d"), ("after", "1y"), ("before", "1y"))
# Each filter, and the label that its likely values are taken from.
_LABELS = {"source": "source", "path": "folder", "tag": "tag", "ext": "ext"}


@dataclass(frozen=True, slots=True)
class Facet:
    field: str
    value: str
    count: int

    @property
    def typed(self) -> str:
        return written(self.field, self.value)


@dataclass(frozen=True)
class _Values:
    names: list[str]
    # One item for each document that has a value.
    value: Array
    docs: Array

    @property
    def nbytes(self) -> int:
        return self.value.nbytes + self.docs.nbytes + 80 * len(self.names)


def narrowing(scope: Scope, query: Query, docs: Array) -> list[Facet]:
    """`docs` are the matches, with all parts of each file."""
    families = scope.snapshot.families[docs]
    total = _results(families)
    found: list[Facet] = []
    for one in _candidates(scope, query, scope.snapshot.mask(docs)):
        count = _results(families[filters.passing(scope, one, query.now)[docs]])
        # A longer stretch of time that holds nothing more is no further choice.
        repeats = bool(found) and one.field == found[-1].field == "after" and count == found[-1].count
        if 0 < count < total and not repeats:
            found.append(Facet(one.field, one.value, count))
    return found


def tags(scope: Scope, limit: int) -> list[Facet]:
    """The most used first."""
    snapshot = scope.snapshot

    def count(tag: str) -> int:
        return _results(snapshot.families[scope.mask & filters.tagged(scope, tag)])

    found = [Facet("tag", tag, count(tag)) for tag in _commonest(snapshot, "tag", scope.mask, limit)]
    return sorted(found, key=lambda facet: -facet.count)


def _candidates(scope: Scope, query: Query, matching: Array) -> Iterator[Filter]:
    for field, value in TIMES:
        yield Filter(field, value, period=parse_period(value, query.now.date()))
    for field, label in _LABELS.items():
        for value in _commonest(scope.snapshot, label, matching, VALUES_PER_FIELD):
            yield Filter(field, fold(value))


def _results(families: Array) -> int:
    """A file's parts count once."""
    split = families[families >= 0]
    return len(families) - len(split) + (int(np.count_nonzero(np.bincount(split))) if len(split) else 0)


def _commonest(snapshot: Snapshot, label: str, among: Array, limit: int) -> list[str]:
    values = snapshot.cache.get(("values", label, None), partial(_values, snapshot, f"{label}:"))
    counts = np.bincount(values.value[among[values.docs]], minlength=len(values.names))
    return [values.names[at] for at in np.argsort(-counts, kind="stable")[:limit].tolist() if counts[at]]


def _values(snapshot: Snapshot, prefix: str) -> _Values:
    found = [(labels, labels.starting(prefix), start) for labels, start in snapshot.field("label")]
    names = sorted({term for labels, terms, _ in found for term in labels.terms(terms)})
    numbers = {name: number for number, name in enumerate(names)}
    value = [
        np.array([numbers[term] for term in labels.terms(terms)], np.int32).repeat(
            np.diff(labels.term_bounds[terms.start : terms.stop + 1])
        )
        for labels, terms, _ in found
    ]
    docs = snapshot.docs("label", lambda labels: labels.starting(prefix))
    return _Values([name.decode().removeprefix(prefix) for name in names], joined(value), docs)
