"""A guest with a share link can reach the shared file or folder, and nothing else."""

import hmac
import logging
from dataclasses import replace

from pocketleaf.catalog import CatalogView
from pocketleaf.catalog.order import Order
from pocketleaf.content.link_resolver import FileLookup, LinkResolver
from pocketleaf.errors import BadInput, NotFound, SignInNeeded
from pocketleaf.library import cursors
from pocketleaf.library.access import Access
from pocketleaf.library.core import Library
from pocketleaf.library.household.attempts import Attempts
from pocketleaf.library.household.sign_in import Client
from pocketleaf.model import Location, Node, Page, SourceName, SourceSet, Subfolder, is_within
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
            source.narrowed(source.nested, inside), share.location, name, is_folder=share.is_folder
        )
        self._place = share.location
        self._catalog = catalog

    def locate(self, path: str | None) -> Location:
        """Return the location of a path under the link. The link itself leads to all that is shared."""
        whole = "" if self.is_folder else self.files.name
        return Location(self.files.name, (whole if path is None else path).removesuffix("/"))

    def children(self, path: str, cursor: str | None, limit: int) -> Page[Node]:
        past, key = cursors.decode(cursor), Order.NAME.key
        listed = self.files.list(path)
        secret = self._catalog.tree.secret_names(self._place.child(path) if path else self._place)
        shown = (node for node in listed if node.name not in secret)
        nodes = sorted((node for node in shown if not past or key(node) > past), key=key)
        return cursors.page(nodes[: limit + 1], limit, key)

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
        return not self._catalog.links.in_repository(
            self._place.child(location.path) if self.is_folder else self._place
        )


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


def _key(share: Share) -> str:
    # The hash is salted, and never leaves the server.
    return hmac.new(share.password_hash.encode(), b"unlocked", "sha256").hexdigest()
