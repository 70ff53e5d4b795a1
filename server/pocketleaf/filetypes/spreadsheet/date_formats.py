"""Writes a spreadsheet's number of days as the date or the time that a format code asks for."""

import locale
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING

from pocketleaf.filetypes.spreadsheet.format_codes import Section, Token

if TYPE_CHECKING:
    from arrow.locales import Locale

DAY_ZERO = datetime(1899, 12, 30)

_LAST_DAY = 2_958_465
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_DATES_WITH_POINTS = ("cs", "de", "et", "fi", "hr", "hu", "nb", "pl", "ro", "ru", "sk", "sl", "tr", "ua")
_ERAS = (
    (datetime(2019, 5, 1), ("R", "令", "令和")),
    (datetime(1989, 1, 8), ("H", "平", "平成")),
    (datetime(1926, 12, 25), ("S", "昭", "昭和")),
    (datetime(1912, 7, 30), ("T", "大", "大正")),
    (datetime(1868, 1, 1), ("M", "明", "明治")),
)


def format_date(days: float, section: Section) -> str:
    """Return nothing for a number that is no date."""
    codes = [token.text.lower() if token.kind == "date" else "" for token in section.tokens]
    is_duration = any(code.startswith("[") for code in codes)
    if not -_LAST_DAY * is_duration <= days <= _LAST_DAY:
        return ""
    places = min(sum(token == Token("digit", "0") for token in section.tokens), 6)
    seconds, fraction = divmod(round(abs(days) * 86400 * 10**places), 10**places)
    moment, decimals = DAY_ZERO + timedelta(seconds=seconds), iter(f"{fraction:0{places}}")
    language = _language(section.language)
    pieces = ["-" if days < 0 else ""]
    for at, (code, token) in enumerate(zip(codes, section.tokens, strict=True)):
        if token.kind == "/":  # It stands for the language's own sign.
            pieces.append("." if language.names[0][:2] in _DATES_WITH_POINTS else "/")
        elif not code:
            pieces.append(next(decimals, "") if token.kind == "digit" else token.text)
        elif code.startswith("["):
            pieces.append(str(seconds // _SECONDS[code[1]]).zfill(len(code) - 2))
        elif "/" in code:
            pieces.append(token.text.split("/")[moment.hour >= 12])
        elif (number := _number(moment, codes, at)) is not None:
            pieces.append(str(number).zfill(min(len(code), 2)))
        else:
            pieces.append(_name(moment, code, language))
    return "".join(pieces).strip()


def _number(moment: datetime, codes: list[str], at: int) -> int | None:
    """Return the number that a code stands for, or None if it stands for a name."""
    code = codes[at]
    if code in ("m", "mm"):
        before, after = (
            "".join(side).replace("[", "").replace("]", "") for side in (codes[:at], codes[at + 1 :])
        )
        return moment.minute if before.endswith("h") or after.startswith("s") else moment.month
    match code[0]:
        case "h":
            return (moment.hour % 12 or 12) if any("/" in each for each in codes) else moment.hour
        case "s":
            return moment.second
        case "d" if len(code) < 3:
            return moment.day
        case "e":
            has_era = any(each.startswith("g") for each in codes)
            return moment.year - (_era(moment)[0].year - 1 if has_era else 0)
    return None


def _name(moment: datetime, code: str, language: "Locale") -> str:
    match code[0]:
        case "y":
            return str(moment.year)[-2 if len(code) < 3 else 0 :]
        case "g":
            return _era(moment)[1][min(len(code), 3) - 1]
        case "m":
            name = (
                language.month_abbreviation(moment.month)
                if len(code) == 3
                else language.month_name(moment.month)
            )
            return name[0] if len(code) == 5 else name
    is_short = code in ("ddd", "aaa", "nn")
    return (language.day_abbreviation if is_short else language.day_name)(moment.isoweekday())


def _era(moment: datetime) -> tuple[datetime, tuple[str, str, str]]:
    return next(era for era in _ERAS if moment >= era[0])


@cache
def _language(given: str) -> "Locale":
    from arrow.locales import get_locale

    name = given.partition(",")[0]
    with suppress(ValueError):
        name = locale.windows_locale.get(int(name, 16) & 0xFFFF, "")
    for candidate in (name, name[:2]):
        with suppress(ValueError):
            return get_locale(candidate)
    return get_locale("en")
