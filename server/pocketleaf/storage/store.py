"""Every backend implements `Store`, through which its files are listed and read."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pocketleaf.errors import NotFound, Refused
from pocketleaf.model import Node
from pocketleaf.storage import repositories
from pocketleaf.storage.host_keys import HostKeyPin
from pocketleaf.storage.repositories import GitFolder, GitLog
from pocketleaf.storage.writer import Writer

_MAX_WORKTREES = 100
_MAX_GIT_BYTES = 256 * 1024


@dataclass(frozen=True)
class FileCommit:
    id: str
    time: float
    author: str
    subject: str
    # None where the commit deleted the file.
    data: bytes | None
    # A checkout would write other bytes, as a filter such as Git LFS does, and only Git can make them.
    needs_git: bool = False


class Store(ABC):
    """A Store lists and reads a folder tree. Paths are relative to its root, validated, and never globs.

    Making one does no I/O. Every method may be called from several threads, ends within a timeout, and raises
    only `NotFound`, `Refused` (this path may not be opened) or `Offline` (nothing is known).
    """

    # The names of the folders that lead to the root.
    root_parts: tuple[str, ...] = ()
    # How many listings or reads are worth running at once.
    concurrency: int = 1
    # The root on this machine's disks, where changes can be watched.
    local_root: Path | None = None
    # Where a store that works from a copy keeps it. Such a store can be read while it is offline.
    copy_dir: Path | None = None
    # The server's key, for a store that trusts the first one that it is shown.
    host_key_pin: HostKeyPin | None = None
    can_write = False
    # Whether `stat` may find a file to be `packed`.
    may_pack = False

    @abstractmethod
    def list(self, path: str) -> list[Node]:
        """Return all of a folder, never a part of it, in any order and without opening a file."""

    @abstractmethod
    def stat(self, path: str) -> Node: ...

    @abstractmethod
    def stream(self, path: str, start: int, end: int) -> Generator[bytes, None, None]:
        """Yield the bytes from `start` up to `end`. Closing the generator frees the connection."""

    def _writer(self) -> Writer:
        """Return the store's writer, without any I/O. Only `library.writing` calls this, after its checks."""
        raise Refused("This kind of source can't be written to.")

    def full_parts(self, parts: Sequence[str]) -> tuple[str, ...]:
        """Return the names that lead to a path on the computer where it is at home."""
        return (*self.root_parts, *parts)

    def waiting_writes(self) -> Mapping[str, str]:
        """Return the files whose change has yet to reach their computer, each with any refusal from there."""
        return {}

    def real_path(self, path: str) -> str:
        """Return the path with its links resolved."""
        return path

    def commits(self, path: str, max_bytes: int) -> Sequence[FileCommit]:
        """Return the Git commits that changed a file, newest first, until one is above `max_bytes`."""
        return ()

    def git_folder(self, path: str, git: Node | None) -> GitFolder | None:
        """Describe the repository whose top is this folder, if it is one. `git` is the folder's `.git`."""
        if not git:
            return None
        name = f"{path}/.git".lstrip("/")
        if not git.is_folder:
            return repositories.from_link(self._git_file(name), "/".join(("", *self.root_parts, path)))
        found = repositories.from_config(self._git_file(f"{name}/config"))
        return replace(found, worktrees=self._worktrees(f"{name}/worktrees"))

    def _worktrees(self, path: str) -> tuple[str, ...]:
        try:
            folders = sorted(f"{path}/{node.name}" for node in self.list(path) if node.is_folder)
        except (NotFound, Refused):
            return ()
        found = (
            repositories.worktree_from(
                self._git_file(f"{each}/gitdir"), "/".join(("", *self.root_parts, each))
            )
            for each in folders[:_MAX_WORKTREES]
        )
        return tuple(filter(None, found))

    def _git_file(self, path: str) -> bytes:
        try:
            size = min(self.stat(path).size, _MAX_GIT_BYTES)
            return b"".join(self.stream(path, 0, size)) if size else b""
        except (NotFound, Refused):
            return b""

    def git_arrival(self, path: str, changed: float) -> str:
        """Name the Git command and commit that gave a file its content at about this time, if one did."""
        return ""

    def git_log(self, path: str, known: str) -> GitLog | None:
        """Return the latest commits of the repository at this folder, or None if their version is `known`."""
        name = f"{path}/.git/logs/HEAD".lstrip("/")
        node = self.stat(name)
        if node.version == known or not node.size:
            return None
        data = b"".join(self.stream(name, max(node.size - _MAX_GIT_BYTES, 0), node.size))
        return GitLog(node.version, repositories.from_reflog(data))

    def fingerprint(self, path: str) -> int | None:
        """Return a number that changes whenever a folder's listing may, or None if that is not cheap."""
        return None

    def identity(self) -> str:
        """Return a text that changes when the root is replaced by another folder, as by an unmount."""
        return ""

    def check(self) -> None:
        """Raise an error unless the source can be reached and listed now. This copies nothing."""
        self.forget_failure()
        self.list("")

    def silence(self) -> float:
        """Return for how many seconds calls have waited without any of them being answered."""
        return 0.0

    def expect_failure(self, error: str) -> None:  # noqa: B027
        """Note that another process found the source offline, so calls need not wait out a timeout."""

    def forget_failure(self) -> None:  # noqa: B027
        """Give the next call a real attempt, however the last one ended."""

    def refresh(self) -> None:
        """Prepare for a full scan. A store that works from a copy brings it up to date."""
        self.forget_failure()

    def close(self) -> None:  # noqa: B027
        """Close the connections."""
