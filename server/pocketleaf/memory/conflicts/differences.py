"""These functions tell whether two claims on one subject differ in a negation, a number or a name."""

import re
from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

from pocketleaf.memory import likeness
from pocketleaf.memory.conflicts.claims import Claim, Number, stem_of

# The share of their words that two claims need if one only adds to the other, and if each has its own.
_WITH_ADDITION, _WITH_OWN_WORDS = 0.6, 0.82


class Sort(StrEnum):
    NEGATION = "negation"
    NUMBER = "number"
    NAME = "name"


class Difference(NamedTuple):
    sort: Sort
    # The words to mark in each sentence, as they are written.
    ours: tuple[str, ...]
    theirs: tuple[str, ...]

    def turned(self) -> "Difference":
        return Difference(self.sort, self.theirs, self.ours)


def difference(ours: Claim, theirs: Claim) -> Difference | None:
    """Return how two claims disagree. Return None if they agree, or are about different things."""
    if ours.words.isdisjoint(theirs.words) and not (ours.refused or theirs.refused):
        return None
    if ours.condition and theirs.condition and ours.condition != theirs.condition:
        return None
    if ours.denies != theirs.denies:
        return _in_negation(ours, theirs)
    if ours.narrowing - theirs.words or theirs.narrowing - ours.words:
        return None
    if found := _in_number(ours, theirs):
        return found
    if ours.denies:
        return None
    if _refuses(ours, theirs) or _refuses(theirs, ours):
        differing = (ours.refused & theirs.words) | (theirs.refused & ours.words)
        return Difference(Sort.NAME, _written(ours, differing), _written(theirs, differing))
    return _in_name(ours, theirs)


def _in_negation(ours: Claim, theirs: Claim) -> Difference | None:
    denying, other = (ours, theirs) if ours.denies else (theirs, ours)
    # "Push without asking" denies only the asking, and "never on 3.9" only that version.
    for each, rest in _both_ways(ours, theirs):
        if each.lacking and each.lacking.isdisjoint(rest.words - (rest.condition - each.condition)):
            return None
    if _own_numbers(denying, other) or not denying.words.isdisjoint(other.refused):
        return None
    # A denial with words of its own is an exception to the other, unless those are few.
    is_general = denying.words <= other.words
    least = _WITH_ADDITION if is_general else _WITH_OWN_WORDS
    if likeness.share(ours.words, theirs.words) < least or (denying.condition and not other.condition):
        return None
    first, second = (likeness.DENIAL.findall(each.sentence) for each in (ours, theirs))
    return Difference(Sort.NEGATION, _beyond(first, second), _beyond(second, first))


def _in_number(ours: Claim, theirs: Claim) -> Difference | None:
    first, second = _own_numbers(ours, theirs), _own_numbers(theirs, ours)
    pairs = [(one, other) for one in first for other in second if one.sort == other.sort]
    # With two numbers changed, one of them most likely names another thing.
    if len(pairs) != 1 or min(len(first), len(second)) > 1:
        return None
    one, other = pairs[0]
    fewer, more = sorted((ours.words, theirs.words), key=len)
    is_address = one.sort == "address" and fewer <= more and len(more - fewer) <= 2
    if is_address or _is_same_subject(ours.words, theirs.words):
        return Difference(Sort.NUMBER, (one.written,), (other.written,))
    return None


def _in_name(ours: Claim, theirs: Claim) -> Difference | None:
    first, second = (
        [choice for choice in each.choices if choice.stem not in rest.words]
        for each, rest in _both_ways(ours, theirs)
    )
    if len(first) != 1 or len(second) != 1 or (_own_numbers(ours, theirs) and _own_numbers(theirs, ours)):
        return None
    (one,), (other,) = first, second
    # Postgres and PostgreSQL are one thing.
    shorter, longer = sorted((one.written.casefold(), other.written.casefold()), key=len)
    if longer.isalpha() and len(shorter) > 2 and longer.startswith(shorter):
        return None
    rest, other_rest = ours.words - {one.stem}, theirs.words - {other.stem}
    # Names stand out, so the words around them may differ a little.
    is_alike = rest == other_rest or (one.is_name and other.is_name and _is_same_subject(rest, other_rest))
    return Difference(Sort.NAME, (one.written,), (other.written,)) if rest and is_alike else None


def _refuses(claim: Claim, other: Claim) -> bool:
    """Tell whether a claim turns down the very thing that the other chooses."""
    if not (taken := claim.refused & other.words) or claim.words <= other.words:
        return False
    if claim.words & other.refused:
        return likeness.share(claim.words | claim.refused, other.words | other.refused) >= _WITH_ADDITION
    is_chosen = any(choice.stem in taken for choice in other.choices)
    return is_chosen and other.words <= claim.words | claim.refused


def _is_same_subject(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    least = _WITH_ADDITION if ours <= theirs or theirs <= ours else _WITH_OWN_WORDS
    return likeness.share(ours, theirs) >= least


def _own_numbers(claim: Claim, other: Claim) -> list[Number]:
    """Return the numbers that the other claim lacks. 3.12.4 only says more exactly what 3.12 says."""
    return [
        number
        for number in claim.numbers
        if not any(_extends(number.value, each.value) for each in other.numbers)
    ]


def _extends(first: str, second: str) -> bool:
    shorter, longer = sorted((first, second), key=len)
    return longer == shorter or ("." in shorter and longer.startswith((f"{shorter}.", f"{shorter}:")))


def _both_ways(ours: Claim, theirs: Claim) -> tuple[tuple[Claim, Claim], ...]:
    return (ours, theirs), (theirs, ours)


def _beyond(words: Collection[str], others: Collection[str]) -> tuple[str, ...]:
    return tuple(word for word in words if word.casefold() not in map(str.casefold, others))


def _written(claim: Claim, stems: Collection[str]) -> tuple[str, ...]:
    return tuple(word for word in re.findall(r"\w+", claim.sentence) if stem_of(word) in stems)
