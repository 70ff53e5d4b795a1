"""These functions make, list and revoke share links."""

import logging
from datetime import timedelta

from pocketleaf.errors import BadInput, Refused
from pocketleaf.library.access import Access
from pocketleaf.library.household.sign_in import checked_password
from pocketleaf.model import Location, NodeType
from pocketleaf.state.shares import Shares
from pocketleaf.storage.folder_identity import FolderIdentity

log = logging.getLogger(__name__)

LONGEST = timedelta(days=365)


def create(
    access: Access, location: Location, hours: int, password: str, *, with_places: bool = False
) -> str:
    """Make a link and return its secret, which can't be had again."""
    source = access.source(location.source)
    if not 0 < hours <= LONGEST / timedelta(hours=1):
        raise BadInput(f"A link lasts from one hour to {LONGEST.days} days.")
    node = source.stat(location.path)
    if node.type is NodeType.OTHER:
        raise Refused(f"{location.name} is neither a file nor a folder, so it can't be shared.")
    # A link that is pointed elsewhere later must not take the share along.
    real = Location(location.source, source.store.real_path(location.path))
    if source.visibility.keeps_from_guests(real.path, real.path, folder=node.is_folder):
        raise Refused(
            f"A guest gets no dotfile, bin, snapshot or old version, and nothing that {source.name} ignores. "
            f"To share {location.name}, copy it to another name or folder."
        )
    folder = FolderIdentity.of(source.store, real.path, source.list(real.path)) if node.is_folder else None
    secret = Shares(access.grant).issue(
        real, folder, hours * 3600, password and checked_password(password), with_places=with_places
    )
    log.info("%s shared %s for %d h", access.account.name, real, hours)
    return secret


def revoke(access: Access, share_id: int) -> None:
    share = Shares(access.grant).revoke(share_id)
    log.info("%s revoked a link to %s", access.account.name, share.location)
