"""This module words times as the reader would say them. `now` carries the reader's zone."""

from datetime import datetime, timedelta

# Seconds since the epoch, or a date that content gave itself, perhaps without a zone.
Moment = float | datetime


def local(moment: Moment, now: datetime) -> datetime:
    """Convert to the reader's zone. A time without a zone stays, as a diary's day is the same everywhere."""
    try:
        if not isinstance(moment, datetime):
            return datetime.fromtimestamp(moment, now.tzinfo)
        return moment.astimezone(now.tzinfo) if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
    except (OverflowError, ValueError, OSError):
        return datetime.fromtimestamp(0, now.tzinfo)


def day_name(moment: Moment, now: datetime) -> str:
    then = local(moment, now)
    if then.date() == now.date():
        return "Today"
    if then.date() == now.date() - timedelta(days=1):
        return "Yesterday"
    return f"{then:%A} {then.day} {then:%B}" + (f" {then.year}" if then.year != now.year else "")


def clock(moment: Moment, now: datetime) -> str:
    """Return the time of day, or the minutes since, for a row under its day's heading."""
    then = local(moment, now)
    minutes = (now.timestamp() - then.timestamp()) // 60
    if -1 <= minutes < 60:
        return f"{minutes:.0f} min" if minutes > 0 else "now"
    return f"{then.hour}:{then:%M}"


def ago(moment: Moment, now: datetime) -> str:
    """Return the time or the day, for a row that stands alone."""
    then = local(moment, now)
    days = (now.date() - then.date()).days
    if days == 0:
        return clock(moment, now)
    if days == 1:
        return "yesterday"
    if 1 < days < 7:
        return f"{then:%A}"
    return f"{then.day} {then:%b}" + (f" {then.year}" if then.year != now.year else "")


def age(moment: Moment, now: datetime) -> str:
    """Return how old something is, as in "3 mo"."""
    seconds = now.timestamp() - local(moment, now).timestamp()
    for length, unit in ((365 * 86400, "y"), (30.4 * 86400, "mo"), (86400, "d"), (3600, "h"), (60, "min")):
        if seconds >= length:
            return f"{seconds // length:.0f} {unit}"
    return "now" if seconds > -60 else ago(moment, now)


def duration(seconds: float) -> str:
    """Return a length of time, as in "2 h 5 min"."""
    hours, minutes = divmod(max(round(seconds / 60), 1), 60)
    return " ".join(f"{count} {unit}" for count, unit in ((hours, "h"), (minutes, "min")) if count)


def until(moment: Moment, now: datetime) -> str:
    """Return the day and the time of an end that lies ahead."""
    then = local(moment, now)
    return f"{then.day} {then:%b}, {then.hour}:{then:%M}"
