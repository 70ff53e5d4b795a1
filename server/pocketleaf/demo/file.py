"""One file of the demo."""

from dataclasses import dataclass
from datetime import datetime, timedelta

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def before_now(age: float) -> datetime:
    """In this machine's zone, for a date that a file gives itself."""
    return datetime.now().astimezone().replace(microsecond=0) - timedelta(seconds=age)


@dataclass(frozen=True)
class DemoFile:
    # Its first part names the source.
    path: str
    # Seconds since it changed, so that the feed is fresh whenever the demo runs.
    age: float
    content: str | bytes
    # Its earlier texts, each with its age, oldest first.
    earlier: tuple[tuple[float, str], ...] = ()
