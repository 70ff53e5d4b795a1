"""These functions tell whether two short texts say the same, by their words alone."""

import re

from pocketleaf import search

# The share of their words from which two texts are about one thing.
SAME_SUBJECT = 0.5

_COMPARED_LENGTH = 2000
_DENIAL = re.compile(
    r"\b(?:not?|never|none|nor|neither|cannot|without|avoid|instead|rather|stop|dont|nicht|keine?[mnrs]?|nie"
    r"|ohne|pas|jamais|sans|nunca|sin|não|non|niet|geen|inte|ikke|не|нет|без)\b|n['’]t\b|[不没無无非]|ない|ません"
)
# These stress or deny a rule, and say nothing of its subject.
_EMPHASIS = re.compile(r"\b(?:always|must|should|please|user|users|prefers?|wants?|make sure|ever|first)\b")
_NUMBER = re.compile(r"\d+(?:[.:]\d+)*")


def terms(text: str) -> frozenset[str]:
    plain = _EMPHASIS.sub(" ", _DENIAL.sub(" ", text[:_COMPARED_LENGTH].casefold()))
    return frozenset(search.key_terms(plain))


def overlap(first: str, second: str) -> float:
    """Return the share of their words that two texts have in common."""
    ours, theirs = terms(first), terms(second)
    shared = len(ours & theirs)
    return 2 * shared / (len(ours) + len(theirs)) if shared > 1 or ours == theirs != frozenset() else 0


def is_denial(text: str) -> bool:
    """Tell whether a text's first sentence denies. Two denials cancel, as in "never push without asking"."""
    sentence = re.split(r"(?<=[.!?])\s|\n", text[:_COMPARED_LENGTH].casefold().strip(), maxsplit=1)[0]
    return len(_DENIAL.findall(sentence)) % 2 == 1


def may_agree(first: str, second: str) -> bool:
    """Tell whether two texts on one subject deny alike, and don't give different numbers."""
    ours, theirs = (set(_NUMBER.findall(text[:_COMPARED_LENGTH])) for text in (first, second))
    return is_denial(first) == is_denial(second) and (ours <= theirs or theirs <= ours)
