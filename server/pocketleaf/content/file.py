"""A file that can be read in ranges, wherever it is kept."""

import io
from collections.abc import Callable, Generator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, BinaryIO, Protocol, TypeVar, cast, runtime_checkable

from pocketleaf.content.text import decode
from pocketleaf.errors import NotFound, Refused
from pocketleaf.model import Entry, Kind, Location, Node

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

T = TypeVar("T")

HEAD_BYTES = 64 * 1024
MAX_TEXT_BYTES = 2 * 1024 * 1024


class Origin(Protocol):
    """Where files come from: a source, or an archive."""

    @property
    def root_parts(self) -> tuple[str, ...]: ...

    def open(self, path: str) -> "File": ...

    def stream(self, path: str, start: int, end: int) -> Generator[bytes, None, None]: ...


@runtime_checkable
class Folders(Protocol):
    """An origin that can also tell what is in a folder."""

    def list(self, path: str) -> list[Node]: ...


@dataclass(frozen=True)
class File:
    """Nothing is read until it is asked for, and nothing past the size that the listing gave."""

    location: Location
    node: Node
    origin: Origin
    # Not `cached_property`: before Python 3.12 it has one lock for all files, which a slow source would hold.
    _kept: dict[str, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def size(self) -> int:
        return self.node.size

    @property
    def place(self) -> tuple[str, ...]:
        """The folders above the file, those above the source's root included, then its name."""
        return (*self.origin.root_parts, *self.location.parts)

    def stream(self, start: int = 0, end: int | None = None) -> Generator[bytes, None, None]:
        end = self.size if end is None else min(end, self.size)
        if start < end:
            yield from self.origin.stream(self.location.path, start, end)

    def read(self, start: int, end: int) -> bytes:
        return b"".join(self.stream(start, end))

    @property
    def head(self) -> bytes:
        """Enough of the start to recognise a format by."""
        return self._once("head", lambda: self.read(0, HEAD_BYTES))

    @property
    def text(self) -> str | None:
        """The first `MAX_TEXT_BYTES` as text, or None for a binary file."""
        return self._once("text", self._decoded)

    def _once(self, name: str, make: Callable[[], T]) -> T:
        if name not in self._kept:
            self._kept[name] = make()
        return cast(T, self._kept[name])

    def _decoded(self) -> str | None:
        start = decode(self.head)
        if start is None or self.size <= HEAD_BYTES:
            return start
        return decode(self.head + self.read(HEAD_BYTES, MAX_TEXT_BYTES))

    @property
    def text_is_partial(self) -> bool:
        return self.size > MAX_TEXT_BYTES

    def open(self) -> BinaryIO:
        """A seekable view for libraries that want a file object."""
        return io.BufferedReader(_Ranges(self), buffer_size=4 * HEAD_BYTES)

    def sibling(self, reference: str) -> "File | None":
        """The file at a path relative to this one, if there is one that may be read."""
        location = self.location.resolve(reference)
        try:
            return self.origin.open(location.path) if location else None
        except (NotFound, Refused):
            return None

    def neighbours(self, folder: str = ".") -> list[Node]:
        """What is in a folder, given relative to this file."""
        location = self.location.resolve(folder)
        try:
            return self.origin.list(location.path) if location and isinstance(self.origin, Folders) else []
        except (NotFound, Refused):
            return []

    def holding(self, data: bytes) -> "File":
        """This file in its place, but with other content."""
        return File(self.location, replace(self.node, size=len(data)), _Held(self.origin, data))

    def entry(self, **known: Any) -> Entry:
        """An entry of this file. What the content does not say comes from the file's name and time."""
        defaults: dict[str, Any] = {
            "title": self.location.name,
            "kind": Kind.FILE,
            "time": self.node.time,
            "changed": self.node.modified,
        }
        given = {name: value for name, value in known.items() if value not in (None, "")}
        return Entry(self.location, **defaults | given)


class _Held:
    def __init__(self, origin: Origin, data: bytes) -> None:
        self.root_parts = origin.root_parts
        self.open = origin.open
        self._data = data

    def stream(self, path: str, start: int, end: int) -> Generator[bytes, None, None]:
        for position in range(start, end, HEAD_BYTES):
            yield self._data[position : min(position + HEAD_BYTES, end)]


class _Ranges(io.RawIOBase):
    def __init__(self, file: File) -> None:
        self._file = file
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._file.size)[whence]
        if position < 0:
            raise OSError("seek before the start of the file")
        self._position = position
        return position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer).cast("B")
        data = self._file.read(self._position, self._position + len(view))
        view[: len(data)] = data
        self._position += len(data)
        return len(data)

    def readall(self) -> bytes:
        data = self._file.read(self._position, self._file.size)
        self._position += len(data)
        return data
