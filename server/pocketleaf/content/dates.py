"""Dates as people write them."""

from datetime import datetime

from dateutil import parser

MAX_DATE_LENGTH = 60
_YEARS = range(1900, 2200)
_ZONE_OFFSETS = {"UTC": 0, "GMT": 0, "Z": 0}


def parse_date(text: str) -> datetime | None:
    """None unless the text names one certain day: `03/04/2026` and `March 2026` do not."""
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
