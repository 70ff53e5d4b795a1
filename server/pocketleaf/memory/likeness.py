"""These functions tell whether two short texts say the same, by their words alone."""

import re

from pocketleaf import search

# The share of their words from which two texts are about one thing.
SAME_SUBJECT = 0.5

_COMPARED_LENGTH = 2000
DENIAL = re.compile(
    r"\b(?:no longer|no need|not?|never|none|nor|neither|cannot|without|avoid|^stop(?= \w+ing)|dont|forbidden"
    r"|prohibited|disallowed|disabled?|skip|forget(?= to)|nicht|keine?[mnrs]?|nie(?:mals)?"
    r"|ohne|pas|jamais|sans|nunca|sin|não|niet|geen|inte|ikke|не|нет|без|\w+n['’]t)\b(?!-)"
    r"|(?<=\w)-free\b|不要|[不没無无]|ない|ません",
    re.IGNORECASE,
)
# These undo another denial, whereas "not this and not that" is one.
_REVERSAL = re.compile(
    r"without|avoid|stop|forbidden|prohibited|disallowed|disabled?|skip|forget|ohne|sans|sin|без"
)
# What follows these is turned down, and the rest of the sentence is not denied.
ALTERNATIVE = re.compile(
    r"(?:[,(—–]|\s-+|\b(?:and|but))\s*(?:not|never)\b|\b(?:instead of|rather than|(?:an)?statt)\b",
    re.IGNORECASE,
)
# These stress a rule, and say nothing of its subject.
_EMPHASIS = re.compile(
    r"\b(?:always|must|should|please|user|users|prefers?|wants?|make sure|ever|first|instead|rather)\b"
)
_NUMBER = re.compile(r"\d+(?:[.:]\d+)*")


def terms(text: str) -> frozenset[str]:
    plain = _EMPHASIS.sub(" ", DENIAL.sub(" ", text[:_COMPARED_LENGTH].casefold()))
    return frozenset(search.key_terms(plain))


def overlap(first: str, second: str) -> float:
    """Return the share of their words that two texts have in common."""
    return share(terms(first), terms(second))


def share(ours: frozenset[str], theirs: frozenset[str]) -> float:
    shared = len(ours & theirs)
    return 2 * shared / (len(ours) + len(theirs)) if shared > 1 or ours == theirs != frozenset() else 0


def is_denial(text: str) -> bool:
    """Tell whether a text's first sentence denies. "Never push without asking" does not."""
    sentence = re.split(r"(?<=[.!?])\s|\n", text[:_COMPARED_LENGTH].casefold().strip(), maxsplit=1)[0]
    denials = DENIAL.findall(ALTERNATIVE.split(sentence)[0])
    reversals = sum(bool(_REVERSAL.fullmatch(each)) for each in denials)
    return (reversals + (len(denials) > reversals)) % 2 == 1


def may_agree(first: str, second: str) -> bool:
    """Tell whether two texts on one subject deny alike, and don't give different numbers."""
    ours, theirs = (set(_NUMBER.findall(text[:_COMPARED_LENGTH])) for text in (first, second))
    return is_denial(first) == is_denial(second) and (ours <= theirs or theirs <= ours)
