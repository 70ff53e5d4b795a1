"""Gives formats and previews a file that they can read in ranges, wherever it is kept."""

import io
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import sha256
from typing import TYPE_CHECKING, Any, BinaryIO, Protocol, TypeVar, cast

from pocketleaf.content.encodings import OF_TEXTS, LegacyEncoding
from pocketleaf.content.page_words import PageWords, no_words
from pocketleaf.content.text import decode, decode_damaged, encoding_of, is_legacy
from pocketleaf.content.vault import Vault
from pocketleaf.errors import NotFound, Refused, Unreadable
from pocketleaf.model import Entry, Kind, Location, Node, SourceName

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

T = TypeVar("T")

HEAD_BYTES = 64 * 1024
MAX_TEXT_BYTES = 2 * 1024 * 1024
# For the formats that have to hold a whole file in memory.
MAX_WHOLE_BYTES = 64 * 1024 * 1024


class FileOrigin:
    """A FileOrigin opens the files around a file: those of its source or archive. This one has none."""

    root_parts: tuple[str, ...] = ()

    def full_parts(self, parts: Sequence[str]) -> tuple[str, ...]:
        return (*self.root_parts, *parts)

    def open(self, path: str) -> "File":
        raise NotFound(path)

    def list(self, path: str) -> list[Node]:
        return []

    def chosen_encoding(self, path: str) -> str:
        """Return the encoding that a person has chosen for a file, if any."""
        return ""


class Listing(Protocol):
    """A Listing knows the names of the files in the sources, as they were last scanned."""

    def paths_matching(self, source: SourceName, pattern: str) -> list[str]: ...

    def file_names(self, folder: Location) -> list[str]: ...


@dataclass(frozen=True)
class File:
    """A File reads nothing until it is asked to, and nothing past the size that the listing gave."""

    location: Location
    node: Node
    # Yields the bytes between two offsets.
    content: Callable[[int, int], Generator[bytes, None, None]]
    origin: FileOrigin = field(default_factory=FileOrigin)
    # Set by those who know that the file lies in one.
    vault: Vault | None = None
    # Gives what OCR has read on a page. Set by those who have asked its store.
    recognised: Callable[[int], PageWords] = no_words
    # Set by the worker, which has the source's listing at hand.
    listing: Listing | None = None
    # Not `cached_property`: before Python 3.12 it has one lock for all files, which a slow source would hold.
    _cache: dict[str, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def size(self) -> int:
        return self.node.size

    @property
    def full_parts(self) -> tuple[str, ...]:
        """Return the folders above the file, those above the source's root included, and then its name."""
        return self.origin.full_parts(self.location.parts)

    def stream(self, start: int = 0, end: int | None = None) -> Generator[bytes, None, None]:
        end = self.size if end is None else min(end, self.size)
        if start < end:
            yield from self.content(start, end)

    def read(self, start: int, end: int) -> bytes:
        return b"".join(self.stream(start, end))

    def read_all(self, limit: int) -> bytes:
        """Return the whole content, or raise `Unreadable` if it is larger than `limit`."""
        refuse_above(limit, self.size, "It")
        return self.read(0, self.size)

    def digest(self) -> bytes:
        """Return the SHA-256 of the whole content."""
        found = sha256()
        for chunk in self.stream():
            found.update(chunk)
        return found.digest()

    def whole_text(self) -> str:
        """Return all of the text, up to `MAX_WHOLE_BYTES`. It is empty for a binary file."""
        refuse_above(MAX_WHOLE_BYTES, self.size, self.location.name)
        return (not self.text_is_partial and self.text) or self.decode_damaged(self.read(0, self.size))

    @property
    def head(self) -> bytes:
        """Return enough of the start to recognise a format by."""
        return self._cached("head", lambda: self.read(0, HEAD_BYTES))

    @property
    def text(self) -> str | None:
        """Return the first `MAX_TEXT_BYTES` as text, or None for a binary file."""
        return self._cached("text", self._decoded)

    def _cached(self, name: str, make: Callable[[], T]) -> T:
        if name not in self._cache:
            self._cache[name] = make()
        return cast(T, self._cache[name])

    def _decoded(self) -> str | None:
        start = self.decode(self.head)
        if start is None or self.size <= HEAD_BYTES:
            return start
        return self.decode(self.head + self.read(HEAD_BYTES, MAX_TEXT_BYTES))

    @property
    def chosen_encoding(self) -> str:
        return self._cached("chosen", lambda: self.origin.chosen_encoding(self.location.path))

    def decode(self, data: bytes) -> str | None:
        """Decode some of this file's bytes, of any version. Unless they are Unicode, a choice holds."""
        self._cache.setdefault("encoding", None)
        return decode(data, self._overrule)

    def decode_damaged(self, data: bytes) -> str:
        return decode_damaged(data, self._overrule)

    def legacy_codec(self, part: bytes, among: frozenset[str] = OF_TEXTS) -> str:
        """Return the encoding in which to read a part of the file, or nothing if that is Unicode."""
        guess = encoding_of(part, among)
        return self._overrule(guess) if guess and is_legacy(part, guess) else ""

    def _overrule(self, guess: str) -> str:
        used = LegacyEncoding(self.chosen_encoding or guess, bool(self.chosen_encoding))
        self._cache["encoding"] = used
        return used.codec

    @property
    def legacy_encoding(self) -> LegacyEncoding | None:
        """Return how the text is read, unless it is Unicode. If some of it was decoded, no more is read."""
        if "encoding" not in self._cache:
            self.decode(self.head) if self.text_is_partial else self._cached("text", self._decoded)
        return self._cache.get("encoding")

    @property
    def text_is_partial(self) -> bool:
        return self.size > MAX_TEXT_BYTES

    def open(self) -> BinaryIO:
        """Return a seekable file object, for the libraries that want one."""
        return io.BufferedReader(_RangeReader(self), buffer_size=4 * HEAD_BYTES)

    def sibling(self, reference: str) -> "File | None":
        """Return the file at a path relative to this one, if there is one that may be read."""
        location = self.location.resolve(reference)
        try:
            return self.origin.open(location.path) if location else None
        except (NotFound, Refused):
            return None

    def find_in_source(self, pattern: str) -> Iterator["File"]:
        """Yield the files anywhere in the source whose names match a pattern with `*`."""
        for path in self.listing.paths_matching(self.location.source, pattern) if self.listing else ():
            with suppress(NotFound, Refused):
                yield self.origin.open(path)

    def names_beside(self) -> list[str]:
        """Return the names of the files in its folder, without asking the source if they are at hand."""
        if self.listing:
            return self.listing.file_names(self.location.parent)
        return [node.name for node in self.list_folder() if not node.is_folder]

    def list_folder(self, folder: str = ".") -> list[Node]:
        """List a folder, whose path is relative to this file."""
        location = self.location.resolve(folder)
        try:
            return self.origin.list(location.path) if location else []
        except (NotFound, Refused):
            return []

    def with_content(self, data: bytes) -> "File":
        """Return a file at the same location, but with other content. UTF-8 is read as that in any case."""
        return replace(self, node=replace(self.node, size=len(data)), content=partial(stream_bytes, data))

    def entry(self, **known: Any) -> Entry:
        """Return an entry of this file. What the content does not say comes from the file's name and time."""
        defaults: dict[str, Any] = {
            "title": self.location.name,
            "kind": Kind.FILE,
            "time": self.node.time,
            "changed": self.node.modified,
        }
        given = {name: value for name, value in known.items() if value not in (None, "")}
        return Entry(self.location, **defaults | given)


def refuse_above(limit: int, size: int, name: str) -> None:
    if size > limit:
        raise Unreadable(f"{name} is larger than {limit >> 20} MB, the limit for a file of its kind.")


def stream_bytes(data: bytes, start: int, end: int) -> Generator[bytes, None, None]:
    for position in range(start, end, HEAD_BYTES):
        yield data[position : min(position + HEAD_BYTES, end)]


class _RangeReader(io.RawIOBase):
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
