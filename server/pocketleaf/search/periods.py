"""These functions read periods as people name them: `2026-03`, `7 July`, `yesterday`, `last week`."""

import calendar
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_MONTH_NUMBERS = {
    spelling: number
    for number, name in enumerate(_MONTHS.split(), start=1)
    for spelling in (name, name[:3], name.replace("september", "sept"))
}
_SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_HOURS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (18, 36)}
_UNIT_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH = rf"(?P<month>{'|'.join(_MONTH_NUMBERS)})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_THEN_YEAR = rf"(?:,? ?(?:of )?{_YEAR})"
# Alone, these are more often a verb or a name than a month.
_MONTH_ALONE = r"(?:(?<=in )|(?<=of )|(?<=last )|^|(?!may|march|april|june|august))(?=[a-z]{4}|may)"
# Every spelling has one of these, and most queries have none.
_HINT = re.compile(
    rf"\d|day|{'|'.join(_HOURS)}|week|month|year|\b(?:{'|'.join(name[:3] for name in _MONTHS.split())})"
)


@dataclass(frozen=True)
class Period:
    first: date
    # The day after the last one.
    end: date
    # No year was named: this is the latest such period, and the same one in other years may be meant.
    yearly: bool = False
    # For a part of a day or a night: its first and last hour, counted from the start of `first`.
    hours: tuple[int, int] | None = None


def parse_period(text: str, today: date) -> Period | None:
    """Return the period that the whole text names, if any."""
    text = text.lower().strip()
    if span := re.fullmatch(r"(\d{1,3})([dwmy])", text):
        return _days(today - timedelta(int(span[1]) * _UNIT_DAYS[span[2]]), 1)
    for spelling in (text, re.sub("[-_]", " ", text)):
        for pattern, read in _SPELLINGS:
            if match := pattern.fullmatch(spelling):
                return _valid(read, match, today)
    return None


def named_periods(text: str, today: date) -> Iterator[tuple[Period, range]]:
    """Yield the periods that a sentence names, each with the span of its words."""
    if not _HINT.search(text.lower()):
        return
    taken: set[int] = set()
    for pattern, read in _SPELLINGS:
        for match in pattern.finditer(text):
            place = range(*match.span())
            if taken.isdisjoint(place) and (period := _valid(read, match, today)):
                taken.update(place)
                yield period, place


_Reader = Callable[[re.Match[str], date], Period]


def _valid(read: _Reader, match: re.Match[str], today: date) -> Period | None:
    try:
        return read(match, today)
    except (ValueError, LookupError):
        return None  # 31 February


def _days(first: date, count: int) -> Period:
    return Period(first, first + timedelta(count))


def _months(year: int, month: int, count: int) -> Period:
    first, end = (divmod(year * 12 + month - 1 + step, 12) for step in (0, count))
    return Period(date(first[0], first[1] + 1, 1), date(end[0], end[1] + 1, 1))


def _calendar(match: re.Match[str], today: date) -> Period:
    named = {name: value.lower() for name, value in match.groupdict().items() if value}

    def within(year: int) -> Period:
        if "season" in named:
            return _months(year, _SEASON_STARTS[named["season"]], 3)
        if "month" not in named:
            return _months(year, 1, 12)
        month = _MONTH_NUMBERS.get(named["month"]) or int(named["month"])
        first = date(year, month, int(named.get("day", 1)))
        return _days(first, 1 if "day" in named else calendar.monthrange(year, month)[1])

    if "year" in named:
        return within(int(named["year"]))
    latest = within(today.year - 1 if within(today.year).first > today else today.year)
    return Period(latest.first, latest.end, yearly=True)


def _relative(match: re.Match[str], today: date) -> Period:
    named = {name: value.lower() for name, value in match.groupdict().items() if value}
    back = int(named.get("count", 1 if named.get("which") == "last" else 0))
    match named["unit"]:
        case "today" | "day":
            return _days(today - timedelta(back), 1)
        case "yesterday":
            return _days(today - timedelta(1), 1)
        case "week":
            return _days(today - timedelta(today.weekday() + 7 * back), 7)
        case "month":
            return _months(today.year, today.month - back, 1)
        case "year":
            return _months(today.year - back, 1, 12)
        case weekday:
            days = (today.weekday() - _WEEKDAYS.split().index(weekday)) % 7
            return _days(today - timedelta(days or 7 * back), 1)


def _part_of_day(match: re.Match[str], today: date) -> Period:
    named = match[0].lower()
    hours = next(hours for part, hours in _HOURS.items() if named.endswith(part))
    first = today if named.startswith(("this", "to")) else today - timedelta(1)
    return Period(first, first + timedelta(1 + (hours[1] > 24)), hours=hours)


# The more exact spellings come first.
_SPELLINGS: list[tuple[re.Pattern[str], _Reader]] = [
    (re.compile(rf"(?<!\w){pattern}(?!\w)", re.IGNORECASE), read)
    for pattern, read in (
        (rf"{_YEAR}[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?", _calendar),
        (rf"{_DAY} ?(?:of )?{_MONTH}{_THEN_YEAR}?", _calendar),
        (rf"{_MONTH} {_DAY}\b{_THEN_YEAR}?", _calendar),
        (rf"{_MONTH}{_THEN_YEAR}", _calendar),
        (rf"(?P<season>{'|'.join(_SEASON_STARTS)}){_THEN_YEAR}", _calendar),
        (rf"{_MONTH_ALONE}{_MONTH}", _calendar),
        (_YEAR, _calendar),
        (r"(?P<count>\d{1,2}) (?P<unit>day|week|month|year)s? ago", _relative),
        (r"(?P<which>this|last) (?P<unit>week|month|year)", _relative),
        (rf"(?:(?P<which>last) )?(?P<unit>{_WEEKDAYS.replace(' ', '|')})", _relative),
        (rf"(?:this|yesterday) (?:{'|'.join(_HOURS)})|last (?:night|evening)|(?:over|to)night", _part_of_day),
        (r"(?P<unit>today|yesterday)", _relative),
    )
]
