"""These queries tell what was written, decided and talked about on each day."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.library.access import Access
from pocketleaf.model import Entry, Kind

WRITTEN = (Kind.DIARY, Kind.REFLECTION, Kind.DECISION)
MAX_ANNIVERSARIES = 10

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
    day_entries: list[DayEntry]
    # The nearest days on which something happened.
    before: date | None
    after: date | None
    anniversaries: list[DayEntry]


def day(access: Access, wanted: date, zone: tzinfo | None) -> Day:
    calendar, entry_filter = access.catalog.calendar, _entry_filter(access)
    start, end = _seconds(wanted - _DAY), _seconds(wanted + 2 * _DAY)
    nearest = [
        *calendar.last_before(entry_filter, start, _NEAREST),
        *calendar.first_after(entry_filter, end, _NEAREST),
    ]
    found = list(_day_entries([*calendar.during(entry_filter, start, end), *nearest], zone))
    return Day(
        wanted,
        _newest_first(each for each in found if each.day == wanted),
        max((each.day for each in found if each.day < wanted), default=None),
        min((each.day for each in found if each.day > wanted), default=None),
        _anniversaries(access, wanted, zone),
    )


def latest_day(access: Access, today: date, zone: tzinfo | None) -> Day:
    """Return today, or the last day on which something happened if nothing has today."""
    found = day(access, today, zone)
    return found if found.day_entries or not found.before else day(access, found.before, zone)


def between(access: Access, first: date, last: date, zone: tzinfo | None) -> list[DayEntry]:
    near = access.catalog.calendar.during(
        _entry_filter(access), _seconds(first - _DAY), _seconds(last + 2 * _DAY)
    )
    return _newest_first(each for each in _day_entries(near, zone) if first <= each.day <= last)


def activity(access: Access, first: date, last: date, zone: tzinfo | None) -> dict[date, Counter[Kind]]:
    days: dict[date, Counter[Kind]] = {}
    for day_entry in between(access, first, last, zone):
        days.setdefault(day_entry.day, Counter())[day_entry.entry.kind] += 1
    return days


def clock_time(entry: Entry, zone: tzinfo | None) -> datetime:
    """Return an entry's time without a zone. What was written on a journey stays on its own day."""
    own_zone = entry.kind is Kind.DIARY and (entry.time.utcoffset() or entry.facts.journal)
    return (entry.time if own_zone or not entry.time.tzinfo else entry.time.astimezone(zone)).replace(
        tzinfo=None
    )


def _anniversaries(access: Access, wanted: date, zone: tzinfo | None) -> list[DayEntry]:
    near = [f"{wanted + step * _DAY:%m-%d}" for step in (-1, 0, 1)]
    entry_filter = EntryFilter(WRITTEN)
    earlier = access.catalog.calendar.in_any_year(entry_filter, near, _seconds(wanted - 2 * _DAY))
    same = (each for each in _day_entries(earlier, zone) if f"{each.day:%m-%d}" == near[1])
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


def _entry_filter(access: Access) -> EntryFilter:
    return EntryFilter((*WRITTEN, Kind.TRANSCRIPT))


def _seconds(day: date) -> float:
    return datetime.combine(day, time(), UTC).timestamp()
