"""These functions find the pairs of memories in force that disagree, and that nobody has settled."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from weakref import WeakKeyDictionary

from pocketleaf.library.access import Access
from pocketleaf.memory import likeness
from pocketleaf.memory.conflicts import reading
from pocketleaf.memory.conflicts.differences import Sort
from pocketleaf.memory.conflicts.index import ClaimIndex, Match, Scope, index_for
from pocketleaf.memory.conflicts.reading import Said
from pocketleaf.memory.conflicts.tables import SettledPairs
from pocketleaf.memory.recall import passages
from pocketleaf.memory.recall.obsolete import find_obsolete
from pocketleaf.memory.review import queue
from pocketleaf.model import Entry

_COUNTING_PATIENCE = 0.05


@dataclass(frozen=True)
class Side:
    entry: Entry
    sentence: str
    # The words in which it differs from the other side.
    marked: Sequence[str] = ()
    # The sentence is what the whole entry comes to, so retiring it retires the entry.
    is_whole: bool = False

    @property
    def text(self) -> str:
        """Return the words that a decision is about."""
        return passages.body_of(self.entry) if self.is_whole else self.sentence

    @property
    def age_order(self) -> tuple[float, float, int]:
        """Return a key that is larger for the newer side. In one file, that is the later line."""
        return self.entry.time.timestamp(), self.entry.changed, self.entry.text.find(self.sentence)


@dataclass(frozen=True)
class Pair:
    ours: Side
    theirs: Side
    # None if the two are only close.
    sort: Sort | None = None
    likeness: float = field(default=0, compare=False)

    @cached_property
    def key(self) -> str:
        """Return a digest that is the same from either side, and in a renamed file, until a text changes."""
        sides = (self.ours, self.theirs)
        return queue.fingerprint(sorted(f"{each.entry.location.source.id} {each.text}" for each in sides))

    @property
    def version(self) -> str:
        """Return a fingerprint of what is shown, so that a decision meets only these words."""
        return queue.fingerprint([self.ours.text, self.theirs.entry.id, self.theirs.text])

    @property
    def is_ours_newer(self) -> bool:
        return self.ours.age_order > self.theirs.age_order

    def turned(self) -> "Pair":
        return Pair(self.theirs, self.ours, self.sort, self.likeness)


@dataclass(frozen=True)
class _Disputes:
    """These are the pairs that disagree, settled or not. Only a change to the memories changes them."""

    version: Hashable
    entries: Mapping[str, Entry]
    # Each pair's key, with the ids of its entries.
    sides: Collection[tuple[str, frozenset[str]]]

    @classmethod
    def of(cls, access: Access, index: ClaimIndex, version: Hashable) -> "_Disputes":
        loaded = access.catalog.entries.load(index.in_dispute())
        matches = ((entry, match) for key, entry in loaded.items() for match in index.disagreeing(key))
        sides = {
            (pair.key, frozenset((pair.ours.entry.id, pair.theirs.entry.id)))
            for pair in _one_each(_current(matches, loaded))
        }
        return cls(version, {key: replace(entry, text="") for key, entry in loaded.items()}, sides)


# The feed counts the conflicts each time that it is shown.
_disputes: WeakKeyDictionary[ClaimIndex, _Disputes] = WeakKeyDictionary()


def conflicts_of(access: Access, entries: Sequence[Entry], patience: float | None = None) -> list[Pair]:
    """Return the unsettled conflicts of these entries, each with its entry as `ours`."""
    index = index_for(access, patience)
    return _pairs(access, [(entry, match) for entry in entries for match in index.disagreeing(entry.id)])


def unsettled(access: Access, clues: Sequence[str] | None = None) -> list[Pair]:
    """Return every unsettled conflict once, with the newer side as `ours`, and the newest first."""
    if not (disputed := index_for(access).in_dispute()):
        return []
    here = set(access.catalog.recall_queries.within(disputed, clues))
    every = conflicts_of(access, list(access.catalog.entries.load(disputed).values()), patience=0)
    found = [pair for pair in every if {pair.ours.entry.id, pair.theirs.entry.id} & here]
    found.sort(key=lambda pair: pair.ours.age_order, reverse=True)
    once: dict[str, Pair] = {}
    for pair in found:
        once.setdefault(pair.key, pair)
    return list(once.values())


def count_to_settle(access: Access) -> int:
    """Count the conflicts that the asker may settle, as far as they are known without waiting."""
    index = index_for(access, _COUNTING_PATIENCE)
    version = index.version, access.catalog.memory_queries.version()
    disputes = _disputes.get(index)
    if not disputes or disputes.version != version:
        disputes = _disputes[index] = _Disputes.of(access, index, version)
    if not disputes.sides:
        return 0
    obsolete = find_obsolete(access, list(disputes.entries.values()))
    writable = {key for key, entry in disputes.entries.items() if entry.location in access.may_write}
    keys = {
        key for key, ids in disputes.sides if obsolete.keys().isdisjoint(ids) and not writable.isdisjoint(ids)
    }
    return len(keys - SettledPairs(access.grant).among(keys))


def neighbours(access: Access, entries: Sequence[Entry]) -> list[Pair]:
    """Return the entries' unsettled conflicts, and then the memories that are closest to them."""
    index, matches = index_for(access), list[tuple[Entry, Match]]()
    for entry in entries:
        main = [each for each in reading.read(entry) if each.is_main or each.item]
        close = (each for each in index.near(main, Scope.of(entry), entry.id) if not each.difference)
        matches += ((entry, each) for each in (*index.disagreeing(entry.id), *close))
    return _pairs(access, matches)


def neighbours_of_draft(access: Access, draft: Entry) -> list[Pair]:
    """Do the same for a memory that has no file yet."""
    matches = index_for(access).near(reading.read(draft), Scope.of(draft))
    return _pairs(access, [(draft, match) for match in matches])


def _pairs(access: Access, matches: Collection[tuple[Entry, Match]]) -> list[Pair]:
    if not matches:
        return []
    others = access.catalog.entries.load(list({match.other for _, match in matches}))
    involved = {entry.id: entry for entry, _ in matches} | others
    obsolete = find_obsolete(access, list(involved.values()))
    pairs = list(_current(((entry, each) for entry, each in matches if entry.id not in obsolete), others))
    pairs = [pair for pair in pairs if pair.theirs.entry.id not in obsolete]
    settled = SettledPairs(access.grant).among({pair.key for pair in pairs})
    return [pair for pair in _one_each(pairs) if pair.key not in settled]


def _current(matches: Iterable[tuple[Entry, Match]], others: Mapping[str, Entry]) -> Iterable[Pair]:
    for entry, match in matches:
        other, found = others.get(match.other), match.difference
        # The index may be a moment behind.
        if other and _still_says(entry, match.ours) and _still_says(other, match.theirs):
            yield Pair(
                Side(entry, match.ours.claim.sentence, found.ours if found else (), match.ours.is_main),
                Side(other, match.theirs.claim.sentence, found.theirs if found else (), match.theirs.is_main),
                found.sort if found else None,
                likeness.share(match.ours.claim.words, match.theirs.claim.words),
            )


def _still_says(entry: Entry, said: Said) -> bool:
    sentence = said.claim.sentence
    return sentence in entry.text or sentence in f"{entry.title}\n{passages.description_of(entry)}"


def _one_each(pairs: Iterable[Pair]) -> list[Pair]:
    """Keep the clearest pair of two memories, as a memory on one subject says its point several times."""

    def memory(side: Side) -> tuple[str, str]:
        return side.entry.id, side.sentence if passages.is_collection(side.entry) or side.entry.key else ""

    def clarity(pair: Pair) -> tuple[object, ...]:
        sides = (pair.ours, pair.theirs)
        # The same from either side, so that both get the same pair.
        places = sorted(each.entry.text.rfind(each.sentence) for each in sides)
        return bool(pair.sort), sum(each.is_whole for each in sides), pair.likeness, places

    chosen: dict[object, Pair] = {}
    for pair in sorted(pairs, key=clarity, reverse=True):
        chosen.setdefault((memory(pair.ours), memory(pair.theirs)), pair)
    return list(chosen.values())
