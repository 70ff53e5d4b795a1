"""These types are what a search returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pocketleaf.model import Entry, Kind
from pocketleaf.search.query import Query, format_filter

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Snippet:
    text: str
    spans: Sequence[Span] = ()


@dataclass(frozen=True, slots=True)
class Facet:
    field: str
    value: str
    count: int

    @property
    def typed(self) -> str:
        return format_filter(self.field, self.value)


@dataclass(frozen=True)
class Candidates:
    ids: list[str] = field(default_factory=list)
    # Of the entries that were looked among: how many have each word, their number, and their length in words.
    frequencies: dict[str, int] = field(default_factory=dict)
    total: int = 0
    average_length: float = 0.0


@dataclass(frozen=True, slots=True)
class Hit:
    entry: Entry
    snippet: Snippet
    # The snippet is the passage that is closest in meaning, and may have none of the words.
    by_meaning: bool = False


@dataclass(frozen=True)
class Results:
    # What was searched for. It differs from what was typed if a typo was corrected.
    query: Query
    corrected: bool = False
    hits: list[Hit] = field(default_factory=list)
    total: int = 0
    # Counted before the results are narrowed to some kinds.
    kinds: dict[Kind, int] = field(default_factory=dict)
    facets: list[Facet] = field(default_factory=list)
