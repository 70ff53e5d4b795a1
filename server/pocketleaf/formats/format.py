"""A format recognises a file, reads it into entries, and may write a person's decisions back into it."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from pocketleaf.content.file import File
from pocketleaf.content.revisions.wording import Wording
from pocketleaf.model import Entry


@dataclass(frozen=True)
class Notice:
    """A Notice is shown on the file's page, to say for example that some records could not be read."""

    text: str
    # Some of the file is not searched, which search results then say.
    cut: bool = False


@dataclass(frozen=True)
class Bookmark:
    """A Bookmark holds, as JSON values, where a format stopped in a file that only grows."""

    state: Mapping[str, Any]


ReadResult = Iterable[Entry | Notice | Bookmark]
# Gives the texts that the file had before, newest first.
EarlierTexts = Callable[[], Iterable[str]]


class NotRewritable(Exception):
    """The file has no place that holds just this statement or this entry."""


class Rewriter(Protocol):
    """A Rewriter returns a file's text with one entry changed, or raises `NotRewritable`."""

    # Whether the file is data that is compared and undone record by record, rather than as one text.
    has_records: bool

    def revise(self, text: str, entry: Entry, wanted: Wording, earlier: EarlierTexts) -> str:
        """Give other words to an entry that was read from this very text."""

    def remove(self, text: str, entry: Entry) -> str:
        """Remove one of several entries that were read from this very text."""

    def restore(self, text: str, entry: Entry, origin: str) -> str:
        """Put back an entry that was read from `origin`, an earlier text of the file."""


@dataclass(frozen=True)
class Format:
    name: str
    # It has to be cheap: the place and the name first, then at most `file.head`.
    recognises: Callable[[File], bool]
    # It raises `Unreadable` for a file that is damaged as a whole or past a limit.
    read: Callable[[File], ReadResult]
    # Without one, decisions are kept in state.db and the file stays as it is.
    rewriter: Rewriter | None = None
    # Raise it when the format recognises or reads any file differently.
    version: int = 1
    # It gives the entries that are new or changed since the bookmark, or None if the file was rewritten.
    resume: Callable[[File, Bookmark], ReadResult | None] | None = None
    # It quickly gives those entries of a large store that have one of these texts, or none if it can't.
    read_some: Callable[[File, Collection[str]], list[Entry]] | None = None
