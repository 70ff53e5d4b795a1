"""What a preview gets and what it gives. It knows nothing of HTTP or storage."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from pocketleaf.content.file import File
from pocketleaf.model import Location

# The start and end of each match of a search in a piece of text.
Finder = Callable[[str], Sequence[tuple[int, int]]]


class Links(Protocol):
    def page(self, location: Location, **options: object) -> str: ...

    def raw(self, location: Location, **options: object) -> str: ...


@dataclass(frozen=True)
class Viewing:
    file: File
    links: Links
    # The page's query parameters, such as which window of a long file to show.
    options: Mapping[str, str] = field(default_factory=dict)
    # Set when a search led here. Matches are marked, and the first gets the id `match`.
    find: Finder | None = None


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    anchor: str


@dataclass(frozen=True)
class View:
    # A file under `templates/`, which sees this object as `view`.
    template: str
    data: Mapping[str, Any]
    outline: Sequence[Heading] = ()
    # Whether the person asked for images from other sites, which the page's policy then has to allow.
    remote_images: bool = False
