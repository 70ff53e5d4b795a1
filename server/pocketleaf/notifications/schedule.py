"""A Schedule holds what a person wants to be told, and when. All of their targets follow it."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta, tzinfo
from enum import StrEnum
from zoneinfo import ZoneInfo

from pocketleaf.library.access import Access
from pocketleaf.serialization import from_json, to_json

_PREFERENCE = "notifications"


class Topic(StrEnum):
    REVIEW = "review"
    WAITING = "waiting"
    FINISHED = "finished"
    OFFLINE = "offline"


@dataclass(frozen=True)
class Schedule:
    topics: tuple[Topic, ...] = tuple(Topic)
    # The least time between two messages. What happens meanwhile goes into the next.
    gap_minutes: int = 5
    # Times of day are written as `22:00`.
    quiet: bool = True
    quiet_from: str = "22:00"
    quiet_until: str = "07:00"
    morning: bool = False
    morning_at: str = "07:30"
    # Whether a message may name projects, sources and titles, and quote an agent.
    details: bool = False
    # An IANA name. Empty for the server's own zone.
    zone: str = ""

    def is_quiet(self, now: float) -> bool:
        clock, start, end = f"{self._local(now):%H:%M}", self.quiet_from, self.quiet_until
        return self.quiet and (start <= clock < end if start <= end else not end <= clock < start)

    def last_morning(self, now: float) -> float:
        """Return the latest moment, up to now, at which a morning digest was due."""
        local = self._local(now)
        days = (local.date(), local.date() - timedelta(days=1))
        moments = (datetime.combine(day, time.fromisoformat(self.morning_at), self._zone()) for day in days)
        return next(moment.timestamp() for moment in moments if moment.timestamp() <= now)

    def _local(self, now: float) -> datetime:
        return datetime.fromtimestamp(now, self._zone())

    def _zone(self) -> tzinfo | None:
        try:
            return ZoneInfo(self.zone)
        except (KeyError, ValueError, OSError):
            return None


def schedule_of(access: Access) -> Schedule:
    return from_json(Schedule, access.preferences.get(_PREFERENCE, {}))


def save_schedule(access: Access, schedule: Schedule) -> None:
    access.preferences.set(_PREFERENCE, to_json(schedule))
