"""What a format is: a way to recognise a file, and a way to read it into entries."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pocketleaf.content.file import File
from pocketleaf.model import Entry


@dataclass(frozen=True)
class Notice:
    """Something that the reader of the file should be told, such as "2 lines could not be read"."""

    text: str


@dataclass(frozen=True)
class Bookmark:
    """Where a format stopped in a file that only grows. Any JSON values."""

    state: Mapping[str, Any]


Reading = Iterable[Entry | Notice | Bookmark]


@dataclass(frozen=True)
class Format:
    name: str
    # Cheap: the place and the name first, then at most `file.head`.
    recognises: Callable[[File], bool]
    # Raises `Unreadable` for a file that is damaged as a whole or past a limit.
    read: Callable[[File], Reading]
    # Only the entries that are new or changed since the bookmark; None if the file was rewritten.
    resume: Callable[[File, Bookmark], Reading | None] | None = None
