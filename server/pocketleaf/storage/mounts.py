"""This module tells which mount a path lies on. Only Linux lists them."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MOUNTS = Path("/proc/self/mountinfo")
_NETWORK_TYPES = {"nfs", "nfs4", "cifs", "smb3", "fuse.sshfs", "fuse.rclone", "fuse.s3fs", "fuse.glusterfs"}


class Mount(NamedTuple):
    device: str
    # The folder of the device that is mounted. It is not `/` for a bind mount.
    root: str
    point: str
    type: str

    @property
    def is_network(self) -> bool:
        return self.type in _NETWORK_TYPES


def mount_of(path: str) -> Mount | None:
    """Return the mount that holds a path whose links are resolved."""
    found = None
    with suppress(OSError):
        for line in os.fsdecode(MOUNTS.read_bytes()).removesuffix("\n").split("\n"):
            device, root, point = (_unescape(field) for field in line.split(" ")[2:5])
            if Path(path).is_relative_to(point) and (not found or len(point) >= len(found.point)):
                found = Mount(device, root, point, line.partition(" - ")[2].partition(" ")[0])
    return found


def _unescape(field: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda match: chr(int(match[1], 8)), field)
