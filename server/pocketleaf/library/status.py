"""How the sources stand, and how far indexing has come."""

from collections.abc import Collection
from dataclasses import dataclass

from pocketleaf.catalog.meaning_queue import MeaningState
from pocketleaf.catalog.sources import SourceState
from pocketleaf.errors import Rebuilding
from pocketleaf.library.access import Access


@dataclass(frozen=True)
class Status:
    sources: list[SourceState]
    # Some source has not been listed to its end since a scan was last asked for.
    scanning: bool
    # Files and entries that are found but not yet searchable.
    waiting: int
    meaning: MeaningState

    @property
    def idle(self) -> bool:
        return not self.scanning and not self.waiting

    @property
    def settled(self) -> bool:
        """Idle, and searchable by meaning too where that is on."""
        return self.idle and not self.meaning.busy

    @property
    def files(self) -> int:
        return sum(source.files for source in self.sources)

    @property
    def indexed(self) -> int:
        return max(self.files - self.waiting, 0)


def status(access: Access) -> Status:
    tickets = dict(access.library.supervisor.tickets)
    semantic = access.library.settings.semantic
    meaning = MeaningState(starting=semantic)
    # Even a count would tell that someone is writing in a hidden source.
    only = None if access.library.sources.keys() <= set(access.readable) else access.readable
    try:
        # In the order that work flows, so that none slips between the two questions.
        known = access.catalog.sources.states()
        queued = access.catalog.index_queue.waiting(only)
        meaning = access.catalog.meaning_queue.state(only) if semantic else meaning
    except Rebuilding:
        known, queued = {}, 0
    sources = [known.get(name) or SourceState(name) for name in access.source_names()]
    return Status(
        sources,
        scanning=any(source.ticket != tickets.get(source.name, source.ticket) for source in sources),
        waiting=queued + sum(source.unread for source in sources if source.online),
        meaning=meaning,
    )


def scan_now(access: Access, only: Collection[str] = ()) -> None:
    access.library.supervisor.scan(access.source_names(only))
