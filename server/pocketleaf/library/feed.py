"""The feed lists what changed last, and folds a project's work, or a burst of changes, into one row."""

import heapq
import math
import posixpath
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from pocketleaf.catalog.photos import Role, role_of, shared_name
from pocketleaf.catalog.timeline import AreaChanges, ChangeFilter, Position, Timeline
from pocketleaf.errors import NoSpace
from pocketleaf.filetypes.registry import type_by_name
from pocketleaf.library import cursors, muting
from pocketleaf.library.access import Access
from pocketleaf.library.work import ProjectWork, Work
from pocketleaf.model import Entry, Kind, Location, Page, Project, Subfolder

# Changes no more than this many seconds apart are one wave. A wave's changes in one top folder fold.
WAVE_GAP = 30.0
BURST_SIZE = 6
BURST_SAMPLE = 4
# The times of so many changes are read at once, which is a page's worth.
LOOK_AHEAD = 32
MAX_NEWS = 99
# After this many seconds away, a look at the feed is a new visit.
VISIT_GAP = 30 * 60

_COMPANIONS = (Role.RAW, Role.CLIP, Role.SIDECAR)


@dataclass(frozen=True)
class FeedFilter:
    """This chooses the changes to show. With `area` and the two times, they are those of one burst."""

    sources: Collection[str] = ()
    kinds: Sequence[Kind] = ()
    area: str | None = None
    oldest: float | None = None
    newest: float | None = None
    project: Project | None = None
    # Whether the person's muted folders are left out. Asking for a source unmutes it.
    mutes: bool = False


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
    entries = _timeline(access, scope).entries(_selection(access, scope), cursors.decode(cursor), limit + 1)
    return cursors.page(entries, limit, _position)


Row = Entry | Burst | Work


def folded(access: Access, scope: FeedFilter, cursor: str | None, limit: int, seen: float = 0.0) -> Page[Row]:
    """Work that goes on past an earlier visit, up to which the person has `seen` the feed, is cut there."""
    scope, before = replace(scope, mutes=True), cursors.decode(cursor)
    spans = [scope]
    if seen and time.time() - seen > VISIT_GAP:
        spans = [replace(scope, oldest=math.nextafter(seen, math.inf)), replace(scope, newest=seen)]
    streams: list[Iterator[Row | Position]] = [
        _project_rows(access, project, span, changed, before)
        for project, changed in changed_projects(access, scope).items()
        for span in spans
        if changed >= (span.oldest or 0)
    ]
    if not scope.project:
        streams.append(_fold(_timeline(access, scope), _outside_projects(access, scope), before))
    merged = heapq.merge(*streams, key=_position, reverse=True)
    rows = (row for row in merged if not isinstance(row, tuple))
    return cursors.page(list(islice(rows, limit + 1)), limit, _position)


def shown_projects(access: Access, only: Project | None) -> dict[Project, float]:
    """Return the last change in the one project that is asked for, or else in each that is not hidden."""
    changes = access.projects.last_changes().items()
    return {
        project: changed for project, changed in changes if (project == only if only else not project.hidden)
    }


def changed_projects(access: Access, scope: FeedFilter) -> dict[Project, float]:
    """Return the shown projects that may have work in the scope, each with a time that none is after."""
    shown = shown_projects(access, scope.project)
    if not (shown and (scope.kinds or scope.sources)):
        return shown
    clues = [clue for project in shown for clue in project.clues]
    last = _timeline(access, scope).last_changes(replace(_selection(access, scope), clues=clues))
    found = {}
    for project, changed in shown.items():
        has_commits = Kind.FILE in (scope.kinds or Kind) and any(
            not scope.sources or each.source in scope.sources for each in project.repositories
        )
        if times := [changed] if has_commits else [last[clue] for clue in project.clues if clue in last]:
            found[project] = max(times)
    return found


def work_in(access: Access, project: Project, scope: FeedFilter) -> ProjectWork:
    return ProjectWork(access.only(scope.sources), project, _selection(access, replace(scope, mutes=True)))


def newest_change(access: Access, scope: FeedFilter) -> float:
    """Return the time of the feed's first row, or 0 if it has none."""
    scope, newest = replace(scope, mutes=True), 0.0
    if not scope.project:
        newest = _timeline(access, scope).edge(_outside_projects(access, scope), newest=True) or 0.0
    for project, changed in changed_projects(access, scope).items():
        if changed > newest:
            newest = work_in(access, project, scope).edge(newest, math.inf, newest=True) or newest
    return newest


def count_since(access: Access, scope: FeedFilter, since: float) -> int:
    """Count the changes that the feed would show above this time. Commits alone count as one."""
    newer = replace(_shown_changes(access, scope), oldest=math.nextafter(since, math.inf))
    return _timeline(access, scope).count(newer, MAX_NEWS + 1) or int(newest_change(access, scope) > since)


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


def _selection(access: Access, scope: FeedFilter) -> ChangeFilter:
    muted = muting.muted(access) if scope.mutes else []
    return ChangeFilter(
        scope.kinds,
        scope.area,
        scope.oldest,
        scope.newest,
        clues=scope.project.clues if scope.project else None,
        muted=[
            Subfolder(each.source, each.path)
            for each in muted
            if each.path or each.source not in scope.sources
        ],
        with_subagents=False,
        # Only for a card's files: over all of time, the comparison would read the whole project.
        nested=access.nested_sources if scope.project and scope.oldest and scope.newest else (),
    )


def _shown_changes(access: Access, scope: FeedFilter) -> ChangeFilter:
    selection = _selection(access, replace(scope, mutes=True))
    hidden = [each for each in access.projects.all() if each.hidden]
    return selection if scope.project else replace(selection, clues=access.projects.clues_outside(hidden))


def _outside_projects(access: Access, scope: FeedFilter) -> ChangeFilter:
    clues = access.projects.clues_outside(access.projects.last_changes())
    return replace(_selection(access, scope), clues=clues)


def _position(row: Row | Position) -> Position:
    return row if isinstance(row, tuple) else (row.changed, row.id)


def _project_rows(
    access: Access, project: Project, scope: FeedFilter, changed: float, before: Position | None
) -> Iterator[Row | Position]:
    """Yield first a position that no row is above, so that nothing is asked until the list gets there."""
    latest = min(changed, before[0] if before else math.inf, scope.newest or math.inf)
    yield latest, "~"
    for work in work_in(access, project, scope).stretches(latest):
        own = sorted([*work.memories, *work.file_sample], key=_position, reverse=True)
        rows: Sequence[Row] = own if _keeps_own_rows(work) else [work]
        yield from (row for row in rows if not before or _position(row) < before)


def _keeps_own_rows(work: Work) -> bool:
    """Tell whether the work is so little that its notes, documents or photos say more on their own cards."""
    count = len(work.memory_names) + len(work.file_sample)
    most = BURST_SIZE - 1 if work.project.has_only_files else 1
    return not (work.conversations or work.commits or count > most or any(map(_is_code, work.file_sample)))


def _is_code(entry: Entry) -> bool:
    label = type_by_name(entry.location).label
    return entry.kind is Kind.FILE and (label is None or label.icon == "code")


def _fold(timeline: Timeline, selection: ChangeFilter, before: Position | None) -> Iterator[Entry | Burst]:
    # A cursor may point into a wave, which then has more changes above it.
    is_between_waves = before is None
    while times := timeline.times(selection, before, LOOK_AHEAD):
        if is_between_waves and (oldest := _end_of_small_waves(times)) is not None:
            yield from timeline.entries(replace(selection, oldest=oldest), before, LOOK_AHEAD)
        else:
            oldest, newest = timeline.wave_around(selection, times[0], WAVE_GAP)
            yield from _fold_wave(timeline, replace(selection, oldest=oldest, newest=newest), before)
        before, is_between_waves = (oldest, ""), True


def _end_of_small_waves(times: list[float]) -> float | None:
    """Return how far back these times are whole waves that are too small to hold a burst."""
    end, size = None, 0
    for time_above, time_below in pairwise(times if len(times) == LOOK_AHEAD else [*times, -math.inf]):
        if (size := size + 1) == BURST_SIZE:
            break
        if time_below < time_above - WAVE_GAP:
            end, size = time_above, 0
    return end


def _fold_wave(timeline: Timeline, wave: ChangeFilter, before: Position | None) -> Iterator[Entry | Burst]:
    # Each area's first row is no newer than its newest change, so areas are opened only as needed.
    ready: list[Entry | Burst] = []
    for tally in timeline.changes_by_area(wave):
        while ready and ready[-1].changed > tally.newest:
            yield ready.pop()
        if not before or (tally.newest if tally.count >= BURST_SIZE else tally.oldest) <= before[0]:
            ready += (row for row in _rows(timeline, wave, tally) if not before or _position(row) < before)
            ready.sort(key=_position)
    yield from reversed(ready)


def _rows(timeline: Timeline, wave: ChangeFilter, tally: AreaChanges) -> Sequence[Entry | Burst]:
    area = replace(wave, source=tally.source, area=tally.area, oldest=tally.oldest, newest=tally.newest)
    if tally.count < BURST_SIZE:
        return timeline.entries(area, None, BURST_SIZE)
    sample = timeline.entries(area, None, BURST_SAMPLE)
    if any(role_of(each.location, each.facts.extent) in _COMPANIONS for each in sample):
        sample = _without_companions(timeline.entries(area, None, 3 * BURST_SAMPLE))[:BURST_SAMPLE]
    return [Burst(tally, sample)] if sample else []


def _without_companions(entries: list[Entry]) -> list[Entry]:
    """Leave out a photo's RAW file, clip and sidecars, which would show it twice or leave a gap."""
    roles = [role_of(each.location, each.facts.extent) for each in entries]
    photos = {
        shared_name(each.location) for each, role in zip(entries, roles, strict=True) if role is Role.PHOTO
    }
    return [
        each
        for each, role in zip(entries, roles, strict=True)
        if role not in _COMPANIONS or shared_name(each.location) not in photos
    ]
