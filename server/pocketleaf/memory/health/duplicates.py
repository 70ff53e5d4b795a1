"""This check finds memories of one agent and project that say nearly the same."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.content import front_matter
from pocketleaf.library.access import Access
from pocketleaf.memory.health.finding import MAX_CHECKED, Finding, Problem
from pocketleaf.model import Entry, Kind

# The words that two memories share, of those that either has.
LIKENESS = 0.8
MIN_WORDS = 3

_COMPARED_LENGTH = 6000
_MAX_CANDIDATES = 50
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+")
_FILLER = re.compile(r"an?|the|and|or|of|to|in|on|at|for|with|is|are|was|be|it|its|s|that|this|you|as|by")
_DENIAL = re.compile(
    r"(?:\b(?:not?|never|none|nor|neither|cannot|without|avoid|nicht|keine?[mnrs]?|nie|ohne|pas|jamais|sans"
    r"|nunca|sin|não|non|niet|geen|inte|ikke|не|нет|без)\b|n['’]t\b|[不没無无非]|ない|ません)(?=\W*(\w{1,40})?)"
)
_DENIED = "¬"
_ENDING = re.compile(r"(?:(?<=\w{2}([^\Wls]))\1(?=ing|ed)|(?<=\w{3}))(?:ing|ed|es|e|s)$")


def check(access: Access, entry_filter: EntryFilter) -> Iterator[Finding]:
    heads = access.catalog.memory_queries.entries(
        replace(entry_filter, kinds=[Kind.MEMORY]), None, MAX_CHECKED
    )
    loaded = access.catalog.entries.load([head.id for head in heads])
    group_counts = defaultdict(list)
    for entry in (loaded[head.id] for head in heads if head.id in loaded):
        # Two events may well be alike.
        if entry.facts.type.lower() != "episodic":
            place = entry.location if entry.key else entry.location.parent
            # The same words about another person, or in another collection, are another memory.
            facts = entry.facts
            group_counts[place, facts.project, facts.agent, facts.namespace, facts.user_id].append(entry)
    for group_key in group_counts.values():
        for first, *others in _alike(group_key):
            count = f"“{others[0].title}”" if len(others) == 1 else f"{len(others)} other memories"
            reason = f"It says nearly the same as {count}. A correction would reach only one of them."
            yield Finding(Problem.DUPLICATE, first, reason, others=tuple(others))


def _alike(entries: list[Entry]) -> list[list[Entry]]:
    """Group the alike. Two such share one of their rarest words, so only those pairs are compared."""
    words = list(map(_words, entries))
    frequency = Counter(word for found in words for word in found)
    holders: dict[str, list[int]] = defaultdict(list)
    groups: dict[int, list[Entry]] = {}
    for number, own in enumerate(words):
        if len(own) < MIN_WORDS:
            continue
        rarest = sorted(own, key=lambda word: (frequency[word], word))[
            : len(own) - int(len(own) * LIKENESS) + 1
        ]
        candidates = Counter(other for word in rarest for other in holders[word][-_MAX_CANDIDATES:])
        likeliest = (other for other, _ in candidates.most_common(_MAX_CANDIDATES))
        twin = next((other for other in likeliest if _same(own, words[other])), number)
        groups.setdefault(twin, []).append(entries[number])
        for word in rarest if twin == number else ():
            holders[word].append(number)
    return [group for group in groups.values() if len(group) > 1]


def _words(entry: Entry) -> frozenset[str]:
    body = front_matter.split(entry.text)[1]
    # An entity's observations are about that entity.
    subject = entry.title if entry.key else ""
    found = set(_WORD.findall(f"{subject} {body[:_COMPARED_LENGTH]}".casefold()))
    words = frozenset(_ENDING.sub("", word) for word in found if not _FILLER.fullmatch(word))
    # With the word that it denies, as the two may each deny something else.
    denials = _DENIAL.finditer(f"{body[:_COMPARED_LENGTH]} .".casefold())
    return words | {_DENIED + _ENDING.sub("", denial[1] or "") for denial in denials}


def _same(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    shared = len(ours & theirs)
    if shared < LIKENESS * (len(ours) + len(theirs) - shared):
        return False
    differing = ours ^ theirs
    # One form filled in with other numbers is two readings or two versions, and a denial is the opposite.
    has_other_numbers = all(re.search(r"\d", "".join(own)) for own in (ours - theirs, theirs - ours))
    return not has_other_numbers and not any(word.startswith(_DENIED) for word in differing)
