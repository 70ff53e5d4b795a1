"""Writes a time in the letters of Moment.js, in which Obsidian's settings and templates name days."""

import re
from datetime import datetime, timedelta

_TOKEN = re.compile(
    r"\[[^\]]*\]|[YgG]{4}|[YgG]{2}|M{1,4}|Do|DDDD?|DD?|d{1,4}|[wWHhms]{2}|[wWHhmsQEeAaX]|ZZ?|LT|LL?"
)
_STRFTIME = {
    "YYYY": "%Y", "YY": "%y", "GGGG": "%G", "MMMM": "%B", "MMM": "%b", "MM": "%m", "DDDD": "%j", "DD": "%d",
    "dddd": "%A", "ddd": "%a", "d": "%w", "e": "%w", "E": "%u", "WW": "%V", "HH": "%H", "hh": "%I",
    "mm": "%M", "ss": "%S", "A": "%p", "ZZ": "%z",
}  # fmt: skip
_UNPADDED = {
    "M": "MM",
    "DDD": "DDDD",
    "D": "DD",
    "W": "WW",
    "w": "ww",
    "H": "HH",
    "h": "hh",
    "m": "mm",
    "s": "ss",
}
_PRESETS = {"L": "MM/DD/YYYY", "LL": "MMMM D, YYYY", "LT": "h:mm A"}


def format_moment(time: datetime, letters: str) -> str:
    """Months and weekdays are in English."""
    return _TOKEN.sub(lambda token: _spell(time, token[0]), letters)


def _spell(time: datetime, token: str) -> str:
    if token in _STRFTIME:
        return time.strftime(_STRFTIME[token])
    if token in _UNPADDED:
        return str(int(_spell(time, _UNPADDED[token])))
    if token in _PRESETS:
        return format_moment(time, _PRESETS[token])
    # An English week starts on Sunday, and belongs to the year that it ends in.
    saturday = time + timedelta(days=6 - time.isoweekday() % 7)
    ordinal = "th" if 10 < time.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(time.day % 10, "th")
    return {
        "Do": f"{time.day}{ordinal}",
        "dd": f"{time:%a}"[:2],
        "ww": f"{(saturday.timetuple().tm_yday + 6) // 7:02}",
        "gggg": f"{saturday:%Y}",
        "gg": f"{saturday:%y}",
        "GG": f"{time:%G}"[2:],
        "Q": str((time.month + 2) // 3),
        "a": f"{time:%p}".lower(),
        "X": str(int(time.timestamp())),
        "Z": re.sub(r"\d\d$", r":\g<0>", f"{time:%z}"),
    }.get(token, token.removeprefix("[").removesuffix("]"))
