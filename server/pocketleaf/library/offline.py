"""This module lists, from the catalog alone, what a person's devices keep for reading offline."""

from dataclasses import dataclass
from hashlib import blake2b

from pocketleaf.catalog.order import Omit, Order
from pocketleaf.content import erased
from pocketleaf.library import files
from pocketleaf.library.access import Access
from pocketleaf.model import Location

FILES_OF_A_FOLDER = 30


@dataclass(frozen=True)
class OfflinePage:
    location: Location
    folder: bool
    # Differs when the device should fetch it again.
    version: str


def reader(access: Access) -> str:
    """Return the account with a tag of its rights and the erasures. A device drops its copies with it."""
    sources = [(str(name), name.id) for name in access.readable]
    hidden = [(each.source.id, each.path) for each in access.readable.excluded]
    erasures = [each.salt for each in erased.finder().erasures]
    return f"{access.account.id}.{_tag([*sorted(sources), *sorted(hidden), *erasures])}"


def pinned(access: Access) -> list[OfflinePage]:
    """Return the pins, and after them the newest files of the pinned folders."""
    own, inside = [], []
    for pin in access.pins.all():
        held = _newest_in(access, pin.location) if pin.folder else []
        node = access.catalog.tree.node(pin.location)
        own.append(
            OfflinePage(
                pin.location, pin.folder, _tag(held) if pin.folder or not node else files.version_tag(node)
            )
        )
        inside += held
    return list(dict.fromkeys(own + inside))


def pins_version(access: Access) -> str:
    """Return a tag that differs when the list of pins does."""
    return _tag([str(pin.location) for pin in access.pins.all()])


def _newest_in(access: Access, folder: Location) -> list[OfflinePage]:
    nodes = access.catalog.tree.nodes(
        folder, Order.TIME, None, FILES_OF_A_FOLDER, only_files=True, omit=Omit.CLUTTER
    )
    return [OfflinePage(folder.child(node.name), False, files.version_tag(node)) for node in nodes]


def _tag(value: object) -> str:
    return blake2b(ascii(value).encode(), digest_size=6).hexdigest()
