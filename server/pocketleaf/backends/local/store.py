"""The LocalStore reads a folder on this machine."""

import errno
import os
import stat
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

from pocketleaf.backends.local.writer import LocalWriter
from pocketleaf.content.text import clean
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.model import Node, NodeType
from pocketleaf.settings import SourceSettings
from pocketleaf.storage import failures, names
from pocketleaf.storage.chunks import read_range
from pocketleaf.storage.folder_identity import inode_of
from pocketleaf.storage.repositories import GitLog
from pocketleaf.storage.store import FileCommit, Store

_TYPES = {stat.S_IFREG: NodeType.FILE, stat.S_IFDIR: NodeType.FOLDER}
_stamp = attrgetter("st_ino", "st_size", "st_mtime_ns", "st_ctime_ns")
_MISSING = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG)


class LocalStore(Store):
    local_root: Path
    can_write = True

    def __init__(self, settings: SourceSettings, data_dir: Path) -> None:
        self.local_root = Path(settings.url)
        self._expected = settings.root
        self.root_parts = clean(self.local_root.parts[1:])

    def list(self, path: str) -> list[Node]:
        with self._errors(path):
            real = self._resolve(path)
            if not stat.S_ISDIR(os.stat(real).st_mode):
                raise failures.not_a_folder(path)
            with os.scandir(real) as found:
                return [node for one in found if (node := self._listed(path, one))]

    def stat(self, path: str) -> Node:
        with self._errors(path):
            return _node(path.rpartition("/")[2], os.stat(self._resolve(path)))

    def stream(self, path: str, start: int, end: int) -> Generator[bytes, None, None]:
        with self._errors(path):
            real = self._resolve(path)
            # Opening a pipe would wait for a writer for ever.
            if not stat.S_ISREG(os.stat(real).st_mode):
                raise failures.not_a_file(path)
            with open(real, "rb") as file:
                yield from read_range(file, start, end)

    def real_path(self, path: str) -> str:
        with self._errors(path):
            if self._direct(path):
                return path
            root = os.path.realpath(self.local_root)
            return names.from_disk(self._resolve(path).removeprefix(root).lstrip("/"))

    def _writer(self) -> LocalWriter:
        return LocalWriter(self.local_root)

    def commits(self, path: str, max_bytes: int) -> Sequence[FileCommit]:
        from pocketleaf.backends.git.commits import read_commits

        return read_commits(self.local_root, path, max_bytes, is_mirror=False)

    def git_arrival(self, path: str, changed: float) -> str:
        from pocketleaf.backends.git.commits import read_arrival

        return read_arrival(self.local_root, path, changed)

    def git_log(self, path: str, known: str) -> GitLog | None:
        from pocketleaf.backends.git.log import read_log

        with self._errors(path):
            return read_log(Path(self._resolve(path)), known)

    def fingerprint(self, path: str) -> int | None:
        try:
            with os.scandir(os.path.join(self.local_root, names.to_disk(path))) as found:
                return hash(tuple([(one.name, _stamp(one.stat())) for one in found]))
        except OSError:
            return None  # A broken link, say. The listing knows what to make of it.

    def identity(self) -> str:
        with self._errors(""):
            return inode_of(self.local_root)

    def _direct(self, path: str) -> str | None:
        """Return where a path lies if no link is on its way. That is much quicker than resolving it."""
        if self._expected and self._expected != self.identity() and os.listdir(self.local_root):
            raise Offline(f"Another folder lies at {clean(str(self.local_root))} now, and is being compared.")
        place = str(self.local_root)
        for name in names.to_disk(path).split("/"):
            place = f"{place}/{name}"
            if name in ("", ".", "..") or os.path.islink(place):
                return None
        return place

    def _resolve(self, path: str) -> str:
        if direct := self._direct(path):
            return direct
        root = os.path.realpath(self.local_root)
        given = os.path.join(root, names.to_disk(path))
        real = os.path.realpath(given)
        if os.path.commonpath((root, real)) != root:
            raise failures.leads_outside(path)
        if os.path.islink(given) and not os.path.exists(real):
            raise Refused(f"{path} is a link to something that does not exist.")
        return real

    def _listed(self, folder: str, found: os.DirEntry[str]) -> Node | None:
        name = names.from_disk(found.name)
        try:
            status = found.stat(follow_symlinks=False)
        except FileNotFoundError:
            return None  # Deleted just now.
        if not stat.S_ISLNK(status.st_mode):
            return _node(name, status)
        try:
            target = self.stat(f"{folder}/{name}" if folder else name)
        except (NotFound, Refused):
            return Node(name, NodeType.OTHER, modified=status.st_mtime, link=True)
        return replace(target, link=True)

    @contextmanager
    def _errors(self, path: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if not path or not os.path.isdir(self.local_root):
                raise Offline(f"{clean(str(self.local_root))} can't be opened: {error.strerror}.") from error
            if error.errno in _MISSING:
                raise failures.missing(path) from error
            if isinstance(error, PermissionError) or error.errno == errno.ELOOP:
                raise Refused(f"{path} can't be opened: {error.strerror}.") from error
            raise Offline(f"{path} can't be read: {error.strerror}.") from error


def _node(name: str, status: os.stat_result) -> Node:
    node_type = _TYPES.get(stat.S_IFMT(status.st_mode), NodeType.OTHER)
    size = status.st_size if node_type is NodeType.FILE else 0
    # A program can set the time of modification back, but not that of the last change.
    return Node(name, node_type, size, status.st_mtime, f"{size}-{status.st_mtime_ns}-{status.st_ctime_ns}")
