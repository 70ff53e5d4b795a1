"""An `Archive` keeps the transcripts that a source's agent cleans up, and shows them at their old paths."""

import logging
import os
import posixpath
import stat
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

from pocketleaf.content import erased
from pocketleaf.content.blanking import blank_chunks
from pocketleaf.content.file import MAX_TEXT_BYTES
from pocketleaf.errors import NotFound, Unreadable
from pocketleaf.model import ARCHIVED, Node, NodeType
from pocketleaf.settings import Settings, SourceSettings
from pocketleaf.settings.cleanup import cleanup_period
from pocketleaf.storage import failures, names, seekable_zstd
from pocketleaf.storage.archive_space import COPIES, KEPT, SUFFIX, ArchiveSpace, files_in
from pocketleaf.storage.chunks import CHUNK_BYTES
from pocketleaf.storage.store import Store

log = logging.getLogger(__name__)

# A large transcript is copied only once it has rested so long, and not at each of its messages.
QUIET_SECONDS = 600
# Clocks differ, and a subagent's file goes with its parent's, which may be a little older.
_TOLERANCE_SECONDS = 3600


class Archive:
    """It lists and reads like its store. A file in the store always goes before an archived one."""

    def __init__(self, store: Store, root: Path, source: SourceSettings, settings: Settings) -> None:
        self._store = store
        self._root = root
        self._identity = source.root
        self._space = ArchiveSpace(settings)
        self._kept, self._copies = (self._space.folder_of(source.id) / each for each in (KEPT, COPIES))
        # A linked computer's file is still here when its deletion is reported, so it needs no copy.
        self._makes_copies = self._space.is_on and not root.is_relative_to(settings.computers_dir)

    def list(self, path: str) -> list[Node]:
        try:
            nodes = self._store.list(path)
        except NotFound:
            self._settle(path)
            if not _at(self._kept, path).is_dir():
                raise
            nodes = []
        # An empty root that is another folder than before is a disk that is not mounted.
        if not (nodes or path) and self._store.identity() != self._identity:
            return []
        present = {node.name for node in nodes}
        for name in _names_in(_at(self._copies, path)) - present:
            self._settle(posixpath.join(path, name))
        for name in _names_in(_at(self._kept, path)) & present:
            self._make_way(posixpath.join(path, name))
        archived = (
            self._node(posixpath.join(path, name)) for name in _names_in(_at(self._kept, path)) - present
        )
        return [*nodes, *filter(None, archived)]

    def stat(self, path: str) -> Node:
        try:
            return self._store.stat(path)
        except NotFound:
            self._settle(path)
            if not (node := self._node(path)):
                raise
            return node

    def stream(self, path: str, start: int, end: int) -> Generator[bytes, None, None]:
        """Yield a range of an archived file."""
        try:
            with _file_at(self._kept, path).open("rb") as file:
                yield from seekable_zstd.read_range(file, start, end)
        except FileNotFoundError:
            raise failures.missing(path) from None

    def copy(self, path: str) -> None:
        """Bring the copy of a transcript up to date, if its agent will delete it one day."""
        original, copy = _at(self._root, path), _file_at(self._copies, path)
        try:
            if not self._makes_copies or original.is_symlink():
                return
            status = original.stat()
            copied = _node_of(copy)
            is_current = copied and (copied.size, copied.modified) == (status.st_size, status.st_mtime)
            if is_current or cleanup_period(self._root, path, status.st_mtime) is None:
                return
            is_busy = status.st_size > MAX_TEXT_BYTES and 0 <= time.time() - status.st_mtime < QUIET_SECONDS
            if (is_busy or not self._save(original, copy)) and copied:
                # The copy is out of date, but its time has to tell when the clean-up is due.
                os.utime(copy, ns=(status.st_mtime_ns - 10**6,) * 2)
        except FileNotFoundError:
            pass
        except OSError as error:
            log.warning("%r can't be copied to the archive: %s", path, error.strerror)

    def retire(self, path: str, period: float | None, age: float) -> None:
        """Remove a file that was deleted on its computer, and keep it if the agent's clean-up was due.

        `period` is the `cleanup_period` there, and `age` the most that the file can have had when it went.
        """
        original, copy = _at(self._root, path), _file_at(self._copies, path)
        with suppress(FileNotFoundError):
            self._make_way(path)
            is_saved = self._space.is_on and _was_due(age, period) and self._save(original, copy)
            with self._space.lock():
                if is_saved:
                    self._keep(copy, path)
                original.unlink()

    def delete(self, path: str) -> None:
        with self._space.lock():
            self._space.remove(_file_at(self._kept, path))

    def _save(self, original: Path, copy: Path) -> bool:
        with original.open("rb") as file:
            modified = os.fstat(file.fileno()).st_mtime_ns
            chunks = blank_chunks(iter(partial(file.read, CHUNK_BYTES), b""), erased.finder())
            return self._space.save(chunks, copy, modified, original=original)

    def _settle(self, gone: str) -> None:
        """Keep or drop the copies at and below a path that the store no longer has."""
        own = _file_at(self._copies, gone)
        for copy in [own] if os.path.isfile(own) else files_in(_at(self._copies, gone)):
            path = names.from_disk(str(copy.relative_to(self._copies)).removesuffix(SUFFIX))
            with self._space.lock(), suppress(FileNotFoundError):
                if _at(self._root, path).exists():
                    continue
                if self._was_cleaned_up(path, copy.stat().st_mtime):
                    self._keep(copy, path)
                else:
                    self._space.remove(copy)

    def _was_cleaned_up(self, path: str, modified: float) -> bool:
        # The server may have been off for weeks. A file went no later than its folder last changed.
        folder = next(each for each in _at(self._root, path).parents if each.exists())
        deleted = min(folder.stat().st_mtime, time.time())
        return _was_due(deleted - modified, cleanup_period(self._root, path, modified)) and not (
            self._is_in_other_project(path)
        )

    def _is_in_other_project(self, path: str) -> bool:
        """Tell whether the file was only moved, as it is when a project's folder is renamed."""
        top, _, *rest = names.to_disk(path).split("/")
        return any(folder.joinpath(*rest).exists() for folder in (self._root / top).glob("*"))

    def _keep(self, copy: Path, path: str) -> None:
        self._set_aside(path)
        self._space.move(copy, _file_at(self._kept, path))

    def _make_way(self, path: str) -> None:
        """Give a path back to the store. What was archived there stays, unless the new file holds it all."""
        kept, original = _file_at(self._kept, path), _at(self._root, path)
        if kept.is_file():
            with self._space.lock(), suppress(FileNotFoundError):
                if original.is_file() and _begins_with(original, kept):
                    self._space.remove(kept)
                elif original.exists():
                    self._set_aside(path)

    def _set_aside(self, path: str) -> None:
        if (kept := _file_at(self._kept, path)).exists():
            stem, ending = os.path.splitext(path)
            others = (_file_at(self._kept, f"{stem}.earlier-{number}{ending}") for number in count(1))
            self._space.move(kept, next(each for each in others if not each.exists()))

    def _node(self, path: str) -> Node | None:
        with suppress(OSError):
            if stat.S_ISDIR((status := _at(self._kept, path).stat()).st_mode):
                version = f"{ARCHIVED}{status.st_mtime_ns}"
                return Node(path.rpartition("/")[2], NodeType.FOLDER, 0, status.st_mtime, version)
        return _node_of(_file_at(self._kept, path))


def _node_of(packed: Path) -> Node | None:
    with suppress(OSError), packed.open("rb") as file:
        status = os.fstat(file.fileno())
        size = status.st_size or 1
        # A damaged file is listed, and says what is wrong when it is read.
        with suppress(Unreadable):
            size = seekable_zstd.unpacked_size(file)
        name = names.from_disk(packed.name.removesuffix(SUFFIX))
        return Node(name, NodeType.FILE, size, status.st_mtime, f"{ARCHIVED}{size}-{status.st_mtime_ns}")
    return None


def unpack(path: Path) -> Iterator[bytes]:
    """Yield all that a file of the archive holds."""
    with path.open("rb") as file:
        yield from seekable_zstd.read_range(file, 0, seekable_zstd.unpacked_size(file))


def _was_due(age: float, period: float | None) -> bool:
    return period is not None and age >= period - min(_TOLERANCE_SECONDS, period / 24)


def _begins_with(original: Path, kept: Path) -> bool:
    with suppress(Unreadable), original.open("rb") as file:
        return all(file.read(len(chunk)) == chunk for chunk in unpack(kept))
    return False


def _names_in(folder: Path) -> set[str]:
    try:
        return {names.from_disk(name.removesuffix(SUFFIX)) for name in os.listdir(folder)}
    except OSError:
        return set()


def _at(folder: Path, path: str) -> Path:
    return folder / names.to_disk(path)


def _file_at(folder: Path, path: str) -> Path:
    return folder / (names.to_disk(path) + SUFFIX)
