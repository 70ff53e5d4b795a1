"""A `FolderIdentity` tells a folder from another one that has taken its name."""

import fcntl
import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pocketleaf.errors import NotFound, Refused
from pocketleaf.model import Node
from pocketleaf.storage import names
from pocketleaf.storage.store import Store

SAMPLE_SIZE = 8

_FS_IOC_GETVERSION = 0x80087601


@dataclass(frozen=True)
class FolderIdentity:
    # The inodes of the source's root and of the folder. A server tells neither.
    root: str = ""
    inode: str = ""
    # Some of the things in it.
    sample: tuple[Node, ...] = ()

    @classmethod
    def of(cls, store: Store, path: str, listing: Sequence[Node]) -> "FolderIdentity":
        oldest = sorted(listing, key=lambda node: (node.modified, node.name))[:SAMPLE_SIZE]
        return cls(_inode(store, ""), _inode(store, path), tuple(oldest))

    def has_inode_of(self, store: Store, path: str) -> bool:
        return bool(self.inode) and self.inode == _inode(store, path)

    def is_at(self, store: Store, path: str) -> bool:
        """Tell whether the folder at a path is this one. It raises as a store does."""
        if self.has_inode_of(store, path):
            return True
        # Some file systems number their inodes anew, and a restored disk does too.
        present = 0
        for node in self.sample:
            with suppress(NotFound, Refused):
                now = store.stat(f"{path}/{node.name}")
                if node.modified and (now.size, now.modified) == (node.size, node.modified):
                    return True
                present += 1
        if self.root and self.root == _inode(store, ""):
            return False
        return 2 * present >= len(self.sample) or not store.list(path)


def inode_of(folder: Path) -> str:
    """Return a text that only this folder has, under whatever name."""
    status = folder.stat()
    return _with_generation(folder, status.st_dev, status.st_ino, status.st_ctime_ns)


def _inode(store: Store, path: str) -> str:
    with suppress(OSError):
        return inode_of(store.local_root / names.to_disk(path)) if store.local_root else ""
    return ""


@lru_cache
def _with_generation(root: Path, device: int, inode: int, changed: int) -> str:
    """Add the disk's id and the inode's generation, as both numbers are reused. `changed` ends the cache."""
    generation = b""
    with suppress(OSError), ExitStack() as stack:
        folder = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
        stack.callback(os.close, folder)
        generation = fcntl.ioctl(folder, _FS_IOC_GETVERSION, bytes(8))
    return f"{device}:{inode}:{os.statvfs(root).f_fsid}:{generation.hex()}"
