"""Finds a file's earlier copies in the snapshots of a NAS or a file system, and in Syncthing's versions."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from posixpath import join, splitext

from pocketleaf.content.file import File
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.model import Location, Node, NodeType
from pocketleaf.storage.secret_files import guarded
from pocketleaf.storage.store import Store

# In one place. Each costs a request, and ZFS mounts each that is asked.
MAX_SNAPSHOTS = 256

# Each holds a folder for each snapshot of the folder that it lies in: on Synology, QNAP, ZFS, Btrfs, NetApp
# and Ceph. ZFS does not list its own, so they are asked for by name.
_SNAPSHOT_FOLDERS = ("#snapshot", "@Recently-Snapshot", ".zfs/snapshot", ".snapshots", ".snapshot", ".snap")
_SYNCTHING = ".stversions"


@dataclass(frozen=True)
class EarlierCopy:
    # Its content, under the location of the file that it is a copy of.
    file: File
    # Where it is kept, such as "Snapshot daily-2026-03-14".
    label: str

    @property
    def id(self) -> str:
        return f"copy-{self.file.node.modified:.0f}-{self.file.size}"


def earlier_copies(store: Store, path: str, location: Location) -> list[EarlierCopy]:
    """Return each version of the file at `path` once, newest first, as a file at `location`.

    This reads the store itself, so the caller has to know that the asker may read the file.
    """
    parts = path.split("/")
    places = [
        ("/".join(parts[:depth]), name, "/".join(parts[depth:]))
        for depth in range(len(parts))
        for name in (*_SNAPSHOT_FOLDERS, _SYNCTHING)
    ]
    with ThreadPoolExecutor(store.concurrency) as pool:
        paths = chain.from_iterable(pool.map(lambda place: list(_candidates(store, *place)), places))
        found = pool.map(lambda candidate: _open(store, location, *candidate), list(paths))
        copies = {each.id: each for each in reversed(list(found)) if each}
    return sorted(copies.values(), key=lambda each: -each.file.node.modified)


def _candidates(store: Store, above: str, name: str, below: str) -> Iterator[tuple[str, str]]:
    """Yield the paths at which a copy may be, each with its label."""
    top = join(above, name)
    if name == _SYNCTHING:
        folder, _, file_name = join(top, below).rpartition("/")
        stem, ending = map(re.escape, splitext(file_name))
        version = re.compile(rf"{stem}(?:~\d{{8}}-\d{{6}})?{ending}(?:~\d{{8}}-\d{{6}})?")
        versions = (node.name for node in _list(store, folder) if version.fullmatch(node.name))
        yield from ((join(folder, each), "Kept by Syncthing") for each in sorted(versions)[-MAX_SNAPSHOTS:])
        return
    snapshots = sorted(
        (node for node in _list(store, top) if node.is_folder),
        key=lambda node: (node.modified, len(node.name), node.name),
    )
    for snapshot in snapshots[-MAX_SNAPSHOTS:]:
        # Snapper numbers its snapshots, and keeps each one level further down.
        inner = "snapshot" if name == ".snapshots" and snapshot.name.isdecimal() else ""
        yield join(top, snapshot.name, inner, below), f"Snapshot {snapshot.name}"


def _list(store: Store, folder: str) -> list[Node]:
    with suppress(NotFound, Offline, Refused):
        return store.list(folder)
    return []


def _open(store: Store, location: Location, path: str, label: str) -> EarlierCopy | None:
    with suppress(NotFound, Offline, Refused):
        node = store.stat(path)
        # A link may lead to a file that the asker may not read.
        if node.type is NodeType.FILE and not node.link and store.real_path(path) == path:
            return EarlierCopy(guarded(File(location, node, partial(store.stream, path))), label)
    return None
