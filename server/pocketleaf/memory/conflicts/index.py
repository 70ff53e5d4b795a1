"""The claim index holds, in memory, what one asker's memories claim and which of those claims disagree.

It is brought up to date when the catalog has changed, and then reads only the entries that did.
"""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from concurrent.futures import Future, wait
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.library.access import Access
from pocketleaf.memory import likeness
from pocketleaf.memory.conflicts import reading
from pocketleaf.memory.conflicts.differences import Difference, Sort, difference
from pocketleaf.memory.conflicts.reading import Said
from pocketleaf.model import Entry, Kind
from pocketleaf.storage.concurrency import run_in_background

log = logging.getLogger(__name__)

# The newest entries are compared.
MAX_ENTRIES = 3000
# More sentences than this that differ in one number or name are readings, or a form that was filled in.
MAX_VARIANTS = 8
# A claim is compared with those that share one of its rarest words, and with only so many for each word.
_RAREST_WORDS, _PER_WORD = 4, 60
# An update of more entries is long: a hook does not wait for it, and has it pause.
_LOADED_AT_ONCE = 50
_PAUSE_SECONDS = 0.4


class Scope(NamedTuple):
    """This says whom and where a memory is about. An empty field stands for all."""

    project: str = ""
    namespace: str = ""
    user: str = ""

    @classmethod
    def of(cls, entry: Entry) -> "Scope":
        facts = entry.facts
        return cls(entry.project.id if entry.project else "", facts.namespace.casefold(), facts.user_id)

    def meets(self, other: "Scope") -> bool:
        return all(ours == theirs or not (ours and theirs) for ours, theirs in zip(self, other, strict=True))


class Match(NamedTuple):
    ours: Said
    other: str
    theirs: Said
    # None if the two are only close.
    difference: Difference | None


class _Indexed(NamedTuple):
    stamp: Hashable
    scope: Scope
    said: Sequence[Said]
    # The name of a file of instructions.
    name: str = ""


class ClaimIndex:
    # All indexes pause together, as their threads would slow any request down.
    _paused_until = 0.0

    def __init__(self) -> None:
        # Held for one entry at a time, so that a reader never waits for a whole update.
        self._lock = threading.Lock()
        self._entries: dict[str, _Indexed] = {}
        # By word, then by project, then by entry.
        self._holders: dict[str, dict[str, dict[str, list[Said]]]] = {}
        self._matches: dict[str, list[Match]] = {}
        # That of the catalog and the projects with which it last caught up.
        self.version: Hashable = None
        self._update: Future[None] | None = None
        self._is_long = False

    @classmethod
    def make_way(cls) -> None:
        """Pause long updates for a moment, as a request with a deadline has come in."""
        cls._paused_until = time.monotonic() + _PAUSE_SECONDS

    def refresh(self, access: Access, patience: float | None) -> None:
        """Catch up with the catalog. After `patience` seconds that goes on in the background."""
        # An update that is under way may have begun before the latest change.
        for _ in range(2):
            projects = tuple((each.id, each.clues) for each in access.projects.all())
            version = access.catalog.memory_queries.version(), projects
            with self._lock:
                if version == self.version:
                    return
                if not self._update or self._update.done():
                    self._update = run_in_background(partial(self._catch_up, access, version))
                update = self._update
            is_hurried = patience is not None and patience < _PAUSE_SECONDS
            if not wait([update], 0 if is_hurried and self._is_long else patience).done:
                return
            # Recall has to go on without it.
            if error := update.exception():
                log.error("Memories could not be compared for conflicts.", exc_info=error)
                return

    def disagreeing(self, entry: str) -> list[Match]:
        with self._lock:
            return list(self._matches.get(entry, ()))

    def in_dispute(self) -> list[str]:
        with self._lock:
            return [entry for entry, matches in self._matches.items() if matches]

    def near(self, said: Sequence[Said], scope: Scope, entry: str = "") -> list[Match]:
        """Return the claims of other entries that disagree with these, or are close to them."""
        with self._lock:
            own = self._entries.get(entry) or _Indexed(None, scope, said)
            return [
                Match(ours, other, theirs, found)
                for ours in said
                for other, theirs in self._candidates(ours, own)
                if other != entry
                and ((found := difference(ours.claim, theirs.claim)) or _are_close(ours, theirs))
            ]

    def _catch_up(self, access: Access, version: Hashable) -> None:
        stamps = {}
        for entry, digest, clue in access.catalog.memory_queries.digests(
            EntryFilter(reading.KINDS), MAX_ENTRIES
        ):
            project = access.projects.of_stored_clue(clue) if clue else None
            stamps[entry] = digest, project and project.id
        for gone in [each for each, known in self._entries.items() if known.stamp != stamps.get(each)]:
            with self._lock:
                self._remove(gone)
        new = [each for each in reversed(stamps) if each not in self._entries]
        self._is_long = len(new) > _LOADED_AT_ONCE
        for start in range(0, len(new), _LOADED_AT_ONCE):
            for each in access.catalog.entries.load(new[start : start + _LOADED_AT_ONCE]).values():
                if self._is_long and (pause := self._paused_until - time.monotonic()) > 0:
                    time.sleep(pause)
                name = each.location.name if each.kind is Kind.INSTRUCTIONS else ""
                indexed = _Indexed(stamps[each.id], Scope.of(each), reading.read(each), name)
                with self._lock:
                    self._add(each.id, indexed)
        self.version, self._is_long = version, False

    def _add(self, entry: str, indexed: _Indexed) -> None:
        self._entries[entry] = indexed
        for ours in indexed.said:
            found = [
                (other, theirs, how)
                for other, theirs in self._candidates(ours, indexed)
                if (other != entry or _may_contradict_itself(ours, theirs))
                and (how := difference(ours.claim, theirs.claim))
            ]
            variants = {theirs.claim.sentence for _, theirs, how in found if how.sort is not Sort.NEGATION}
            for other, theirs, how in found:
                if len(variants) < MAX_VARIANTS or how.sort is Sort.NEGATION:
                    self._matches.setdefault(entry, []).append(Match(ours, other, theirs, how))
                    self._matches.setdefault(other, []).append(Match(theirs, entry, ours, how.turned()))
                elif earlier := self._matches.get(other):
                    earlier[:] = (
                        each
                        for each in earlier
                        if not {each.ours.claim.sentence, each.theirs.claim.sentence} <= variants
                    )
            for word in ours.claim.words:
                by_project = self._holders.setdefault(word, {})
                by_project.setdefault(indexed.scope.project, {}).setdefault(entry, []).append(ours)

    def _remove(self, entry: str) -> None:
        indexed = self._entries.pop(entry)
        for word in {word for each in indexed.said for word in each.claim.words}:
            del self._holders[word][indexed.scope.project][entry]
        for other in {match.other for match in self._matches.pop(entry, ())} - {entry}:
            self._matches[other] = [match for match in self._matches.get(other, ()) if match.other != entry]

    def _candidates(self, said: Said, own: _Indexed) -> Iterator[tuple[str, Said]]:
        holders = defaultdict(list)
        for word in said.claim.words | said.claim.refused:
            by_project = self._holders.get(word, {})
            for project in (own.scope.project, "") if own.scope.project else by_project:
                if by_project.get(project):
                    holders[word].append(by_project[project])
        rarest = sorted(holders, key=lambda word: (sum(map(len, holders[word])), word))[:_RAREST_WORDS]
        seen = set()
        for word in rarest:
            found = (
                (entry, each) for part in holders[word] for entry in reversed(part) for each in part[entry]
            )
            for entry, theirs in islice(found, _PER_WORD):
                if id(theirs) not in seen and _are_read_together(own, self._entries[entry]):
                    seen.add(id(theirs))
                    yield entry, theirs


def index_for(access: Access, patience: float | None = None) -> ClaimIndex:
    """Return the index of exactly what the asker may read."""
    sources = frozenset(each.id for each in access.readable)
    index = _index_of((access.settings.data_dir, access.account.id, sources, access.readable.excluded))
    index.refresh(access, patience)
    return index


@lru_cache(maxsize=8)
def _index_of(asker: Hashable) -> ClaimIndex:
    return ClaimIndex()


def _are_read_together(ours: _Indexed, theirs: _Indexed) -> bool:
    # Two files called CLAUDE.md in one project are those of two worktrees, or of two of its parts.
    is_sibling = ours is not theirs and ours.name and (ours.name, ours.scope) == (theirs.name, theirs.scope)
    return not is_sibling and ours.scope.meets(theirs.scope)


def _may_contradict_itself(ours: Said, theirs: Said) -> bool:
    """Tell whether two claims of one entry are separate memories. Other sentences qualify each other."""
    return bool(ours.item and theirs.item) and ours.item != theirs.item and ours.heading == theirs.heading


def _are_close(ours: Said, theirs: Said) -> bool:
    is_gist = all(each.is_main or each.item for each in (ours, theirs))
    return is_gist and likeness.share(ours.claim.words, theirs.claim.words) >= likeness.SAME_SUBJECT
