"""What an entry's page shows besides its text."""

from dataclasses import dataclass
from datetime import datetime

from pocketleaf.library import diary
from pocketleaf.library.diary import DayEntry
from pocketleaf.memory import related
from pocketleaf.memory.health.stale import why_stale
from pocketleaf.memory.recall import explanations
from pocketleaf.memory.recall.explanations import Explanation
from pocketleaf.memory.related import Succession
from pocketleaf.model import Entry, Kind
from pocketleaf.web.visit import Visit


@dataclass(frozen=True)
class Context:
    time: datetime
    stale: str
    succession: Succession | None
    origins: list[DayEntry]
    around: list[DayEntry]
    ranking: Explanation | None


def context_of(visit: Visit, entry: Entry) -> Context:
    access, zone = visit.access, visit.now.tzinfo
    origins = related.origins(access, entry, zone)
    named = {origin.entry.id for origin in origins}
    # Instructions and skills are not the work of one day.
    around = [] if entry.kind in (Kind.INSTRUCTIONS, Kind.SKILL) else related.around(access, entry, zone)
    return Context(
        diary.clock_time(entry, zone),
        why_stale(access, entry, visit.now),
        related.succession(access, entry) if entry.kind is Kind.DECISION else None,
        origins,
        [day_entry for day_entry in around if day_entry.entry.id not in named],
        explanations.explain(access, entry),
    )
