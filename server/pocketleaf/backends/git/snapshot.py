"""A snapshot is the branch as last fetched: a table of its files, and their contents under their hashes.

Git can only unpack a file whole. Unpacked once, it can be read in ranges, and by any process.
"""

import json
import posixpath
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from pocketleaf.errors import Refused
from pocketleaf.model import Node, NodeType
from pocketleaf.storage import failures

TABLE = "snapshot-1.json"
BLOBS = "blobs"
_MAX_LINKS = 40


class TreeFile(NamedTuple):
    # Empty for a submodule.
    blob: str
    size: int
    committed: int
    # Where a symbolic link leads.
    target: str | None


@dataclass(frozen=True)
class MirrorSnapshot:
    commit: str
    items: dict[str, TreeFile]

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        try:
            commit, items = json.loads((folder / TABLE).read_bytes())
            return cls(commit, {path: TreeFile(*item) for path, item in items.items()})
        except (OSError, ValueError, TypeError, AttributeError):
            return None

    def save(self, folder: Path) -> None:
        draft = folder / f"{TABLE}.new"
        draft.write_text(json.dumps([self.commit, self.items]))
        draft.replace(folder / TABLE)

    @cached_property
    def folders(self) -> dict[str, dict[str, Node]]:
        """Map each folder to its nodes, with links unresolved. A folder is as new as its newest file."""
        folders: dict[str, dict[str, Node]] = {"": {}}
        for path, item in sorted(self.items.items(), key=lambda pair: -pair[1].committed):
            folder, _, name = path.rpartition("/")
            if item.blob and item.target is None:
                node = Node(name, NodeType.FILE, item.size, item.committed, item.blob)
            else:
                node = Node(name, NodeType.OTHER, modified=item.committed, link=item.target is not None)
            while name and name not in folders.setdefault(folder, {}):
                folders[folder][name] = node
                folder, _, name = folder.rpartition("/")
                node = Node(name, NodeType.FOLDER, modified=item.committed)
        return folders

    def resolve(self, path: str) -> str:
        """Return the path with its links followed, as long as they stay in the repository."""
        real, rest, followed = "", path.split("/"), 0
        while rest:
            real = posixpath.normpath(posixpath.join(real, rest.pop(0)))
            real = "" if real == "." else real
            item = self.items.get(real)
            if real == ".." or (item and item.target and item.target.startswith("/")):
                raise failures.leads_outside(path)
            if item and item.target:
                if (followed := followed + 1) > _MAX_LINKS:
                    raise Refused(f"{path} is a link that leads in a circle.")
                real, rest = posixpath.dirname(real), item.target.split("/") + rest
        return real
