"""What a preview gets and what it gives. It knows nothing of HTTP or storage."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from pocketleaf.content.file import File
from pocketleaf.model import Location

# The start and end of each match of a search in a piece of text.
Finder = Callable[[str], Sequence[tuple[int, int]]]


class Links(Protocol):
    def page(self, location: Location, /, **options: object) -> str: ...

    def raw(self, location: Location, /, **options: object) -> str: ...

    def rendition(self, location: Location, /, **options: object) -> str: ...

    def search(self, query: str) -> str: ...


@dataclass(frozen=True)
class Viewing:
    file: File
    links: Links
    # The page's query parameters, such as which window of a long file to show.
    options: Mapping[str, str] = field(default_factory=dict)
    # Set when a search led here. Matches are marked, and the first gets the id `match`.
    find: Finder | None = None
    # The files of this source that have a name, in any folder and letter case. Wiki links need it.
    named: Callable[[str], Sequence[Location]] | None = None
    # The files of this file's folder, in the order of their names. Subtitles and playlists need it.
    beside: Callable[[], Sequence[Location]] = tuple

    def url(self, **changes: object) -> str:
        """This page with other options. None removes one."""
        options = {name: value for name, value in {**self.options, **changes}.items() if value is not None}
        return self.links.page(self.file.location, **options)

    def number(self, option: str) -> int | None:
        return whole_number(self.options.get(option, ""))


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    url: str


@dataclass(frozen=True)
class Choice:
    """One of several ways to see a file, or one of its sheets."""

    label: str
    url: str
    current: bool = False


@dataclass(frozen=True)
class Pager:
    """Where this page stands among the others: "Rows 101–200"."""

    label: str
    previous: str | None
    next: str | None


@dataclass(frozen=True)
class Member:
    """A file that is shown from inside another, such as an archive."""

    name: str
    back: Choice
    download: str


@dataclass(frozen=True)
class View:
    # A file under `templates/`, which sees this object as `view`.
    template: str
    data: Mapping[str, Any]
    outline: Sequence[Heading] = ()
    # Whether the person asked for images from other sites, which the page's policy then has to allow.
    remote_images: bool = False
    choices: Sequence[Choice] = ()
    notices: Sequence[str] = ()
    pager: Pager | None = None
    member: Member | None = None


@dataclass(frozen=True)
class Preview:
    # Lower case, with the dot.
    suffixes: Collection[str]
    # Raises `Unreadable` for a file that is damaged or past a limit.
    show: Callable[[Viewing], View]
    # For a type that is stored as text: what to call this view, beside "Source".
    label: str = ""
    # The name of the decoder that makes a picture of such a file.
    drawn_by: str = ""
    # The name of the decoder that gives the files packed inside such a file.
    unpacked_by: str = ""
    # How such a file begins, for one whose name has no known ending.
    signature: bytes = b""
    # The file as a page of its own, for a sandboxed frame.
    framed: Callable[[Viewing], str] | None = None


def whole_number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 18 else None
