"""The index's folder: Whoosh's table of contents, and the segments that it lists."""

import os
from io import BytesIO
from pathlib import Path

from whoosh.filedb.filestore import FileStorage
from whoosh.filedb.structfile import StructFile
from whoosh.index import TOC, clean_files

from pocketleaf.errors import Rebuilding
from pocketleaf.search.codec import INDEX_NAME, ArraySegment, schema

Listing = frozenset[tuple[str, int, int]]
_SCHEMA = schema()


class Damaged(Rebuilding):
    def __init__(self, cause: object) -> None:
        super().__init__("The search index is being built again. Try again in a moment.")
        self.cause = cause


class _ReadAtOnce(FileStorage):  # type: ignore[misc]
    """Whoosh would leave a damaged file open."""

    def open_file(self, name: str) -> StructFile:
        return StructFile(BytesIO(Path(self.folder, name).read_bytes()), name)


def listing(folder: Path) -> Listing:
    """Differs after every commit, and whenever something else has touched the index."""
    try:
        with os.scandir(folder) as files:
            found = [(file.name, file.stat()) for file in files if not file.name.startswith(".")]
    except OSError:
        return frozenset()
    return frozenset((name, status.st_size, status.st_mtime_ns) for name, status in found)


def read(folder: Path) -> tuple[int, list[ArraySegment]]:
    """The number of the last commit, and its segments."""
    try:
        contents = TOC.read(_ReadAtOnce(str(folder)), INDEX_NAME, schema=_SCHEMA)
    except Exception as error:  # Unpickling a damaged file can raise anything.
        raise Damaged(f"its table of contents can't be read: {error!r}") from error
    return contents.generation, contents.segments


def write(folder: Path, commit: int, segments: list[ArraySegment]) -> None:
    """One rename makes the commit. Files that only earlier commits needed are then removed."""
    storage = FileStorage(str(folder))
    TOC(_SCHEMA, segments, commit).write(storage, INDEX_NAME)
    clean_files(storage, INDEX_NAME, commit, segments)
