"""These functions rewrite the links that a move breaks. The catalog says which notes to read."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import blake2b

from pocketleaf.content.link_resolver import Relocation
from pocketleaf.content.obsidian_files import LINKING_SUFFIXES
from pocketleaf.content.relinking import Edit, Relinker, applied, reverting
from pocketleaf.errors import Conflict, NotFound, PocketleafError, Refused, Unreadable
from pocketleaf.library.access import Access
from pocketleaf.library.writing.texts import change_text, read_text
from pocketleaf.model import Link, Location, SourceName
from pocketleaf.serialization import dumps, loads
from pocketleaf.state.moves import Move, Moves, Stage

# How long a move waits for the catalog to show the changes before it.
CATCH_UP_SECONDS = 3.0
# So many of the notes that the catalog has yet to read are looked into.
MAX_UNREAD = 500


@dataclass(frozen=True)
class LinkCount:
    updated: int = 0
    # Those that the updated links stand in.
    notes: int = 0
    # Those that could not follow, as from a note that may not be changed, or to another source.
    broken: int = 0


@dataclass(frozen=True)
class Revert:
    """These edits give a note back the text that it had before a move, if its digest is still this."""

    digest: str
    edits: tuple[Edit, ...]

    def applied_to(self, text: str) -> str:
        if _digest(text) != self.digest:
            raise Conflict("The note has changed since its links were updated.")
        return applied(text, self.edits)


@dataclass(frozen=True)
class Reverts:
    """A move back needs these to leave each note as it was. They go by the notes' paths after the move."""

    rewritten: Mapping[str, Revert] = field(default_factory=dict)
    # The move left these alone, but a move back would not: a link to nothing has found the new name, say.
    untouched: tuple[str, ...] = ()


class LinkUpdate:
    """It is made before a move, and raises `BadInput` if a link could not follow. `finish` comes after."""

    def __init__(self, access: Access, move: Move) -> None:
        self._access, self._moves = access, Moves(access.grant)
        source, links = move.origin.source, access.catalog.links
        if move.is_folder or move.origin.suffix in LINKING_SUFFIXES or links.any_in(source):
            _await_catalog(access, source)
        self._leaves = move.target.source != source
        # No link reaches another source, which is as if nothing had the name any more.
        relocation = relocation_of([move], {move.origin.path: "\x7f"} if self._leaves else {})
        unseen = _unseen_moves(access, source)
        before = links.resolver(source).after(unseen, source)
        self._relinker = Relinker(
            before, before.after(relocation, source), relocation, cache(links.in_repository)
        )
        # First, so that a note that is being read is in one of the two.
        unread = links.unread(source, MAX_UNREAD)
        self._affected = [(unseen.of(note), link) for note, link in links.affected_by(source, relocation)]
        # The catalog has yet to read what those moves made of these notes' links.
        unread += (note for note, _ in links.affected_by(source, unseen) if note.suffix in LINKING_SUFFIXES)
        self._undone = None if self._leaves else self._moves.undone_by(move)
        self._reverts = loads(Reverts, self._undone[1]) if self._undone else Reverts()
        self._expected = lost_links(self._relinker, self._affected)
        if self._leaves:
            return
        rewritten = (Location(source, path) for path in self._reverts.rewritten)
        for note in {*self._expected, *map(unseen.of, unread), *rewritten}:
            # One that can't be read keeps the catalog's count.
            with suppress(NotFound, Refused, Unreadable):
                self._expected[note] = len(
                    _edits(self._relinker, self._reverts, note, read_text(access, note).text)
                )

    def finish(self, move: Move) -> LinkCount:
        if self._leaves:
            return LinkCount(broken=self._expected.total())
        count, rewritten = rewrite(self._access, self._relinker, +self._expected, self._reverts)
        if self._undone:
            self._moves.drop_reverts(self._undone[0])
            return count
        forth = self._relinker
        back = Relinker(forth.after, forth.before, forth.relocation.reversed)
        lost = lost_links(back, [(forth.relocation.of(note), link) for note, link in self._affected])
        untouched = tuple(note.path for note in lost if note.path not in rewritten)
        self._moves.keep_reverts(move, dumps(Reverts(rewritten, untouched)))
        return count


def relocation_of(moves: Sequence[Move], instead: Mapping[str, str]) -> Relocation:
    files: dict[str, str] = {}
    folders: dict[str, str] = {}
    for move in moves:
        (folders if move.is_folder else files)[move.origin.path] = instead.get(
            move.origin.path, move.target.path
        )
    return Relocation(files, folders)


def lost_links(relinker: Relinker, links: Sequence[tuple[Location, Link]]) -> Counter[Location]:
    """Count by note the links that a move makes lose their file. One that is written twice counts once."""
    return Counter(
        note
        for note, link in links
        if note.suffix in LINKING_SUFFIXES and relinker.lost_file(link.target, note, by_name=link.wiki)
    )


def rewrite(
    access: Access, relinker: Relinker, expected: Mapping[Location, int], reverts: Reverts
) -> tuple[LinkCount, dict[str, Revert]]:
    """Rewrite notes after a move. One that fails does not stop the rest."""
    done, broken = {}, 0
    for note, count in expected.items():
        try:
            if (back := _rewrite_note(access, relinker, reverts, note)).edits:
                done[relinker.relocation.of(note).path] = back
        except PocketleafError:
            broken += count
    return LinkCount(sum(len(each.edits) for each in done.values()), len(done), broken), done


def revert(access: Access, source: SourceName, reverts: Reverts) -> int:
    """Give rewritten notes their former texts. Return how many stay as they are, having changed since."""
    access.source_to_write(source)
    left = 0
    for path, each in reverts.rewritten.items():
        try:
            change_text(access, Location(source, path), each.applied_to, only_links=True)
        except (Conflict, NotFound, Unreadable):
            left += 1
    return left


def _rewrite_note(access: Access, relinker: Relinker, reverts: Reverts, note: Location) -> Revert:
    edits: list[Edit] = []
    moved = relinker.relocation.of(note)
    # A symlink's text belongs to the note that it leads to, whose links start from another folder.
    if access.source(moved.source).store.real_path(moved.path) != moved.path:
        return Revert("", ())

    def change(text: str) -> str:
        edits[:] = _edits(relinker, reverts, note, text)
        return applied(text, edits)

    result = change_text(access, moved, change, only_links=True)
    return Revert(_digest(result.text), tuple(reverting(edits)))


def _edits(relinker: Relinker, reverts: Reverts, note: Location, text: str) -> Sequence[Edit]:
    back = reverts.rewritten.get(note.path)
    if back and back.digest == _digest(text):
        return back.edits
    return () if note.path in reverts.untouched else relinker.edits(text, note)


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=12).hexdigest()


def _unseen_moves(access: Access, source: SourceName) -> Relocation:
    """Return where the things are now that the app has moved and the catalog still has at their old place."""
    log, found = Moves(access.grant), []
    for move in log.unseen(source):
        if move.stage is Stage.MADE and access.catalog.tree.node(move.origin):
            try:
                access.source(source).stat(move.origin.path)
            except NotFound:
                found.append(replace(move, target=log.now_at(move.target, move.id)))
    return relocation_of([move for move in found if move.target.source == source], {})


def _await_catalog(access: Access, source: SourceName) -> None:
    deadline = time.monotonic() + CATCH_UP_SECONDS
    while (state := access.catalog.progress.source(source)).scanned and access.is_scanning(state):
        if not state.online or time.monotonic() > deadline:
            return
        time.sleep(0.01)
