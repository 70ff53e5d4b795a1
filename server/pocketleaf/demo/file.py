"""One file of the demo."""

from dataclasses import dataclass

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR


@dataclass(frozen=True)
class DemoFile:
    # Its first part names the source.
    path: str
    # Seconds since it changed, so that the feed is fresh whenever the demo runs.
    age: float
    content: str | bytes
