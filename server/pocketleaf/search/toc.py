"""Whoosh's table of contents lists the segments of the last commit. This module reads and writes it."""

import os
from io import BytesIO
from pathlib import Path

from whoosh.filedb.filestore import FileStorage
from whoosh.filedb.structfile import StructFile
from whoosh.index import TOC, clean_files

from pocketleaf.errors import Rebuilding
from pocketleaf.search.codec import INDEX_NAME, ArraySegment, schema

FileList = frozenset[tuple[str, int, int]]
_SCHEMA = schema()


class IndexDamaged(Rebuilding):
    def __init__(self, cause: object, *, missing: bool = False) -> None:
        super().__init__("The search index is being built again. Try again in a moment.")
        self.cause, self.missing = cause, missing


class _BufferedStorage(FileStorage):  # type: ignore[misc]
    """This storage reads a file at once, because Whoosh would leave a damaged one open."""

    def open_file(self, name: str) -> StructFile:
        return StructFile(BytesIO(Path(self.folder, name).read_bytes()), name)


def list_files(folder: Path) -> FileList:
    """Return the files' names, sizes and times, which change with every commit or outside edit."""
    try:
        with os.scandir(folder) as files:
            found = [(file.name, file.stat()) for file in files if not file.name.startswith(".")]
    except OSError:
        return frozenset()
    return frozenset((name, status.st_size, status.st_mtime_ns) for name, status in found)


def read(folder: Path) -> tuple[int, list[ArraySegment]]:
    """Return the number of the last commit, and its segments."""
    try:
        table = TOC.read(_BufferedStorage(str(folder)), INDEX_NAME, schema=_SCHEMA)
    except Exception as error:  # Unpickling a damaged file can raise anything.
        raise IndexDamaged(f"its table of contents can't be read: {error!r}") from error
    return table.generation, table.segments


def read_verified(folder: Path) -> tuple[int, list[ArraySegment]]:
    """Do as `read`, and compare every segment with its checksum."""
    while True:
        before = list_files(folder)
        try:
            commit, segments = read(folder)
            for segment in segments:
                segment.verify(folder)
            return commit, segments
        except (IndexDamaged, OSError, ValueError) as error:
            # A running server may have replaced a file while it was read.
            if list_files(folder) == before:
                raise IndexDamaged(getattr(error, "cause", error), missing=not before) from error


def verify_index(folder: Path) -> int:
    """Return how many entries the index holds, or raise `IndexDamaged`."""
    return sum(segment.doc_count() for segment in read_verified(folder)[1])


def write(folder: Path, commit: int, segments: list[ArraySegment]) -> None:
    """Commit with one rename, then remove the files that only earlier commits needed."""
    storage = FileStorage(str(folder))
    TOC(_SCHEMA, segments, commit).write(storage, INDEX_NAME)
    clean_files(storage, INDEX_NAME, commit, segments)
