"""Reads what photos, videos and documents record about themselves, without decoding their content."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

# What a clock that was never set gives, and the dates in the templates of Office and of libraries for it.
_PLACEHOLDERS = (
    *("1904-01-01T00", "1970-01-01T00", "1980-01-01T00:00:00"),
    *("2006-08-16T00:00:00", "2006-09-16T00:00:00", "2015-06-05T18:17:20", "2015-06-05T18:19:34"),
    *("2013-01-27T09:14:16", "2013-01-27T09:15:58", "2013-12-23T23:15:00"),
)


@dataclass(frozen=True)
class Metadata:
    # When it was taken or made.
    time: datetime | None = None
    # Whether it records where.
    has_place: bool = False
    camera: str = ""
    # How a photo has to be turned, as Exif counts the ways.
    orientation: int = 1


def first_plausible(*times: datetime | None) -> datetime | None:
    """Return the first of the times that is neither a placeholder nor in the future."""
    latest = datetime.now(UTC).date() + timedelta(days=2)
    real = (time for time in times if time and not time.isoformat().startswith(_PLACEHOLDERS))
    return next((time for time in real if time.year >= 1900 and time.date() <= latest), None)
