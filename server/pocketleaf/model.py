"""Every layer shares these types."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from hashlib import blake2b
from typing import Generic, Self, TypeVar

from pocketleaf.errors import BadInput, NotFound
from pocketleaf.facts import NO_FACTS, Facts

T = TypeVar("T")
MAX_PATH_LENGTH = 4096
LATEST_TIME = datetime(9000, 1, 1, tzinfo=UTC).timestamp()
# FAT keeps times in steps of two seconds.
CLOCK_STEP_SECONDS = 2
# It leads from a file to one that is packed inside it.
MEMBER_SEPARATOR = "//"
# The version of a file or a folder that only the archive still has starts so.
ARCHIVED = "archived-"
_DIGEST = re.compile("[0-9a-f]{32}")


class Kind(StrEnum):
    FILE = "file"
    NOTE = "note"
    MEMORY = "memory"
    INSTRUCTIONS = "instructions"
    DIARY = "diary"
    REFLECTION = "reflection"
    DECISION = "decision"
    SKILL = "skill"
    TRANSCRIPT = "transcript"


class Verdict(StrEnum):
    """This is what a person has said of an entry as it now reads."""

    UNREVIEWED = "unreviewed"
    KEPT = "kept"
    CORRECTED = "corrected"
    # They wrote it themselves.
    WRITTEN = "written"
    FORGOTTEN = "forgotten"


class SourceName(str):
    """This is a source's name as people see it, with the id that stays the same when it is renamed."""

    id: str

    def __new__(cls, name: str, source_id: str = "") -> Self:
        self = super().__new__(cls, name)
        self.id = source_id or str(name)
        return self

    def __conform__(self, protocol: object) -> str:
        """Have SQLite store the id, so that no row ever depends on the name."""
        return self.id


@dataclass(frozen=True, slots=True)
class Location:
    """A location is a source and a path that cannot leave it. The empty path is the source's root."""

    source: SourceName
    path: str = ""

    def __post_init__(self) -> None:
        if len(self.path) > MAX_PATH_LENGTH:
            raise BadInput(f"A path can have at most {MAX_PATH_LENGTH} characters.")
        if "\0" in self.path or not {"", ".", ".."}.isdisjoint(self.parts):
            raise BadInput("A path can't have an empty part, '.', '..' or a NUL character.")

    def __str__(self) -> str:
        return f"{self.source}/{self.path}" if self.path else self.source

    @property
    def parts(self) -> list[str]:
        return self.path.split("/") if self.path else []

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2] or self.source

    @property
    def suffix(self) -> str:
        """Return the ending in lower case, with its dot. `Makefile` and `.bashrc` have none."""
        stem, dot, ending = self.name.rpartition(".")
        return dot + ending.lower() if stem else ""

    @property
    def stem(self) -> str:
        return self.name.rpartition(".")[0] or self.name

    @property
    def parent(self) -> "Location":
        return Location(self.source, self.path.rpartition("/")[0])

    @property
    def lineage(self) -> list["Location"]:
        """Return the locations from the source's root down to this one."""
        return [Location(self.source, "/".join(self.parts[:depth])) for depth in range(len(self.parts) + 1)]

    def child(self, name: str) -> "Location":
        return Location(self.source, f"{self.path}/{name}" if self.path else name)

    def resolve(self, reference: str) -> "Location | None":
        """Return where a path written in this file leads, or None if that is outside the source."""
        parts = [] if reference.startswith("/") else self.parts[:-1]
        for part in reference.split("/"):
            if part == "..":
                if not parts:
                    return None
                parts.pop()
            elif part not in ("", "."):
                parts.append(part)
        try:
            return Location(self.source, "/".join(parts))
        except BadInput:
            return None


def fold_path(path: str) -> str:
    """Return the spelling in which paths are compared, as some disks ignore case and Unicode's forms."""
    return unicodedata.normalize("NFC", path).lower()


def is_within(path: str, folder: str) -> bool:
    """Tell whether a path is the folder or lies below it, however either is spelled."""
    return not folder or f"{fold_path(path)}/".startswith(f"{fold_path(folder)}/")


@dataclass(frozen=True)
class Subfolder:
    """This is a folder of a source, or with `only` those files in it that pass the test."""

    source: SourceName
    path: str
    # It is given the path from this folder on.
    only: Callable[[str], bool] | None = None

    def holds(self, location: Location) -> bool:
        if location.source.id != self.source.id or not is_within(location.path, self.path):
            return False
        return not self.only or self.only(
            "/".join(location.parts[len(Location(self.source, self.path).parts) :])
        )


class SourceSet:
    """These are the sources that a caller may use, but for some folders. Names and ids are looked up in it.

    `in` takes a name or a location.
    """

    def __init__(self, names: Iterable[SourceName] = (), excluded: Collection[Subfolder] = ()) -> None:
        whole = {each.source.id for each in excluded if not each.path and not each.only}
        self._by_id = {name.id: name for name in names if name.id not in whole}
        self._by_name = {str(name): name for name in self._by_id.values()}
        self.excluded = tuple(dict.fromkeys(each for each in excluded if each.source.id in self._by_id))

    def __contains__(self, name: object) -> bool:
        if isinstance(name, Location):
            return name.source in self and not any(each.holds(name) for each in self.excluded)
        return name.id in self._by_id if isinstance(name, SourceName) else name in self._by_name

    def __iter__(self) -> Iterator[SourceName]:
        return iter(self._by_id.values())

    def __len__(self) -> int:
        return len(self._by_id)

    def named(self, name: str) -> SourceName:
        """Return the source of this name. One that may not be used reads as one that does not exist."""
        if name not in self or name not in self._by_name:
            raise NotFound(f"There is no source called {name}.")
        return self._by_name[name]

    def locate(self, text: str) -> Location:
        """Parse `source/path`. A final slash is allowed."""
        name, _, path = text.removesuffix("/").partition("/")
        return Location(self.named(name), path)

    def with_id(self, source_id: str) -> SourceName | None:
        return self._by_id.get(source_id)

    def stored(self, source_id: str, path: str) -> Location:
        """Return the location of a stored row, which has to belong to one of these sources."""
        return Location(self._by_id[source_id], path)

    def where(self, test: Callable[[SourceName], bool]) -> "SourceSet":
        return SourceSet(filter(test, self), self.excluded)

    def without(self, folders: Iterable[Subfolder]) -> "SourceSet":
        return SourceSet(self, (*self.excluded, *folders))

    def __and__(self, other: "SourceSet") -> "SourceSet":
        return self.where(other.__contains__).without(other.excluded)


class NodeType(StrEnum):
    FILE = "file"
    FOLDER = "folder"
    # A pipe, a device, a broken link or a link out of the source: listed, never opened.
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Node:
    """A node is what a listing says about one name in a folder."""

    name: str
    type: NodeType
    size: int = 0
    modified: float = 0.0
    # Differs whenever the content does: an ETag, or size and time.
    version: str = ""
    # A linked folder is browsable, but scanned only under its real name.
    link: bool = False
    # Its bytes are stored with `Content-Encoding: gzip`. Only `stat` can tell.
    packed: bool = field(default=False, compare=False)
    # When a picture was taken, as seconds on its camera's clock. Only the catalog knows it.
    taken: float | None = field(default=None, compare=False)

    @property
    def is_folder(self) -> bool:
        return self.type is NodeType.FOLDER

    @property
    def is_archived(self) -> bool:
        return self.version.startswith(ARCHIVED)

    @property
    def time(self) -> datetime:
        # Disks and archives hold times that no calendar has.
        return datetime.fromtimestamp(min(max(self.modified, 0), LATEST_TIME), UTC)

    @property
    def digest(self) -> str:
        """Return the digest of the content that some servers give as a version, or else nothing."""
        found = _DIGEST.search(self.version)
        return found[0] if found else ""

    @property
    def has_coarse_version(self) -> bool:
        """Tell whether the version rests on a time in whole seconds, which a later edit can share."""
        return self.modified % 1 == 0 and not self.digest

    def is_racy(self, seconds: float = CLOCK_STEP_SECONDS) -> bool:
        """Tell whether the file's time is so close to now that it may yet change without its version."""
        return self.has_coarse_version and abs(datetime.now(UTC).timestamp() - self.modified) < seconds


@dataclass(frozen=True, slots=True)
class Link:
    """A link leads from an entry to another file."""

    # A path relative to the entry's file or, for a wiki link, a note's name.
    target: str
    wiki: bool = False
    # Words that should find the target, as in an index table of trigger keywords.
    keywords: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Project:
    """A project is a folder with its clones and worktrees, as one asker sees it."""

    id: str
    # No other project has it.
    name: str = field(compare=False)
    paths: tuple[str, ...] = field(default=(), compare=False)
    remotes: tuple[str, ...] = field(default=(), compare=False)
    # Where the sources hold its files.
    repositories: tuple[Location, ...] = field(default=(), compare=False)
    hidden: bool = field(default=False, compare=False)
    is_merged: bool = field(default=False, compare=False)
    is_vault: bool = field(default=False, compare=False)
    # Whether it is a repository that no instructions, memory, decision or conversation is about.
    has_only_files: bool = field(default=False, compare=False)
    # Its id, and those that its folders would have by themselves.
    ids: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    # The values of the catalog's column `clue` that its entries have.
    clues: tuple[str, ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Entry:
    """An entry is one thing that a person reads. A plain file is one; a journal or a database is many."""

    location: Location
    title: str
    kind: Kind
    # The date that the content gives itself. Naive when it names no zone, as a diary's day does.
    time: datetime
    # Seconds since the epoch. Orders the feed.
    changed: float
    # Names the entry within its file, whatever happens to its neighbours. Empty for the whole file.
    key: str = ""
    # What its page shows.
    text: str = ""
    # One line of plain text for a row in a list.
    snippet: str = ""
    tags: tuple[str, ...] = ()
    facts: Facts = NO_FACTS
    links: tuple[Link, ...] = ()
    # What links may call it besides its file's name: aliases, and in Logseq its title and its blocks' ids.
    names: tuple[str, ...] = ()
    # Words from elsewhere that should find this entry.
    keywords: tuple[str, ...] = ()
    # A piece of a long file, such as some messages or a page. It is in no list, and search shows
    # only the best of a file's parts, which opens at that place.
    part: bool = False
    # Multiplies the search score: below 1 for tool output. At 0 it is not indexed.
    weight: float = 1.0
    # A record's fields that read as prose, by label. They are searched and recalled with the text.
    prose_fields: Mapping[str, str] = field(default_factory=dict)
    # It is set when an asker's catalog loads the entry, and never stored. For others, ask `Access.projects`.
    project: Project | None = field(default=None, compare=False)

    @property
    def project_name(self) -> str:
        return self.project.name if self.project else self.facts.project

    @property
    def id(self) -> str:
        return entry_id(self.location, self.key)

    @property
    def full_text(self) -> str:
        """Return what search looks in and the API gives: the text, then a rule and the prose fields."""
        return (
            f"{self.text}\n\n* * * *\n{labelled_lines(self.prose_fields)}" if self.prose_fields else self.text
        )


def labelled_lines(fields: Mapping[str, str]) -> str:
    return "\n".join(f"{label}: {value}" for label, value in fields.items())


def entry_id(location: Location, key: str = "") -> str:
    place = f"{location.source.id}/{location.path}" if location.path else location.source.id
    return blake2b(f"{place}\0{key}".encode(), digest_size=10).hexdigest()


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    items: list[T]
    next: str | None = None
