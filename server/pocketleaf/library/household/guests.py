"""A guest with a share link can reach the shared file or folder, and nothing else."""

import hmac
import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import islice

from pocketleaf.catalog import CatalogView
from pocketleaf.catalog.order import Key, Omit, Order
from pocketleaf.content.file import File
from pocketleaf.content.link_resolver import FileLookup, LinkResolver
from pocketleaf.errors import BadInput, NotFound, SignInNeeded
from pocketleaf.filetypes.registry import is_drawn_anew
from pocketleaf.library import albums, cursors
from pocketleaf.library.access import Access
from pocketleaf.library.core import Library
from pocketleaf.library.folders import LIVE_LISTING_LIMIT
from pocketleaf.library.household.attempts import Attempts
from pocketleaf.library.household.sign_in import Client
from pocketleaf.model import Location, Node, NodeType, Page, SourceName, SourceSet, Subfolder, is_within
from pocketleaf.state import passwords
from pocketleaf.state.shares import Share, end_shares, find_share, note_use
from pocketleaf.storage.source import Source
from pocketleaf.storage.subtree import Subtree

log = logging.getLogger(__name__)

_ENDED = "This link has run out, or was taken back. Ask for a new one."


class GuestAccess:
    """It holds the files behind a link as a source of their own."""

    def __init__(self, share: Share, source: Source, catalog: CatalogView) -> None:
        self.is_folder = share.is_folder
        self.expires = share.expires
        # No source's id holds a slash.
        name = SourceName(share.location.name, f"share/{share.id}")
        # A source inside the shared folder has readers of its own, and takes a link of its own.
        inside = [path for path in source.nested if not is_within(share.location.path, path)]
        self.files = Subtree(
            source.narrowed(source.nested, inside),
            share.location,
            name,
            is_folder=share.is_folder,
            with_gps=share.with_places,
        )
        self._place = share.location
        self._catalog = catalog

    def locate(self, path: str | None) -> Location:
        """Return the location of a path under the link. The link itself leads to all that is shared."""
        whole = "" if self.is_folder else self.files.name
        return Location(self.files.name, (whole if path is None else path).removesuffix("/"))

    def open_to_preview(self, path: str) -> File:
        """Open a file for its page or its pictures, which have no metadata where they are drawn anew."""
        original = self.files.original(path, node := self.files.stat(path))
        return original if is_drawn_anew(original) else self.files.file(path, node)

    def is_album(self, path: str) -> bool:
        first = islice(self._nodes(path, Order.TIME, Omit.COMPANIONS, None), albums.SAMPLE)
        return albums.is_album(self._outer(path), list(first))

    def children(self, path: str, order: Order, omit: Omit, cursor: str | None, limit: int) -> Page[Node]:
        nodes = self._nodes(path, order, omit, cursors.decode(cursor))
        return cursors.page(list(islice(nodes, limit + 1)), limit, order.key)

    def neighbours(self, file: Location, order: Order, omit: Omit) -> list[Location | None]:
        """Return the files before and after this one."""
        node = self._catalog.tree.node(self._outer(file.path)) or self.files.stat(file.path)
        sides = (
            self._nodes(file.parent.path, each, omit, order.key(node)) for each in (order.reverse, order)
        )
        return [
            next((file.parent.child(each.name) for each in side if _is_other_file(each, file)), None)
            for side in sides
        ]

    def companions(self, folder: Location, names: Sequence[str]) -> dict[str, list[str]]:
        found = self._catalog.photos.companions(self._outer(folder.path), names)
        return {
            main: [name for name in others if self._shows(folder.child(name))]
            for main, others in found.items()
            if self._shows(folder.child(main))
        }

    def months(self, path: str, order: Order, first: date | None, cursor: str | None) -> albums.Months:
        """Return only months in which something lies that is not ignored, as a guest gets nothing else."""
        return albums.months(self._catalog, self._outer(path), order, first, cursor, ignored_too=False)

    def _nodes(self, path: str, order: Order, omit: Omit, past: Key | None) -> Iterator[Node]:
        """Yield a folder's nodes from a key on. As for its owner, a large one comes from the catalog."""
        folder, tree = self._outer(path), self._catalog.tree
        if (tree.size(folder) or 0) <= LIVE_LISTING_LIMIT:
            secret = tree.secret_names(folder)
            shown = (node for node in self.files.list(path) if node.name not in secret)
            nodes = albums.arranged(self._catalog, folder, shown, order, omit)
            yield from (node for node in nodes if not past or order.follows(order.key(node), past))
            return
        while nodes := tree.nodes(folder, order, past, albums.SAMPLE, omit=omit | Omit.CLUTTER):
            inside = Location(self.files.name, path)
            yield from (node for node in nodes if self.files.shows(inside.child(node.name), node))
            past = order.key(nodes[-1])

    def _shows(self, location: Location) -> bool:
        node = self._catalog.tree.node(self._outer(location.path))
        return node is not None and self.files.shows(location, node)

    def _outer(self, path: str) -> Location:
        return self._place.child(path) if path and self.is_folder else self._place

    def resolver(self) -> LinkResolver:
        """Return a resolver that finds only what is shared, and knows of a vault only its rules."""
        outer = self._catalog.links.resolver(self._place.source)
        top = self._place if self.is_folder else self._place.parent

        def inside(lookup: FileLookup) -> FileLookup:
            return lambda name: list(filter(None, map(self.files.inner, lookup(name))))

        around = outer.vault_of(top)
        vaults = [replace(around, path="", name="")] if around else []
        for vault in outer.vaults:
            if vault != around and (inner := self.files.inner(Location(top.source, vault.path))):
                vaults.append(replace(vault, path=inner.path, name=""))
        return LinkResolver(inside(outer.named), inside(outer.declaring), vaults)

    def breaks_lines(self, location: Location) -> bool:
        if vault := self.resolver().vault_of(location):
            return not vault.strict_line_breaks
        return not self._catalog.links.in_repository(self._outer(location.path))


class ShareLinks:
    """Opens share links by their secret. One works only for as long as its maker may read the source."""

    def __init__(self, library: Library) -> None:
        self._library = library
        # Apart from the accounts', so that guessing at a share link locks nobody out.
        self._attempts = Attempts()

    def open(self, secret: str, key: str) -> GuestAccess:
        """Raise `SignInNeeded` if the link has a password and `key` does not come from `unlock`."""
        share, maker = self._find(secret)
        if share.password_hash and not hmac.compare_digest(key.encode(), _key(share).encode()):
            raise SignInNeeded("This link needs its password.")
        source = maker.source(share.location.source)
        # Another folder may have taken its name since the last scan.
        if (
            share.identity
            and share.location.path
            and not share.identity.is_at(source.store, share.location.path)
        ):
            raise NotFound(_ENDED)
        note_use(self._library.state.database, share)
        return GuestAccess(share, source, maker.catalog)

    def unlock(self, secret: str, password: str, client: Client) -> tuple[str, float]:
        """Check a link's password. Return the key for the guest's cookie, and when the link runs out."""
        share, _ = self._find(secret)
        self._attempts.begin(client.address, share.id)
        if not passwords.matches(share.password_hash, password):
            log.warning("Wrong password from %s", client.address)
            raise BadInput("That is not the password.")
        self._attempts.forgive(client.address, share.id)
        return _key(share), share.expires

    def _find(self, secret: str) -> tuple[Share, Access]:
        share = find_share(self._library.state.database, secret, SourceSet(self._library.sources))
        if share and share.location in (maker := Access.of(self._library, share.account)).readable:
            return share, maker
        if share:  # The command line can't tell which sources lie around one that it hides.
            end_shares(
                self._library.state.database,
                share.account,
                Subfolder(share.location.source, share.location.path),
            )
        raise NotFound(_ENDED)


def _is_other_file(node: Node, file: Location) -> bool:
    return node.type is NodeType.FILE and node.name != file.name


def _key(share: Share) -> str:
    # The hash is salted, and never leaves the server.
    return hmac.new(share.password_hash.encode(), b"unlocked", "sha256").hexdigest()
