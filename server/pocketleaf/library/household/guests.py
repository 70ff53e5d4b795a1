"""A guest with a share link can reach the shared file or folder, and nothing else."""

import hmac
import logging

from pocketleaf.catalog import CatalogView
from pocketleaf.catalog.order import Order
from pocketleaf.errors import BadInput, NotFound, SignInNeeded
from pocketleaf.library import cursors
from pocketleaf.library.access import Access
from pocketleaf.library.core import Library
from pocketleaf.library.household.attempts import Attempts
from pocketleaf.library.household.sign_in import Client
from pocketleaf.model import Location, Node, Page, SourceName, SourceSet, is_within
from pocketleaf.state import passwords
from pocketleaf.state.shares import Share, find_share
from pocketleaf.storage.source import Source
from pocketleaf.storage.subtree import Subtree

log = logging.getLogger(__name__)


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

    def named(self, name: str) -> list[Location]:
        found = self._catalog.tree.named(self._place.source, name)
        return [inner for location in found if (inner := self.files.inner(location))]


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
        return GuestAccess(share, maker.source(share.location.source), maker.catalog)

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
        raise NotFound("This link has run out, or was taken back. Ask for a new one.")


def _key(share: Share) -> str:
    # The hash is salted, and never leaves the server.
    return hmac.new(share.password_hash.encode(), b"unlocked", "sha256").hexdigest()
