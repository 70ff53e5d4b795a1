"""These functions compute which documents a query's filters, phrases and exclusions let through."""

from collections import defaultdict
from datetime import date, datetime

import numpy as np

from pocketleaf.model import Kind
from pocketleaf.search.analyzer import fold
from pocketleaf.search.arrays import Array, concat, ranges
from pocketleaf.search.bm25 import Bm25Scorer
from pocketleaf.search.context import project_mask
from pocketleaf.search.documents import KINDS
from pocketleaf.search.phrases import find_phrase
from pocketleaf.search.query import Filter, Query, Word
from pocketleaf.search.snapshot import IndexSnapshot

DAY = 86400
# An entry has only one value of these, so naming several means any of them.
_ALTERNATIVES = ("kind", "source", "project", "ext")


def query_mask(scorer: Bm25Scorer, query: Query) -> Array:
    snapshot, mask = scorer.snapshot, scorer.mask
    alternatives = defaultdict(list)
    for one in query.filters:
        passes = filter_mask(scorer, one, query.now)
        if one.field in _ALTERNATIVES and not one.negated:
            alternatives[one.field].append(passes)
        else:
            mask = mask & (~passes if one.negated else passes)
    for masks in alternatives.values():
        mask = mask & np.logical_or.reduce(masks)
    for phrase in query.phrases:
        mask = mask & snapshot.mask(find_phrase(snapshot, phrase).docs)
    for words in query.excluded:
        unwanted = scorer.score_word(Word(words[0])) if len(words) == 1 else find_phrase(snapshot, words)
        mask = mask & ~snapshot.mask(unwanted.docs)
    return mask


def local_days(snapshot: IndexSnapshot, now: datetime, column: str = "time") -> Array:
    """Return each document's `time` or `until` on the reader's clock, in days since 1970."""
    offset = shift.total_seconds() if (shift := now.utcoffset()) else 0.0

    def compute() -> Array:
        days: Array = (snapshot.column(column) + np.where(snapshot.column("zoned"), offset, 0)) / DAY
        return days

    return snapshot.cache.get(("days", offset, column), compute)


def day_number(day: date) -> int:
    return (day - date(1970, 1, 1)).days


def since_mask(snapshot: IndexSnapshot, day: date, now: datetime) -> Array:
    """Mark the documents from that day or later, using the offset that the zone had on that day."""
    midnight = datetime(day.year, day.month, day.day, tzinfo=now.tzinfo)
    return local_days(snapshot, midnight) >= day_number(day)


def filter_mask(scorer: Bm25Scorer, one: Filter, now: datetime) -> Array:
    snapshot = scorer.snapshot
    if one.period:
        later = since_mask(snapshot, one.period.first, now)
        return later if one.field == "after" else ~later
    match one.field:
        case "kind":
            return np.equal(snapshot.column("kind"), KINDS.index(Kind(one.value)))
        case "source":
            docs = [
                snapshot.with_label(f"source:{name}") for name in scorer.sources if fold(name) == one.value
            ]
        case "project":
            mask = project_mask(snapshot, scorer.projects, one.value)
            return snapshot.mask() if mask is None else mask
        case "tag":
            return tag_mask(scorer, one.value)
        case "ext" if "." not in one.value:
            docs = [snapshot.with_label(f"ext:{one.value}")]
        case _:
            text = f".{one.value}" if one.field == "ext" else one.value
            docs = [with_path(snapshot, text)]
    return snapshot.mask(*docs)


def tag_mask(scorer: Bm25Scorer, tag: str) -> Array:
    snapshot = scorer.snapshot
    nested = snapshot.docs("label", lambda labels: labels.starting(f"tag:{tag}/"))
    # Not every format takes the `#words` in its text for tags.
    return snapshot.mask(snapshot.with_label(f"tag:{tag}"), nested, scorer.score_word(Word(f"#{tag}")).docs)


def with_path(snapshot: IndexSnapshot, text: str) -> Array:
    """Return the documents that have the text anywhere in their source's name and path."""
    return snapshot.cache.get(("path", text, None), lambda: _with_path(snapshot, text))


def _with_path(snapshot: IndexSnapshot, text: str) -> Array:
    found = []
    for labels, start in snapshot.field("label"):
        terms = labels.containing(text, "path:")
        first = labels.term_bounds[terms].astype(np.intp)
        found.append(
            labels.docs[ranges(first, labels.term_bounds[terms + 1] - first)].astype(np.intp) + start
        )
    return concat(found)
