"""`apply_write` carries out one of the person's decisions, if this computer's own rules allow it."""

from __future__ import annotations

import os
from hashlib import sha256
from pathlib import Path

from pocketleaf.agents.installer import drafted
from pocketleaf.link.files import Inventory
from pocketleaf.settings.agent_folders import is_linked_path


def apply_write(inventory: Inventory, path: str, replaces: str | None, content: bytes | None) -> bool:
    """Write a file, or without `content` delete it. Raise `OSError` with the reason if that is refused.

    Only the version with the SHA-256 `replaces` is changed. Another stays, for the server to merge.
    Return True if a file was deleted.
    """
    place = inventory.locate(path) if is_linked_path(path, inventory.projects, to_write=True) else None
    # Windows would read a colon as a drive or a stream, and drop a dot or a space at a name's end.
    is_odd = os.name == "nt" and place and any(mark in place[1] for mark in (":", "./", " /"))
    if not place or is_odd or inventory.is_left_out(path):
        raise PermissionError("it is no memory, instruction or skill file of a project that is linked")
    file = Path(os.path.realpath(place[0]), place[1])
    if os.path.normcase(os.path.realpath(file)) != os.path.normcase(file):
        raise PermissionError("it lies behind a link")
    # Whatever is not sent must not be changed either, as the server could probe it that way.
    if file.exists() and not (path in inventory.files and os.access(file, os.W_OK)):
        raise PermissionError("it is read-only, or is not among the files that are sent")
    # It may be a disk that is not mounted. With anything in it, all its files would count as deleted.
    if replaces and not os.listdir(place[0]):
        raise PermissionError(f"{place[0]} is empty")
    if _digest_of(file) != replaces:
        return False
    if content is None:
        file.unlink(missing_ok=True)
        return True
    with drafted(file, content) as draft:
        if file.exists():
            draft.chmod(file.stat().st_mode & 0o777)
        # This is the last step before the rename, which leaves an agent the least time to come between.
        if _digest_of(file) == replaces:
            os.replace(draft, file)
    return False


def _digest_of(file: Path) -> str | None:
    return sha256(file.read_bytes()).hexdigest() if file.exists() else None
