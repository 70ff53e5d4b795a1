"""Days: what was written, decided and talked about on each."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from pocketleaf.catalog.knowledge import Among
from pocketleaf.library.access import Access
from pocketleaf.model import Entry, Kind

WRITTEN = (Kind.DIARY, Kind.REFLECTION, Kind.DECISION)
MAX_ANNIVERSARIES = 10

_DAY = timedelta(days=1)
# Entries in other zones may fall on other days, so more than the nearest one is looked at.
_NEAREST = 20


@dataclass(frozen=True)
class Occasion:
    """An entry on one day. A conversation has one for each day on which it went on."""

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
    occasions: list[Occasion]
    # The nearest days on which something happened.
    before: date | None
    after: date | None
    anniversaries: list[Occasion]


def day(access: Access, wanted: date, zone: tzinfo | None) -> Day:
    calendar, among = access.catalog.calendar, _among(access)
    start, end = _seconds(wanted - _DAY), _seconds(wanted + 2 * _DAY)
    nearest = [*calendar.last_before(among, start, _NEAREST), *calendar.first_after(among, end, _NEAREST)]
    found = list(_occasions([*calendar.during(among, start, end), *nearest], zone))
    return Day(
        wanted,
        _newest_first(each for each in found if each.day == wanted),
        max((each.day for each in found if each.day < wanted), default=None),
        min((each.day for each in found if each.day > wanted), default=None),
        _anniversaries(access, wanted, zone),
    )


def latest_day(access: Access, today: date, zone: tzinfo | None) -> Day:
    """Today, unless nothing has happened yet: then the last day on which something did."""
    found = day(access, today, zone)
    return found if found.occasions or not found.before else day(access, found.before, zone)


def between(access: Access, first: date, last: date, zone: tzinfo | None) -> list[Occasion]:
    near = access.catalog.calendar.during(_among(access), _seconds(first - _DAY), _seconds(last + 2 * _DAY))
    return _newest_first(each for each in _occasions(near, zone) if first <= each.day <= last)


def activity(access: Access, first: date, last: date, zone: tzinfo | None) -> dict[date, Counter[Kind]]:
    days: dict[date, Counter[Kind]] = {}
    for occasion in between(access, first, last, zone):
        days.setdefault(occasion.day, Counter())[occasion.entry.kind] += 1
    return days


def clock_time(entry: Entry, zone: tzinfo | None) -> datetime:
    """Without a zone. What someone wrote on a journey stays on the day on which they wrote it."""
    own_zone = entry.kind is Kind.DIARY and (entry.time.utcoffset() or entry.facts.journal)
    return (entry.time if own_zone or not entry.time.tzinfo else entry.time.astimezone(zone)).replace(
        tzinfo=None
    )


def _anniversaries(access: Access, wanted: date, zone: tzinfo | None) -> list[Occasion]:
    near = [f"{wanted + step * _DAY:%m-%d}" for step in (-1, 0, 1)]
    among = Among(WRITTEN)
    earlier = access.catalog.calendar.in_any_year(among, near, _seconds(wanted - 2 * _DAY))
    same = (each for each in _occasions(earlier, zone) if f"{each.day:%m-%d}" == near[1])
    return _newest_first(same)[:MAX_ANNIVERSARIES]


def _occasions(entries: Iterable[Entry], zone: tzinfo | None) -> Iterator[Occasion]:
    for entry in entries:
        if not (periods := entry.facts.conversation.periods):
            yield Occasion(entry, clock_time(entry, zone))
            continue
        by_day: dict[date, Occasion] = {}
        for number, period in enumerate(periods):
            start, end = (
                datetime.fromtimestamp(seconds, zone).replace(tzinfo=None)
                for seconds in (period.start, period.end)
            )
            offset = period.offset if number else 0
            by_day.setdefault(start.date(), Occasion(entry, start, offset))
            by_day.setdefault(end.date(), Occasion(entry, datetime.combine(end, time()), offset))
        yield from by_day.values()


def _newest_first(occasions: Iterable[Occasion]) -> list[Occasion]:
    """What was written about a day says more than the talk on it, so it comes first."""
    return sorted(
        occasions,
        key=lambda each: (each.day, each.entry.kind in WRITTEN, each.time, each.entry.id),
        reverse=True,
    )


def _among(access: Access) -> Among:
    return Among((*WRITTEN, Kind.TRANSCRIPT))


def _seconds(day: date) -> float:
    return datetime.combine(day, time(), UTC).timestamp()
