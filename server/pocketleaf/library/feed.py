"""The feed lists what changed last, and folds bursts of changes into one row."""

import math
import posixpath
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from pocketleaf.catalog.timeline import AreaChanges, ChangeFilter, Position, Timeline
from pocketleaf.errors import NoSpace
from pocketleaf.library import cursors
from pocketleaf.library.access import Access
from pocketleaf.model import Entry, Kind, Location, Page

# Changes no more than this many seconds apart are one wave. A wave's changes in one top folder fold.
WAVE_GAP = 30.0
BURST_SIZE = 6
BURST_SAMPLE = 4
MAX_NEWS = 99
# After this many seconds away, a look at the feed is a new visit.
VISIT_GAP = 30 * 60


@dataclass(frozen=True)
class FeedFilter:
    """This chooses the changes to show. With `area` and the two times, they are those of one burst."""

    sources: Collection[str] = ()
    kinds: Sequence[Kind] = ()
    area: str | None = None
    oldest: float | None = None
    newest: float | None = None


@dataclass(frozen=True)
class Burst:
    tally: AreaChanges
    sample: list[Entry]

    @property
    def changed(self) -> float:
        return self.tally.newest

    @property
    def id(self) -> str:
        return self.sample[0].id

    @property
    def location(self) -> Location:
        """Return the deepest folder that holds all of the burst, or the one file that does."""
        return Location(
            self.tally.source, posixpath.commonpath([self.tally.first_path, self.tally.last_path])
        )


def recent(access: Access, scope: FeedFilter, cursor: str | None, limit: int) -> Page[Entry]:
    entries = _timeline(access, scope).entries(_selection(scope), cursors.decode(cursor), limit + 1)
    return cursors.page(entries, limit, _position)


def folded(access: Access, scope: FeedFilter, cursor: str | None, limit: int) -> Page[Entry | Burst]:
    rows = _fold(_timeline(access, scope), _selection(scope), cursors.decode(cursor))
    return cursors.page(list(islice(rows, limit + 1)), limit, _position)


def count_since(access: Access, scope: FeedFilter, since: float) -> int:
    newer = _selection(replace(scope, oldest=math.nextafter(since, math.inf)))
    return _timeline(access, scope).count(newer, MAX_NEWS + 1)


def has_kinds(access: Access, kinds: Sequence[Kind]) -> bool:
    return access.catalog.timeline.has_kinds(kinds)


def seen_before(access: Access, newest: float | None) -> float:
    """Return the time up to which the person had seen the feed. `newest` is what they see now, if given.

    The time stays put while they open things and come back, and moves when there is something new.
    """
    preferences, now = access.preferences, time.time()
    line, shown, visited = preferences.get("feed", (0.0, 0.0, 0.0))
    if newest is None:
        return float(shown if now - visited > VISIT_GAP else line)
    if newest > shown or now - visited > VISIT_GAP:
        line = shown
        with suppress(NoSpace):
            preferences.set("feed", (line, max(newest, shown), now))
    return float(line)


def _timeline(access: Access, scope: FeedFilter) -> Timeline:
    return access.only(scope.sources).catalog.timeline


def _selection(scope: FeedFilter) -> ChangeFilter:
    return ChangeFilter(scope.kinds, scope.area, scope.oldest, scope.newest)


def _position(row: Entry | Burst) -> Position:
    return row.changed, row.id


def _fold(timeline: Timeline, selection: ChangeFilter, before: Position | None) -> Iterator[Entry | Burst]:
    while following := timeline.entries(selection, before, 1):
        changed = following[0].changed
        oldest = _wave_end(timeline, selection, changed, newest=False)
        wave = replace(selection, oldest=oldest, newest=_wave_end(timeline, selection, changed, newest=True))
        # Each area's first row is no newer than its newest change, so areas are opened only as needed.
        ready: list[Entry | Burst] = []
        for tally in sorted(timeline.changes_by_area(wave), key=lambda tally: tally.newest, reverse=True):
            while ready and ready[-1].changed > tally.newest:
                yield ready.pop()
            if not before or (tally.newest if tally.count >= BURST_SIZE else tally.oldest) <= before[0]:
                ready += (
                    row for row in _rows(timeline, wave, tally) if not before or _position(row) < before
                )
                ready.sort(key=_position)
        yield from reversed(ready)
        before = (oldest, "")


def _rows(timeline: Timeline, wave: ChangeFilter, tally: AreaChanges) -> Sequence[Entry | Burst]:
    area = replace(wave, source=tally.source, area=tally.area, oldest=tally.oldest, newest=tally.newest)
    if tally.count < BURST_SIZE:
        return timeline.entries(area, None, BURST_SIZE)
    sample = timeline.entries(area, None, BURST_SAMPLE)
    return [Burst(tally, sample)] if sample else []


def _wave_end(timeline: Timeline, selection: ChangeFilter, changed: float, *, newest: bool) -> float:
    """Follow the changes forwards or backwards in time, until the next is more than a gap away."""
    while True:
        near = replace(selection, oldest=changed - WAVE_GAP, newest=changed + WAVE_GAP)
        edge = timeline.edge(near, newest=newest)
        if edge is None or (edge <= changed if newest else edge >= changed):
            return changed
        changed = edge
