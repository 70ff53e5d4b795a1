"""A backend that can be written to implements `Writer`. `library.writing` puts the checks around it."""

import posixpath
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pocketleaf.errors import Conflict, NoSpace, PocketleafError, Refused
from pocketleaf.model import Node, NodeType
from pocketleaf.storage.visibility import OWN_PREFIX

Commit = Callable[[], None]
# What a server stores beside a file, such as its encryption. Only the same backend understands it.
Attributes = Mapping[str, Any]
# A new version's time is set after the old one's, unless that is more seconds ahead than this.
MAX_TIME_AHEAD = 600
# A server is silent while it puts a large file together, or copies one.
SLOW_STEP_SECONDS = 600.0


@dataclass(frozen=True)
class Content:
    """Content is read once. An error in `chunks` ends the write, and leaves the file as it was."""

    chunks: Iterable[bytes]
    size: int | None = None
    # For a copy or an upload: what the original had. A backend that can't set these leaves them out.
    modified: float | None = None
    mode: int | None = None
    attributes: Attributes | None = None


class NoRename(PocketleafError):
    """The file or folder can't be moved in one step, so it has to be copied."""


class Writer(ABC):
    """A Writer changes a store. Paths are validated, have their links resolved, and their folder exists.

    Besides a store's errors, a method may raise `Conflict` and `NoSpace`.
    """

    def begin(self, path: str, attributes: Attributes | None = None) -> str:
        """Return a name for the staged bytes, which `discard` still understands after a crash."""
        return posixpath.join(posixpath.dirname(path), temporary_name())

    @abstractmethod
    def stage(self, path: str, staged: str, content: Content, old: Node | None) -> Commit:
        """Store all the bytes under the name `staged`, without touching `path`.

        The returned call puts them at `path` in one step: in place of `old`, or else where nothing is.
        """

    def discard(self, path: str, staged: str) -> None:
        self.remove_file(staged)

    def recover(self, path: str, staged: str) -> None:
        """Finish a commit that broke off after the old file was removed."""
        self.rename(staged, path, Node(staged, NodeType.FILE))

    @abstractmethod
    def make_folder(self, path: str) -> None: ...

    def keep_folder(self, path: str) -> None:  # noqa: B027
        """Make an empty folder last, where folders exist only through their files."""

    @abstractmethod
    def rename(self, path: str, to: str, node: Node) -> None:
        """Move a file or folder, never replacing another. A link is moved, not what it leads to."""

    @abstractmethod
    def remove_file(self, path: str) -> None: ...

    @abstractmethod
    def remove_folder(self, path: str) -> None:
        """Remove a folder, but only if it is empty."""

    def require_unused(self, path: str) -> None:  # noqa: B027
        """Refuse a file that another program keeps open for writing, where that can be told."""

    def mode(self, path: str) -> int | None:
        """Return the permission bits, where there are any."""
        return None

    def attributes(self, path: str) -> Attributes | None:
        """Return what a copy of the file has to be given in order to be stored like it."""
        return None


def etag_of(node: Node) -> str:
    """Return the quoted ETag in a version that is made of the size and the server's tag."""
    return f'"{node.version.partition("-")[2]}"'


def temporary_name() -> str:
    return f"{OWN_PREFIX}{secrets.token_hex(8)}.tmp"


def conflict_path(path: str) -> str:
    """Return where to keep a version that another program wrote while the file was being replaced."""
    stem, suffix = posixpath.splitext(path)
    return f"{stem} (conflict {secrets.token_hex(3)}){suffix}"


def already_exists(path: str) -> Conflict:
    return Conflict(f"{path} already exists, and was left as it is.")


def changed(path: str) -> Conflict:
    return Conflict(f"{path} has changed since it was read, and was left as it is.")


def no_space(path: str) -> NoSpace:
    return NoSpace(f"There is no space left for {path}. Nothing was changed. Free some, and try again.")


def not_allowed(path: str, reason: str = "the server does not allow it") -> Refused:
    return Refused(f"{path} can't be changed: {reason}.")


def wait_for_next_second(old: Node | None) -> None:
    """Wait until the old version's second is over, for servers that might give both the same tag."""
    if old and 0 < (rest := int(old.modified) + 1.02 - time.time()) < 2:
        time.sleep(rest)
