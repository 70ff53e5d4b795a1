"""Defines what a file type's view gets and what it gives. A view knows nothing of HTTP or storage."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol
from urllib.parse import quote

from pocketleaf.content.encodings import LegacyEncoding
from pocketleaf.content.file import File
from pocketleaf.content.link_resolver import LinkResolver
from pocketleaf.content.vault import Vault
from pocketleaf.model import Location

# Returns the start and end of each match of a search in a piece of text.
MatchFinder = Callable[[str], Sequence[tuple[int, int]]]


class FileUrls(Protocol):
    def page(self, location: Location, /, **options: object) -> str: ...

    def raw(self, location: Location, /, **options: object) -> str: ...

    def rendition(self, location: Location, /, **options: object) -> str: ...

    def to(self, path: str, /, **options: object) -> str: ...

    def search(self, query: str) -> str: ...


@dataclass(frozen=True)
class ViewRequest:
    """A ViewRequest holds the file to show, the page's options, and all that a view may look up."""

    file: File
    urls: FileUrls
    # The page's query parameters, such as which chunk of a long file to show.
    options: Mapping[str, str] = field(default_factory=dict)
    # Set when a search led here. Matches are marked, and the first gets the id `match`.
    find: MatchFinder | None = None
    # Without one, a wiki link can lead only to a file beside this one.
    resolver: LinkResolver | None = None
    # The files of this file's folder, in the order of their names. Subtitles and playlists need it.
    files_in_folder: Callable[[], Sequence[Location]] = tuple
    # Set for a text that agents are given. All that Markdown would hide of it is then shown.
    reveal: bool = False
    # Whether a single line end in Markdown breaks the line.
    breaks_lines: bool = False
    # Whether the reader may make a file at a place, for a link that leads nowhere.
    may_create: Callable[[Location], bool] = lambda _: False

    @property
    def vault(self) -> Vault | None:
        return self.resolver.vault_of(self.file.location) if self.resolver else None

    def url(self, **changes: object) -> str:
        """Return the URL of this page with other options. None removes an option."""
        options = {name: value for name, value in {**self.options, **changes}.items() if value is not None}
        return self.urls.page(self.file.location, **options)

    def number(self, option: str) -> int | None:
        return whole_number(self.options.get(option, ""))

    def pager(self, noun: str, start: int, shown: int, size: int, *, more: bool) -> "Pager | None":
        """Return the pager of a long list. The option `skip` says how many items come before a page."""
        if not start and not more:
            return None
        previous = self.url(skip=max(start - size, 0)) if start else None
        label = f"{noun} {start + 1:,}–{start + shown:,}" if shown else f"No more {noun.lower()}"
        return Pager(label, previous, self.url(skip=start + size) if more else None)


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    url: str


@dataclass(frozen=True)
class Choice:
    """A Choice links to one of several ways to see a file, or to one of its sheets."""

    label: str
    url: str
    current: bool = False


@dataclass(frozen=True)
class Pager:
    """A Pager says where a page stands among the others, as in "Rows 101–200"."""

    label: str
    previous: str | None
    next: str | None


@dataclass(frozen=True)
class MatchLinks:
    """MatchLinks lead to a search's nearest matches before and after what is shown of a file."""

    earlier: str
    later: str


@dataclass(frozen=True)
class PackedFile:
    """A PackedFile is shown from inside another, such as an archive."""

    name: str
    back: Choice
    download: str
    # The pages of the files beside it in there.
    previous: str | None = None
    next: str | None = None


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
    member: PackedFile | None = None
    matches: MatchLinks | None = None
    encoding: LegacyEncoding | None = None


def member_address(path: str) -> str:
    """Return the address by which a document's HTML names a picture that is packed inside it."""
    return f"?member={quote(path)}"


def whole_number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 18 else None
