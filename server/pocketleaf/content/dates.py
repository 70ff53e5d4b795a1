"""Parses dates as people write them."""

import re
from datetime import UTC, datetime

from dateutil import parser

MAX_DATE_LENGTH = 60
_YEARS = range(1900, 2200)
_ZONE_OFFSETS = {"UTC": 0, "GMT": 0, "Z": 0}
_EPOCH = re.compile(r"[0-9]{10}(?:[0-9]{3})?(?:\.[0-9]+)?")
# From 1990 to 2100: a smaller number is a count, not a time.
_EPOCH_SECONDS = range(631_152_000, 4_102_444_800)

_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b)"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_LEADING = re.compile(
    rf"""[\[(*]* (?:{_WEEKDAY}[,.\ _-]+)?
    (?: (?P<digits> \d{{4}}[-_./年]\d\d?[-_./月]\d\d? | \d\d?[-_./]\d\d?[-_./]\d{{4}} | \d{{8}} ) 日?
      | (?P<words> (?:{_MONTH}[\ _-]{_DAY} | {_DAY}[\ _-]{_MONTH}) ,?[\ _-]\d{{4}} ) ) (?!\d)
    (?: [,\ _(-]+ {_WEEKDAY} \)? )?
    (?: (?:T|[,\ –—-]+(?:at\ )?)
        (?P<clock> \d\d?[:h]\d\d (?::\d\d(?:\.\d+)? (?:[+-]\d\d:\d\d)?)? (?:\ ?[ap]m\b|Z|\ UTC)? ) )?""",
    re.VERBOSE | re.IGNORECASE,
)


def parse_date(text: str) -> datetime | None:
    """Return None unless the text names one certain day, which `03/04/2026` and `March 2026` do not."""
    text = text.strip()
    if not 6 <= len(text) <= MAX_DATE_LENGTH:
        return None
    try:
        date = datetime.fromisoformat(text)
    except ValueError:
        # What the text leaves open, the two readings fill differently.
        year_first = text[:4].isdecimal()
        try:
            date = _parse(text, datetime(2000, 1, 1), day_first=False)
            if date != _parse(text, datetime(2004, 3, 3), day_first=not year_first):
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


def leading_date(text: str) -> tuple[datetime, str] | None:
    """Return the date that a name or a heading starts with, and the words after it."""
    match = _LEADING.match(text)
    if not match:
        return None
    day = re.sub(r"[年月_./]", "-", match["digits"]) if match["digits"] else match["words"].replace("_", " ")
    clock = (match["clock"] or "").replace("h", ":")
    date = parse_date(f"{day} {clock}") or parse_date(day)
    return (date, text[match.end() :].lstrip(" \t-–—_:,.|·])*")) if date else None
