"""A finding is something about a memory that deserves a look."""

from dataclasses import dataclass
from enum import StrEnum

from pocketleaf.model import Entry

# Each check looks at this many entries at most, the newest.
MAX_CHECKED = 5000


class Problem(StrEnum):
    SECRET = "Secrets"
    OVERLONG = "Too long to be read"
    DEAD_LINE = "Lines that point at nothing"
    UNLISTED = "Topics that nothing points at"
    DUPLICATE = "Near-duplicates"
    STALE = "Stale"


@dataclass(frozen=True)
class Finding:
    problem: Problem
    entry: Entry
    reason: str
    # In the entry's file.
    line: int | None = None
    others: tuple[Entry, ...] = ()
    # The file that a line points at.
    path: str = ""
