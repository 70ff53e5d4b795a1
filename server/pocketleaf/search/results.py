"""What a search gives back."""

from dataclasses import dataclass, field

from pocketleaf.model import Entry, Kind
from pocketleaf.search.facets import Facet
from pocketleaf.search.query import Query
from pocketleaf.search.snippets import Snippet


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
