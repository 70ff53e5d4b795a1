"""A `MoveFollower` has what points at a file follow the moves that other programs make in one source."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from pocketleaf.catalog import Catalog
from pocketleaf.catalog.listings import FormerNode, ListingChanges
from pocketleaf.catalog.order import Order
from pocketleaf.content.link_resolver import Relocation
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.memory.review.observe import SourceObserver
from pocketleaf.model import Location, Node
from pocketleaf.state.grant import Grant
from pocketleaf.state.moves import Move, Moves, Stage
from pocketleaf.state.shares import Share, Shares
from pocketleaf.storage.folder_identity import SAMPLE_SIZE, FolderIdentity
from pocketleaf.sync.move_matching import match

# A change that one scan meets halfway is reported by the watcher, and starts the next, within this time.
WATCHER_LAG_SECONDS = 2.0


@dataclass
class _Scan:
    """This is what one scan has missed and found."""

    # What has a higher id was listed since it began.
    last_id: int | None = None
    former: dict[str, FormerNode] = field(default_factory=dict)
    changed: dict[str, Node] = field(default_factory=dict)
    followed: list[Relocation] = field(default_factory=list)
    ended: float = 0.0


class MoveFollower:
    """A scan calls `begin`, then `note` for each folder, then `finish`. One that breaks off is carried on."""

    def __init__(self, observer: SourceObserver, catalog: Catalog, grant: Grant) -> None:
        self._observer = observer
        self._source = observer.source
        self._catalog = catalog
        self._moves, self._shares = Moves(grant), Shares(grant)
        self._scan = _Scan()
        # The scan before, if it listed only some folders and has just ended.
        self._earlier: _Scan | None = None
        self._made: list[Move] = []

    def begin(self) -> None:
        if self._scan.last_id is None:
            self._scan.last_id = self._catalog.tree.last_id()
        if self._earlier and time.monotonic() - self._earlier.ended > WATCHER_LAG_SECONDS:
            self._earlier = None
        self._made = [move for move in self._moves.unseen(self._source.name) if move.stage is Stage.MADE]

    def note(self, changes: ListingChanges) -> None:
        for path, former in changes.former.items():
            self._scan.former.setdefault(path, former)
            self._scan.changed.pop(path, None)
        self._scan.changed |= changes.current

    def finish(self, *, full: bool) -> None:
        scan = self._scan
        if scan.former:
            scan.former = self._without_own_moves(scan.former)
            self._follow(scan.former, self._added_since(scan) | scan.changed)
        if self._earlier:
            self._follow_halves(self._earlier, scan)
        scan.ended = time.monotonic()
        self._earlier, self._scan = None if full else scan, _Scan()
        self._moves.settle([move for move in self._made if full or not self._catalog.tree.node(move.origin)])
        for share in self._own_shares():
            with suppress(NotFound, Offline, Refused):
                self._check(share)

    def _without_own_moves(self, former: dict[str, FormerNode]) -> dict[str, FormerNode]:
        own = {move.origin.path for move in self._moves.unseen(self._source.name)}
        return {
            path: node
            for path, node in former.items()
            if not own or own.isdisjoint(each.path for each in self._at(path).lineage)
        }

    def _added_since(self, scan: _Scan) -> dict[str, Node]:
        return self._catalog.listings.added_since(self._source.name, scan.last_id or 0)

    def _follow_halves(self, earlier: _Scan, scan: _Scan) -> None:
        """Follow the moves of which one scan has seen only the old place, and the other only the new."""
        followed = earlier.followed + scan.followed
        gone = {
            path: former
            for each in (earlier, scan)
            for path, former in each.former.items()
            # What came with the earlier scan has not become another thing that came with it.
            if former.id <= (earlier.last_id or 0) and path not in each.changed and _stays(path, followed)
        }
        if gone:
            added, undone = self._added_since(earlier), [each.reversed for each in followed]
            taken = earlier.former.keys() | scan.former.keys()
            self._follow(
                {path: former for path, former in gone.items() if path not in added},
                {path: node for path, node in added.items() if path not in taken and _stays(path, undone)},
            )

    def _follow(self, former: Mapping[str, FormerNode], arrived: Mapping[str, Node]) -> None:
        files_below = cache(lambda folder: self._catalog.listings.files_below(self._at(folder)))
        found = match({path: each.node for path, each in former.items()}, arrived, files_below)
        relocation, store = found.relocation, self._source.store
        self._scan.followed.append(relocation)
        ordered = list(self._in_order(relocation))
        # What changed places with each other can't be followed one after the other.
        doubtful = found.doubtful | ({*relocation.files, *relocation.folders} - {old for old, _ in ordered})
        for share in self._own_shares() if doubtful or found.mixed else ():
            path = share.location.path
            is_certain = share.identity and share.identity.has_inode_of(store, relocation.of_path(path))
            if not is_certain and (path in doubtful or path in found.mixed):
                self._shares.end(share)
        has_links = bool(ordered) and self._catalog.links.any_in(self._source.name)
        carried: dict[str, list[tuple[str, str]]] = {old: [] for old, _ in ordered}
        for path in found.files:
            origin = next(
                (each.path for each in reversed(self._at(path).lineage) if each.path in carried), None
            )
            if origin:
                carried[origin] += [(path, key) for key in ("", *former[path].keys)]
        for old, new in ordered:
            stage = Stage.OFFERED if has_links else Stage.SETTLED
            move = Move(self._at(old), self._at(new), old in relocation.folders, stage)
            for file in self._moves.follow(move, carried[old]):
                self._observer.reread(file)
        if found.files:
            self._observer.follow_history(found.files)

    def _in_order(self, relocation: Relocation) -> Iterator[tuple[str, str]]:
        """Yield the moves from the deepest up, each only after the one that frees its new place."""
        waiting = dict(sorted({**relocation.files, **relocation.folders}.items(), reverse=True))
        while ready := [(old, new) for old, new in waiting.items() if new not in waiting]:
            yield from ready
            for old, _ in ready:
                del waiting[old]

    def _own_shares(self) -> list[Share]:
        shares = self._shares.all()
        return [each for each in shares if each.location.source == self._source.name and each.location.path]

    def _check(self, share: Share) -> None:
        """End a link whose file or folder is gone, so that it never shows what takes the name."""
        location, store, tree = share.location, self._source.store, self._catalog.tree
        identity = share.identity
        try:
            node = tree.node(location) or store.stat(location.path)
            holds = node.is_folder == share.is_folder
        except NotFound:
            holds = False
        if holds and share.is_folder:
            oldest = tree.nodes(location, Order.TIME, None, SAMPLE_SIZE, backwards=True)
            identity = FolderIdentity.of(store, location.path, oldest)
            if identity == share.identity:
                return
            holds = not share.identity or share.identity.is_at(store, location.path)
            # The next scan may find where it went. Until then its inode keeps guests out of any other.
            if not holds and share.identity and share.identity.inode and store.stat(location.path) != node:
                return
        if holds and identity:
            self._shares.identify(share, identity)
        # An empty root may be a disk that is not mounted.
        elif (
            not holds
            and store.list("")
            and not any(move.carries(location) for move in self._moves.unseen(location.source))
        ):
            self._shares.end(share)

    def _at(self, path: str) -> Location:
        return Location(self._source.name, path)


def _stays(path: str, relocations: Iterable[Relocation]) -> bool:
    return all(each.of_path(path) == path for each in relocations)
