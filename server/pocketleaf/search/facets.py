"""A facet is a filter that would narrow a search, with the number of results that it would leave."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from pocketleaf.search import filters
from pocketleaf.search.analyzer import fold
from pocketleaf.search.arrays import Array, compact, concat
from pocketleaf.search.bm25 import Bm25Scorer
from pocketleaf.search.periods import parse_period
from pocketleaf.search.query import Filter, Query
from pocketleaf.search.results import Facet
from pocketleaf.search.snapshot import IndexSnapshot

VALUES_PER_FIELD = 6
TIMES = (("after", "today"), ("after", "7d"), ("after", "30d"), ("after", "1y"), ("before", "1y"))
# Each filter, and the label that its likely values are taken from.
_LABELS = {"source": "source", "path": "folder", "tag": "tag", "ext": "ext"}


class _LabelValues(NamedTuple):
    names: list[str]
    # One item for each document that has a value.
    value: Array
    docs: Array


def count_facets(scorer: Bm25Scorer, query: Query, docs: Array) -> list[Facet]:
    """Return the facets of the matches in `docs`, which include all parts of each file."""
    file_groups = scorer.snapshot.file_groups[docs]
    total = _count_results(file_groups)
    found: list[Facet] = []
    for one in _candidates(scorer, query, scorer.snapshot.mask(docs)):
        count = _count_results(file_groups[filters.filter_mask(scorer, one, query.now)[docs]])
        # A longer period that holds nothing more is no further choice.
        repeats = bool(found) and one.field == found[-1].field == "after" and count == found[-1].count
        if 0 < count < total and not repeats:
            found.append(Facet(one.field, one.value, count))
    return found


def count_tags(scorer: Bm25Scorer, limit: int) -> list[Facet]:
    """Return the most used tags, in that order."""
    snapshot = scorer.snapshot

    def count(tag: str) -> int:
        return _count_results(snapshot.file_groups[scorer.mask & filters.tag_mask(scorer, tag)])

    found = [Facet("tag", tag, count(tag)) for tag in _most_common(snapshot, "tag", scorer.mask, limit)]
    return sorted(found, key=lambda facet: -facet.count)


def _candidates(scorer: Bm25Scorer, query: Query, matching: Array) -> Iterator[Filter]:
    for field, value in TIMES:
        yield Filter(field, value, period=parse_period(value, query.now.date()))
    for field, label in _LABELS.items():
        for value in _most_common(scorer.snapshot, label, matching, VALUES_PER_FIELD):
            yield Filter(field, fold(value))


def _count_results(file_groups: Array) -> int:
    """Count documents, with all parts of one file as one."""
    split = file_groups[file_groups >= 0]
    return len(file_groups) - len(split) + int(np.count_nonzero(np.bincount(split)))


def _most_common(snapshot: IndexSnapshot, label: str, matching: Array, limit: int) -> list[str]:
    values = snapshot.cache.get(("values", label, None), partial(_values, snapshot, f"{label}:"))
    counts = np.bincount(values.value[matching[values.docs]], minlength=len(values.names))
    return [values.names[at] for at in np.argsort(-counts, kind="stable")[:limit].tolist() if counts[at]]


def _values(snapshot: IndexSnapshot, prefix: str) -> _LabelValues:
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
    return _LabelValues(
        [name.decode().removeprefix(prefix) for name in names], compact(concat(value)), compact(docs)
    )
