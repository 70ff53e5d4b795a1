"""Parses dates as people write them."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from enum import Enum, auto

from dateutil import parser

from pocketleaf.content.date_words import month_named, weekdays_named

MAX_DATE_LENGTH = 60
_YEARS = range(1900, 2200)
_ZONE_OFFSETS = {"UTC": 0, "GMT": 0, "Z": 0}
_EPOCH = re.compile(r"[0-9]{10}(?:[0-9]{3})?(?:\.[0-9]+)?")
# From 1990 to 2100: a smaller number is a count, not a time.
_EPOCH_SECONDS = range(631_152_000, 4_102_444_800)

_ENGLISH_WEEKDAY = re.compile(
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?", re.IGNORECASE
)
# Hindi writes vowels as marks, which are no letters.
_WORD = r"(?:[^\W\d_]|[\u0900-\u0963]){1,20}+(?:-feira)?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.?[º°]|\.)?"
_GAP = r"[\ _-](?:(?:de|del|of)[\ _-])?"
_YEAR_WORD = r"(?: ?(?:года|року|[грr])\b\.?)?"
# An emoji or brackets, and a weekday.
_BEFORE = (
    r"(?:[\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f? ?)?[\[(*]*"
    rf"(?:(?P<weekday>{_WORD})[,._ -]+(?:(?:den|der|the) )?)??"
)
_FORMS = tuple(
    re.compile(rf"{_BEFORE}{form}(?!\d)", re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})(?:[-_/]|[.年년] ?)(?P<month>\d\d?)(?:[-_/]|[.月월] ?)(?P<day>\d\d?)[日일]?",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<first>\d\d?)(?:[-_/]|\. ?)(?P<second>\d\d?)(?:[-_/]|\. ?)(?P<year>\d{4})",
        rf"{_DAY}(?:{_GAP}|(?<=\.))(?P<name>{_WORD})\.?,?{_GAP}(?P<year>\d{{4}}){_YEAR_WORD}",
        rf"(?P<name>{_WORD})\.?[ _-]{_DAY},?[ _-](?P<year>\d{{4}})",
        rf"(?P<year>\d{{4}})\.?[ _-](?P<name>{_WORD})\.?[ _-]{_DAY}",
    )
)
_SHORT_YEAR = re.compile(
    rf"{_BEFORE}(?P<first>\d\d?)(?P<mark>[-_./])(?P<second>\d\d?)(?P=mark)(?P<year>\d\d)(?![-_./]?\d)"
)
_LIKE_DATE = re.compile(
    rf"{_BEFORE}(?:\d{{1,4}}[-./]\d\d?[-./]|{_DAY} (?P<name>{_WORD})|(?P<name_first>{_WORD})\.? \d)"
)
_WEEKDAY_AFTER = re.compile(rf"[,. _(（-]*(?P<weekday>{_WORD})\.?[)）]?")
_CLOCK = re.compile(
    r"""(?:T|[,\ –—-]+(?:(?:at|um|à|a\ las|às|alle|om|kl\.?|в)\ )?)
    (?P<clock> \d\d?[:h]\d\d (?::\d\d(?:\.\d+)? (?:[+-]\d\d:\d\d)?)? (?:\ ?[ap]m\b|Z|\ UTC)? )
    (?:\ Uhr\b)?""",
    re.VERBOSE | re.IGNORECASE,
)
# A year of two digits counts only before a time, as `1.13.26` may be a version.
_NUMERIC = re.compile(
    r"(?<![\d./-])(\d\d?)([-_/]|\. ?)(\d\d?)\2(?:(?:19|20)\d\d(?!\d|\.\d)|\d\d(?=,? \d\d?:\d\d))"
)


class DayOrder(Enum):
    """A DayOrder says how the dates of one file or folder are read, if they are like `04.03.2026`."""

    DAY_FIRST = auto()
    MONTH_FIRST = auto()
    UNPROVED = auto()
    # Some dates prove the one, and some the other.
    MIXED = auto()


def day_order(*texts: str) -> DayOrder:
    """Return the order that the first of these texts proves which proves any.

    A date proves it by a number above 12, or at the start of a line by its weekday.
    """
    for text in texts:
        proved, doubtful = set(), False
        for first, _, second in _NUMERIC.findall(text):
            small, large = sorted((int(first), int(second)))
            if 0 < small <= 12 < large <= 31:
                proved.add(DayOrder.DAY_FIRST if int(first) > 12 else DayOrder.MONTH_FIRST)
            doubtful = doubtful or large <= 12
        if doubtful and not proved:
            proved = {order for line in text.split("\n") if (order := _order_by_weekday(line))}
        if proved:
            return proved.pop() if len(proved) == 1 else DayOrder.MIXED
    return DayOrder.UNPROVED


def _order_by_weekday(line: str) -> DayOrder | None:
    if not _NUMERIC.search(line, 0, MAX_DATE_LENGTH) or not (dated := leading_date(line)):
        return None
    numbers = _FORMS[2].match(line)
    if not numbers or dated[0].day == dated[0].month:
        return None
    return DayOrder.DAY_FIRST if int(numbers["first"]) == dated[0].day else DayOrder.MONTH_FIRST


def with_full_years(texts: Iterable[str]) -> dict[str, str]:
    """Return for each text like `15.03.26` one with `15.03.2026`, if together they show that 26 is the year.

    They do if the last number changes least, which is not so in `26-03-15`, nor in the numbers of versions.
    """
    dates = list(filter(None, map(_SHORT_YEAR.match, texts)))
    firsts, seconds, years = (len({date[part] for date in dates}) for part in ("first", "second", "year"))
    is_month_first = all(date["mark"] != "." and int(date["first"]) <= 12 for date in dates)
    if not (years < firsts or (is_month_first and years == firsts < seconds)):
        return {}
    return {
        date.string: date.string[: date.start("year")]
        + f"{datetime.strptime(date['year'], '%y'):%Y}{date.string[date.end() :]}"
        for date in dates
    }


def has_short_year(text: str) -> bool:
    return bool(_SHORT_YEAR.match(text))


def looks_like_date(text: str) -> bool:
    """Tell whether a text starts with what is meant as a date, even if that is `31.04.2026` or `15 March`."""
    if not (found := _LIKE_DATE.match(text)):
        return False
    name = found["name"] or found["name_first"]
    return not name or bool(month_named(name))


def is_ambiguous(text: str) -> bool:
    """Tell whether a text is a date, or starts with one, that can be read as two days."""
    if not _NUMERIC.search(text, 0, MAX_DATE_LENGTH) or parse_date(text) or leading_date(text):
        return False
    return bool(leading_date(text, DayOrder.DAY_FIRST) or parse_date(text, DayOrder.DAY_FIRST))


def why_undated(written: str, order: DayOrder, effect: str, place: str = "file") -> str:
    """Return a notice about a date that names no certain day: the cause, the effect, and the way out."""
    way_out = "To settle it, write the date as year, month and day, such as"
    if not is_ambiguous(written):
        return (
            f"“{written[:MAX_DATE_LENGTH]}” lacks a year of four digits or is no day of the calendar, "
            f"so {effect}. {way_out} 2026-03-14."
        )
    date = found[0] if (found := _NUMERIC.search(written)) else written
    cause = (
        f"This {place} has dates with the day first, and others with the month first."
        if order is DayOrder.MIXED
        else f"No other date in this {place} shows whether the day or the month comes first."
    )
    example = parse_date(date, DayOrder.DAY_FIRST) or datetime(2026, 3, 14)
    return f"{date} can be read as two days, so {effect}. {cause} {way_out} {example:%Y-%m-%d}."


def parse_date(text: str, order: DayOrder = DayOrder.UNPROVED) -> datetime | None:
    """Return None unless the text names one certain day, unlike `March 2026` or `03/04/2026` alone."""
    text = text.strip()
    if not 6 <= len(text) <= MAX_DATE_LENGTH:
        return None
    if date := _parse_english(text, order):
        return date
    dated = leading_date(text, order)
    return dated[0] if dated and not dated[1] else None


def _parse_english(text: str, order: DayOrder) -> datetime | None:
    try:
        date = datetime.fromisoformat(text)
    except ValueError:
        # What the text leaves open, the two readings fill differently.
        year_first = text[:4].isdecimal()
        try:
            date = _parse(
                text, datetime(2000, 1, 1), day_first=order is DayOrder.DAY_FIRST and not year_first
            )
            day_first = order is not DayOrder.MONTH_FIRST and not year_first
            if date != _parse(text, datetime(2004, 3, 3), day_first=day_first):
                return None
            date.utcoffset()  # Raises for an offset of a day or more.
        except (ValueError, ArithmeticError):
            return None
    return date if date.year in _YEARS else None


def _parse(text: str, default: datetime, *, day_first: bool) -> datetime:
    # A zone's abbreviation is ambiguous, so such a time stays as written, without a zone.
    return parser.parse(
        text,
        default=default,
        dayfirst=day_first,
        tzinfos=lambda name, offset: _ZONE_OFFSETS.get(name, offset),
    )


def parse_moment(value: object) -> datetime | None:
    """Parse a time in a JSON record or a database: text, or seconds or milliseconds since the epoch."""
    if isinstance(value, str) and _EPOCH.fullmatch(value):
        value = float(value)
    if isinstance(value, str):
        return parse_date(value)
    if isinstance(value, int | float):
        for unit in (1, 10**3, 10**6, 10**9):
            if _EPOCH_SECONDS.start * unit <= value < _EPOCH_SECONDS.stop * unit:
                return datetime.fromtimestamp(value / unit, UTC)
    return None


def in_utc(time: datetime | None) -> datetime | None:
    """Mark a time as UTC, for a program that is known to write UTC without saying so."""
    return time.replace(tzinfo=UTC) if time and not time.tzinfo else time


def leading_date(text: str, order: DayOrder = DayOrder.UNPROVED) -> tuple[datetime, str] | None:
    """Return the date that a name or a heading starts with, and the words after it."""
    if not re.search(r"\d{4}", text[:MAX_DATE_LENGTH]):
        return None
    # macOS writes the accents in a file's name apart from their letters.
    text = unicodedata.normalize("NFC", text)
    for match in filter(None, (form.match(text) for form in _FORMS)):
        days, end = _days_in(match, order), match.end()
        if word := match["weekday"]:
            is_english = _ENGLISH_WEEKDAY.fullmatch(word)
            days = _on_weekday(days, word) or (days if is_english or _is_long_weekday(word) else [])
        elif days and (after := _WEEKDAY_AFTER.match(text, end)):
            days, end = _with_weekday_after(days, after)
        if len(days) == 1:
            clock = _CLOCK.match(text, end)
            timed = clock and _parse_english(f"{days[0]:%Y-%m-%d} {clock['clock'].replace('h', ':')}", order)
            return timed or days[0], text[clock.end() if clock else end :].lstrip(" \t-–—_:,.|·])*")
    return None


def _days_in(match: re.Match[str], order: DayOrder) -> list[datetime]:
    """Return the days that a date can stand for, which are two if nothing tells its day from its month."""
    fields = match.groupdict()
    if "first" in fields:
        both = [(fields["second"], fields["first"]), (fields["first"], fields["second"])]
        readings = both[::-1] if order is DayOrder.MONTH_FIRST else both
    else:
        readings = [(fields.get("month") or month_named(fields["name"]) or 0, fields["day"])]
    days = []
    for month, day in readings if int(fields["year"]) in _YEARS else ():
        with suppress(ValueError):
            days.append(datetime(int(fields["year"]), int(month), int(day)))
    return days[:1] if order in (DayOrder.DAY_FIRST, DayOrder.MONTH_FIRST) else list(dict.fromkeys(days))


def _with_weekday_after(days: list[datetime], after: re.Match[str]) -> tuple[list[datetime], int]:
    """Return the days that fit the word after a date, and where the date ends."""
    word, rest = after["weekday"], after.string[after.end() :]
    if _ENGLISH_WEEKDAY.fullmatch(word) or _is_long_weekday(word):
        return _on_weekday(days, word) or days, after.end()
    # `Do` is German for Thursday, but also starts `Do the taxes`.
    fitting = _on_weekday(days, word) if not rest.strip("]*) ") or _CLOCK.match(rest) else []
    return (fitting, after.end()) if fitting else (days, after.start())


def _on_weekday(days: list[datetime], word: str) -> list[datetime]:
    if _ENGLISH_WEEKDAY.fullmatch(word):
        return [day for day in days if f"{day:%a}".lower() == word[:3].lower()]
    return [day for day in days if day.isoweekday() in weekdays_named(word)]


def _is_long_weekday(word: str) -> bool:
    return len(word) > 5 and bool(weekdays_named(word))
