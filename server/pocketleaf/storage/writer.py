"""What a backend has to provide to be written to."""

import posixpath
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from pocketleaf.errors import Conflict, NoSpace, PocketleafError, Refused
from pocketleaf.model import Node, NodeType
from pocketleaf.storage.visibility import OWN_PREFIX

Commit = Callable[[], None]
# A new version's time is put after the old one's, unless that is more seconds ahead than this.
LONGEST_LEAD = 600
# A server is silent while it puts a large file together, or copies one.
SLOW_STEP_SECONDS = 600.0


@dataclass(frozen=True)
class Content:
    """Read once. An error in `chunks` ends the write, and leaves the file as it was."""

    chunks: Iterable[bytes]
    size: int | None = None
    # For a copy: what the original had. A backend that can't set these leaves them out.
    modified: float | None = None
    mode: int | None = None


class NoRename(PocketleafError):
    """This can't be moved in one step, so it has to be copied."""


class Writer(ABC):
    """Paths are validated and have their links resolved. The folder above a path exists.

    Besides a store's errors, a method may raise `Conflict` and `NoSpace`.
    """

    def begin(self, path: str) -> str:
        """Names the place where new bytes wait, in a way that `discard` still understands after a crash."""
        return posixpath.join(posixpath.dirname(path), f"{OWN_PREFIX}{secrets.token_hex(8)}.tmp")

    @abstractmethod
    def stage(self, path: str, waiting: str, content: Content, old: Node | None) -> Commit:
        """Stores all the bytes without touching `path`.

        The call that it returns puts them there in one step: in place of `old`, or else where nothing is.
        """

    def discard(self, path: str, waiting: str) -> None:
        self.remove_file(waiting)

    def recover(self, path: str, waiting: str) -> None:
        """Finishes a commit that broke off after the old file was removed."""
        self.rename(waiting, path, Node(waiting, NodeType.FILE))

    @abstractmethod
    def make_folder(self, path: str) -> None: ...

    def keep_folder(self, path: str) -> None:  # noqa: B027
        """Where a folder exists only through what is in it, makes it exist without."""

    @abstractmethod
    def rename(self, path: str, to: str, node: Node) -> None:
        """Never replaces anything. A link is moved, not what it leads to."""

    @abstractmethod
    def remove_file(self, path: str) -> None: ...

    @abstractmethod
    def remove_folder(self, path: str) -> None:
        """Only one that is empty."""

    def mode(self, path: str) -> int | None:
        """The permission bits, where there are any."""
        return None


def already_exists(path: str) -> Conflict:
    return Conflict(f"{path} already exists, and was left as it is.")


def changed(path: str) -> Conflict:
    return Conflict(f"{path} has changed since it was read, and was left as it is.")


def no_space(path: str) -> NoSpace:
    return NoSpace(f"There is no space left for {path}. Nothing was changed. Free some, and try again.")


def not_allowed(path: str, reason: str = "the server does not allow it") -> Refused:
    return Refused(f"{path} can't be changed: {reason}.")


def wait_for_next_second(old: Node | None) -> None:
    """For servers whose times can't be set: two versions from one second might get the same tag."""
    if old and 0 < (rest := int(old.modified) + 1.02 - time.time()) < 2:
        time.sleep(rest)
