"""These queries tell what was written, decided and talked about on each day."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import MINYEAR, UTC, date, datetime, time, timedelta, tzinfo
from math import inf, nextafter

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.library import feed
from pocketleaf.library.access import Access
from pocketleaf.library.work import ProjectWork, Work
from pocketleaf.model import Entry, Kind, Location, Node, Project

WRITTEN = (Kind.DIARY, Kind.REFLECTION, Kind.DECISION)
# These have no date of their own, so they count on the day on which they last changed.
BY_CHANGE = tuple(kind for kind in Kind if kind not in (*WRITTEN, Kind.TRANSCRIPT))
MAX_ANNIVERSARIES = 10
FIRST_PHOTOS = 12

_BY_CHANGE = feed.FeedFilter(kinds=BY_CHANGE)
_DAY = timedelta(days=1)
# Entries in other zones may fall on other days, so more than the nearest one is looked at.
_NEAREST = 20


@dataclass(frozen=True)
class DayEntry:
    """This is an entry on one day. A conversation has one for each day on which it went on."""

    entry: Entry
    # As the clock showed it: the reader's, or the diarist's own.
    time: datetime
    # Where in a conversation that day begins.
    offset: int = 0

    @property
    def day(self) -> date:
        return self.time.date()

    @property
    def has_clock(self) -> bool:
        return self.entry.time.tzinfo is not None or self.time.time() != time()


@dataclass(frozen=True)
class Day:
    on: date
    # The work in each project, and the entries that it does not stand for.
    works: list[Work]
    day_entries: list[DayEntry]
    # The nearest days on which something happened.
    before: date | None
    after: date | None
    anniversaries: list[DayEntry]
    # The first of the photos and videos that were taken on it, and how many there are.
    photos: list[tuple[Location, Node]]
    photo_count: int


def day(
    access: Access,
    wanted: date,
    zone: tzinfo | None,
    project: Project | None = None,
    photos: int = FIRST_PHOTOS,
) -> Day:
    calendar, entry_filter = access.catalog.calendar, _entry_filter(project)
    start, end = _seconds(wanted - _DAY), _seconds(wanted + 2 * _DAY)
    nearest = [
        *calendar.last_before(entry_filter, start, _NEAREST),
        *calendar.first_after(entry_filter, end, _NEAREST),
    ]
    found = list(_day_entries([*calendar.during(entry_filter, start, end), *nearest], zone))
    opens, closes = span(wanted, wanted, zone)
    all_work = _all_work(access, project)
    changes = (
        all_work.edge(-inf, nextafter(opens, -inf), newest=True),
        all_work.edge(closes, inf, newest=False),
    )
    days = [*(each.day for each in found), *(_day_of(time, zone) for time in changes if time is not None)]
    taken = ([], 0) if project else access.catalog.photos.taken_on(wanted, photos, access.nested_sources)
    if not project:
        days += filter(
            None, (access.catalog.photos.nearest_day(wanted, later=each) for each in (False, True))
        )
    return Day(
        wanted,
        works(access, wanted, wanted, zone, project),
        unfolded(_newest_first(each for each in found if each.day == wanted)),
        max((each for each in days if each < wanted), default=None),
        min((each for each in days if each > wanted), default=None),
        _anniversaries(access, wanted, zone, project),
        *taken,
    )


def latest_day(access: Access, today: date, zone: tzinfo | None, project: Project | None = None) -> Day:
    """Return today, or the last day on which something happened if nothing has today."""
    found = day(access, today, zone, project)
    is_empty = not (found.day_entries or found.works or found.photos)
    return day(access, found.before, zone, project) if is_empty and found.before else found


def works(
    access: Access, first: date, last: date, zone: tzinfo | None, project: Project | None
) -> list[Work]:
    """Return what happened in each project on some days, with the one that was worked on last first."""
    start, end = span(first, last, zone)
    talks = access.catalog.calendar.during(EntryFilter([Kind.TRANSCRIPT]), start, end)
    talked_in = {entry.project for entry in talks}
    changes = feed.changed_projects(access, replace(_BY_CHANGE, oldest=start, newest=end, project=project))
    found = (
        work.during(start, end)
        for each in feed.shown_projects(access, project)
        if changes.get(each, -inf) >= start or each in talked_in
        for work in [feed.work_in(access, each, _BY_CHANGE)]
        if each in talked_in or work.edge(start, end, newest=True)
    )
    return sorted((work for work in found if not work.is_empty), key=lambda work: -work.newest)


def unfolded(day_entries: Iterable[DayEntry]) -> list[DayEntry]:
    """Leave out the conversations that their project's card stands for."""
    return [each for each in day_entries if not each.entry.project or each.entry.kind in WRITTEN]


def span(first: date, last: date, zone: tzinfo | None) -> tuple[float, float]:
    """Return the seconds at which the first day begins and the last one is over."""
    start, end = (datetime.combine(day, time(), zone).timestamp() for day in (first, last + _DAY))
    return start, end


def between(
    access: Access, first: date, last: date, zone: tzinfo | None, project: Project | None = None
) -> list[DayEntry]:
    near = access.catalog.calendar.during(
        _entry_filter(project), _seconds(first - _DAY), _seconds(last + 2 * _DAY)
    )
    return _newest_first(each for each in _day_entries(near, zone) if first <= each.day <= last)


def activity(
    access: Access, first: date, last: date, zone: tzinfo | None, project: Project | None = None
) -> dict[date, Counter[Kind]]:
    """Count each day's entries by kind. Photos count as one file, and work as a conversation if none was."""
    days: dict[date, Counter[Kind]] = {}
    for day_entry in between(access, first, last, zone, project):
        days.setdefault(day_entry.day, Counter())[day_entry.entry.kind] += 1
    start, end = span(first, last, zone)
    all_work = _all_work(access, project, since=start)
    while (found := all_work.edge(start, nextafter(end, -inf), newest=False)) is not None:
        on = _day_of(found, zone)
        days.setdefault(on, Counter()).setdefault(Kind.TRANSCRIPT, 1)
        start = span(on, on, zone)[1]
    photos_on: date | None = first - _DAY
    while not project and photos_on and photos_on < last:
        if (photos_on := access.catalog.photos.nearest_day(photos_on, later=True)) and photos_on <= last:
            days.setdefault(photos_on, Counter())[Kind.FILE] += 1
    return days


def clock_time(entry: Entry, zone: tzinfo | None) -> datetime:
    """Return an entry's time without a zone. What was written on a journey stays on its own day."""
    own_zone = entry.kind is Kind.DIARY and (entry.time.utcoffset() or entry.facts.journal)
    return (entry.time if own_zone or not entry.time.tzinfo else entry.time.astimezone(zone)).replace(
        tzinfo=None
    )


def _anniversaries(
    access: Access, wanted: date, zone: tzinfo | None, project: Project | None
) -> list[DayEntry]:
    calendar, entry_filter = access.catalog.calendar, EntryFilter(WRITTEN, project.clues if project else None)
    if not (first := calendar.first_after(entry_filter, -inf, 1)):
        return []
    years = range(max(first[0].time.year - 1, MINYEAR), wanted.year)
    # Counted from the first of the month, as not every year has a 29th of February.
    times = [_seconds(date(year, wanted.month, 1) + (wanted.day - 1) * _DAY) for year in years]
    earlier = _day_entries(calendar.near(entry_filter, times, 3 * _DAY.total_seconds()), zone)
    same = (each for each in earlier if (each.day.month, each.day.day) == (wanted.month, wanted.day))
    return _newest_first(same)[:MAX_ANNIVERSARIES]


def _day_entries(entries: Iterable[Entry], zone: tzinfo | None) -> Iterator[DayEntry]:
    for entry in entries:
        if not (periods := entry.facts.conversation.periods):
            yield DayEntry(entry, clock_time(entry, zone))
            continue
        by_day: dict[date, DayEntry] = {}
        for number, period in enumerate(periods):
            start, end = (
                datetime.fromtimestamp(seconds, zone).replace(tzinfo=None)
                for seconds in (period.start, period.end)
            )
            offset = period.offset if number else 0
            by_day.setdefault(start.date(), DayEntry(entry, start, offset))
            by_day.setdefault(end.date(), DayEntry(entry, datetime.combine(end, time()), offset))
        yield from by_day.values()


def _newest_first(day_entries: Iterable[DayEntry]) -> list[DayEntry]:
    """Sort by day, with what was written before conversations, as it says more about the day."""
    return sorted(
        day_entries,
        key=lambda each: (each.day, each.entry.kind in WRITTEN, each.time, each.entry.id),
        reverse=True,
    )


def _entry_filter(project: Project | None) -> EntryFilter:
    return EntryFilter((*WRITTEN, Kind.TRANSCRIPT), project.clues if project else None)


def _all_work(access: Access, only: Project | None, since: float = -inf) -> ProjectWork:
    """Return the work of all projects as if they were one, which tells in one query when there was any."""
    shown = [each for each, changed in feed.shown_projects(access, only).items() if changed >= since]
    repositories = tuple(folder for each in shown for folder in each.repositories)
    clues = tuple(clue for each in shown for clue in each.clues)
    return feed.work_in(access, Project("", "", repositories=repositories, clues=clues), _BY_CHANGE)


def _day_of(seconds: float, zone: tzinfo | None) -> date:
    return datetime.fromtimestamp(seconds, zone).date()


def _seconds(day: date) -> float:
    return datetime.combine(day, time(), UTC).timestamp()
