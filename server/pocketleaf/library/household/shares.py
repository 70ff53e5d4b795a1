"""Share links: making and revoking them, and what a guest with one may see."""

import hmac
import logging
from dataclasses import dataclass
from datetime import timedelta

from pocketleaf.catalog.order import Order
from pocketleaf.errors import BadInput, NotFound, Refused
from pocketleaf.library import cursors, files
from pocketleaf.library.access import Access
from pocketleaf.library.core import Library
from pocketleaf.library.household.sign_in import Client, checked_password
from pocketleaf.model import Location, Node, NodeType, Page
from pocketleaf.state import passwords
from pocketleaf.state.shares import Share
from pocketleaf.storage.enclosure import Enclosure

log = logging.getLogger(__name__)

LONGEST = timedelta(days=365)


def create(access: Access, location: Location, hours: int, password: str) -> str:
    """The secret, which can't be had again."""
    source = access.source(location.source)
    if not 0 < hours <= LONGEST / timedelta(hours=1):
        raise BadInput(f"A link lasts from one hour to {LONGEST.days} days.")
    node = source.stat(location.path)
    if node.type is NodeType.OTHER:
        raise Refused(f"{location.name} is neither a file nor a folder, so it can't be shared.")
    # A link that is pointed elsewhere later must not take the share along.
    real = Location(location.source, source.store.real_path(location.path))
    secret = access.library.state.shares.issue(
        access.account, real, node.is_folder, hours * 3600, password and checked_password(password)
    )
    log.info("%s shared %s for %d h", access.account.name, real, hours)
    return secret


def listed(access: Access) -> list[Share]:
    """A person's own links. The owner sees everyone's, in the sources that they can read."""
    return [
        share
        for share in access.library.state.shares.all()
        if share.location.source in access.readable and (access.manages or share.account == access.account)
    ]


def revoke(access: Access, share_id: int) -> None:
    share = next((share for share in listed(access) if share.id == share_id), None)
    if not share:
        raise NotFound("This link has run out or is revoked already.")
    access.library.state.shares.revoke(share)
    log.info("%s revoked a link to %s", access.account.name, share.location)


@dataclass(frozen=True)
class Shared:
    """What a link opens. It works only for as long as its maker may read the source."""

    share: Share
    access: Access
    enclosure: Enclosure

    @classmethod
    def behind(cls, library: Library, secret: str) -> "Shared":
        share = library.state.shares.opened_by(secret)
        access = share and Access.of(library, share.account)
        if not share or not access or share.location.source not in access.readable:
            raise NotFound("This link has run out, or was taken back. Ask for a new one.")
        source = access.source(share.location.source)
        return cls(share, access, Enclosure(source, share.location, is_folder=share.is_folder))

    def admits(self, key: str) -> bool:
        return not self.share.password_hash or hmac.compare_digest(key.encode(), self._key.encode())

    def unlock(self, password: str, client: Client) -> str:
        """The key for the guest's cookie."""
        attempts = self.access.library.sign_in.guest_attempts
        attempts.begin(client.address, self.share.id)
        if not passwords.matches(self.share.password_hash, password):
            log.warning("Wrong password from %s", client.address)
            raise BadInput("That is not the password.")
        attempts.forgive(client.address, self.share.id)
        return self._key

    def children(self, path: str, cursor: str | None, limit: int) -> Page[Node]:
        past, key = cursors.decode(cursor), Order.NAME.key
        nodes = sorted((node for node in self.enclosure.list(path) if not past or key(node) > past), key=key)
        return cursors.page(nodes[: limit + 1], limit, key)

    def named(self, name: str) -> list[Location]:
        found = files.named(self.access, self.share.location.source, name)
        return [inner for location in found if (inner := self.enclosure.inner(location))]

    @property
    def _key(self) -> str:
        # The hash is salted, and never leaves the server.
        return hmac.new(self.share.password_hash.encode(), b"unlocked", "sha256").hexdigest()
