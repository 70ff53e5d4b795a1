"""A `MoveFollower` has what points at a file follow the moves that other programs make in one source."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from pocketleaf.catalog import Catalog
from pocketleaf.catalog.listings import ListingChanges
from pocketleaf.catalog.order import Order
from pocketleaf.content.link_resolver import Relocation
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.memory.review.observe import SourceObserver
from pocketleaf.model import Location, Node
from pocketleaf.state.grant import Grant
from pocketleaf.state.moves import Move, Moves, Stage
from pocketleaf.state.shares import Share, Shares
from pocketleaf.storage.folder_identity import SAMPLE_SIZE, FolderIdentity
from pocketleaf.sync.move_matching import Matches, match


class MoveFollower:
    """A scan calls `begin`, then `note` for each folder, then `finish`. One that breaks off is carried on."""

    def __init__(self, observer: SourceObserver, catalog: Catalog, grant: Grant) -> None:
        self._observer = observer
        self._source = observer.source
        self._catalog = catalog
        self._moves, self._shares = Moves(grant), Shares(grant)
        self._last_id: int | None = None
        self._former: dict[str, Node] = {}
        self._changed: dict[str, Node] = {}
        self._keys: dict[str, list[str]] = {}
        self._made: list[Move] = []

    def begin(self) -> None:
        self._last_id = self._catalog.tree.last_id() if self._last_id is None else self._last_id
        self._made = [move for move in self._moves.unseen(self._source.name) if move.stage is Stage.MADE]

    def note(self, changes: ListingChanges) -> None:
        for path, node in changes.former.items():
            self._former.setdefault(path, node)
            self._keys.setdefault(path, changes.former_keys[path])
            self._changed.pop(path, None)
        self._changed |= changes.current

    def finish(self, *, full: bool) -> None:
        if self._former:
            self._follow(self._match())
        self._last_id, self._former, self._changed, self._keys = None, {}, {}, {}
        self._moves.settle([move for move in self._made if full or not self._catalog.tree.node(move.origin)])
        for share in self._own_shares():
            with suppress(NotFound, Offline, Refused):
                self._check(share)

    def _match(self) -> Matches:
        listings, own = (
            self._catalog.listings,
            {move.origin.path for move in self._moves.unseen(self._source.name)},
        )
        arrived = listings.added_since(self._source.name, self._last_id or 0) | self._changed
        former = {
            path: node
            for path, node in self._former.items()
            if not own or own.isdisjoint(each.path for each in self._at(path).lineage)
        }
        return match(former, arrived, cache(lambda folder: listings.files_below(self._at(folder))))

    def _follow(self, found: Matches) -> None:
        relocation, store = found.relocation, self._source.store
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
                carried[origin] += [(path, key) for key in ("", *self._keys[path])]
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
