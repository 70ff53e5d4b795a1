"""Looks up the names of months and weekdays. Those of languages other than English come from Arrow."""

import re
import unicodedata
from collections import defaultdict
from difflib import get_close_matches
from functools import cache

from dateutil.parser import parserinfo

_LANGUAGES = "ar bg ca cs da de de-at el es fi fr he hi hu id it ja ko nb nl pl pt ro ru sv tr uk zh zh-tw"
# These decline a month's name in a date, as in `marzec` and `14 marca`. Arrow has only the plain form.
_DECLINING = ("cs", "fi", "pl")
# Croatian has the same stems for other months, and ends them with `nja`.
_DECLINED_ENDING = re.compile(r"(?:(?<!nj)a|go|ce|du)$")
_ENGLISH = parserinfo()


def month_named(word: str) -> int | None:
    """Return the month from 1 to 12, or None if the word is no month's name or that of several."""
    if month := _ENGLISH.month(word):
        return month
    folded = _fold(word)
    months = _names("month").get(folded) or _declined(folded)
    return min(months) if len(months) == 1 else None


def weekdays_named(word: str) -> set[int]:
    """Return the weekdays, from 1 for Monday, that the word may stand for."""
    return _names("day").get(_fold(word), set())


def _declined(word: str) -> set[int]:
    if not _DECLINED_ENDING.search(word):
        return set()
    months = {
        name: month
        for language in _DECLINING
        for month, name in enumerate(map(_fold, _words(language, "month_names")), start=1)
        if name[:3] == word[:3]
    }
    return {months[name] for name in get_close_matches(word, months, n=1)}


@cache
def _names(unit: str) -> dict[str, set[int]]:
    numbers = defaultdict(set)
    for language in _LANGUAGES.split():
        for form in ("names", "abbreviations"):
            for number, name in enumerate(_words(language, f"{unit}_{form}"), start=1):
                # `segunda-feira` is also written `segunda`, and `星期六` also `周六`.
                for spelling in (name, name.partition("-")[0], name.replace("星期", "周")):
                    numbers[_fold(spelling)].add(number)
    return dict(numbers)


@cache
def _words(language: str, kind: str) -> list[str]:
    from arrow.locales import get_locale

    names: list[str] = getattr(get_locale(language), kind)
    return names[1:]


def _fold(word: str) -> str:
    """Drop case and accents, which file names often lack. German spells `März` as `Maerz` then."""
    letters = unicodedata.normalize("NFD", word.casefold().strip(". ").replace("aer", "ar"))
    return re.sub("[\u0300-\u036f]", "", letters)
