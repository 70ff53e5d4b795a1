"""The LocalStore reads a folder on this machine."""

import errno
import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any

from fsspec.implementations.local import LocalFileSystem

from pocketleaf.backends.local.writer import LocalWriter
from pocketleaf.content.text import clean
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.model import Node, NodeType
from pocketleaf.settings import SourceSettings
from pocketleaf.storage import failures, names
from pocketleaf.storage.chunks import read_range
from pocketleaf.storage.store import FileCommit, Store

_TYPES = {"file": NodeType.FILE, "directory": NodeType.FOLDER}
_stamp = attrgetter("st_ino", "st_size", "st_mtime_ns", "st_ctime_ns")
_MISSING = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG)


class LocalStore(Store):
    local_root: Path
    can_write = True

    def __init__(self, settings: SourceSettings, data_dir: Path) -> None:
        self.local_root = Path(settings.url)
        self.root_parts = clean(self.local_root.parts[1:])
        self._disk = LocalFileSystem()

    def list(self, path: str) -> list[Node]:
        with self._errors(path):
            real = self._resolve(path)
            if self._disk.info(real)["type"] != "directory":
                raise failures.not_a_folder(path)
            return [self._listed(path, info) for info in self._disk.ls(real, detail=True)]

    def stat(self, path: str) -> Node:
        with self._errors(path):
            return _node(path.rpartition("/")[2], self._disk.info(self._resolve(path)))

    def stream(self, path: str, start: int, end: int) -> Generator[bytes, None, None]:
        with self._errors(path):
            real = self._resolve(path)
            # Opening a pipe would wait for a writer for ever.
            if self._disk.info(real)["type"] != "file":
                raise failures.not_a_file(path)
            with self._disk.open(real, "rb") as file:
                yield from read_range(file, start, end)

    def real_path(self, path: str) -> str:
        with self._errors(path):
            root = os.path.realpath(self.local_root)
            return names.from_disk(self._resolve(path).removeprefix(root).lstrip("/"))

    def _writer(self) -> LocalWriter:
        return LocalWriter(self.local_root)

    def commits(self, path: str, max_bytes: int) -> Sequence[FileCommit]:
        from pocketleaf.backends.git.commits import read_commits

        return read_commits(self.local_root, path, max_bytes, is_mirror=False)

    def fingerprint(self, path: str) -> int | None:
        try:
            with os.scandir(os.path.join(self.local_root, names.to_disk(path))) as found:
                return hash(tuple([(one.name, _stamp(one.stat())) for one in found]))
        except OSError:
            return None  # A broken link, say. The listing knows what to make of it.

    def identity(self) -> str:
        with self._errors(""):
            status = self.local_root.stat()
        return f"{status.st_dev}:{status.st_ino}"

    def _resolve(self, path: str) -> str:
        root = os.path.realpath(self.local_root)
        given = os.path.join(root, names.to_disk(path))
        real = os.path.realpath(given)
        if os.path.commonpath((root, real)) != root:
            raise failures.leads_outside(path)
        if os.path.islink(given) and not os.path.exists(real):
            raise Refused(f"{path} is a link to something that does not exist.")
        return real

    def _listed(self, folder: str, info: dict[str, Any]) -> Node:
        name = names.from_disk(info["name"].rpartition("/")[2])
        if not info["islink"]:
            return _node(name, info)
        try:
            target = self.stat(f"{folder}/{name}" if folder else name)
        except (NotFound, Refused):
            return Node(name, NodeType.OTHER, modified=info["mtime"], link=True)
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


def _node(name: str, info: dict[str, Any]) -> Node:
    node_type = _TYPES.get(info["type"], NodeType.OTHER)
    size = info["size"] if node_type is NodeType.FILE else 0
    return Node(name, node_type, size, info["mtime"], f"{size}-{info['mtime']!r}")
