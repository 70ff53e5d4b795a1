"""These functions read the files that decisions are about."""

from collections.abc import Collection, Iterator, Sequence

from pocketleaf.content.editable import Editable
from pocketleaf.content.file import File
from pocketleaf.content.secrets import MASK, mask
from pocketleaf.formats import format_of
from pocketleaf.formats.format import EarlierTexts, NotRewritable, Rewriter
from pocketleaf.library.access import Access
from pocketleaf.memory.review.observe.writes import file_with_content, read_entries
from pocketleaf.memory.review.tables import ReviewStore
from pocketleaf.memory.review.tracked import TrackedEntry
from pocketleaf.model import Entry, Location


def why_file_stays(access: Access, tracked: TrackedEntry) -> str:
    """Say why a decision about this entry leaves its file as it is. Return nothing if it changes the file."""
    location = tracked.entry.location
    if tracked.entry.facts.is_in_database:
        return f"{location.name} is another program's database"
    if location not in access.writable:
        name, settings = access.read_only_source(location), access.source(location.source).settings
        if settings.computer and settings.writable:
            return f"{name} takes only memory, instruction and skill files"
        return f"{name or location.source} {'refuses all writing' if settings.computer else 'is read-only'}"
    return ""


def entries_of(
    access: Access, location: Location, data: bytes, records: Collection[str] = ()
) -> dict[str, Entry]:
    return {entry.key: entry for entry in read_entries(file_with_content(access, location, data), records)}


def text_of(access: Access, location: Location, data: bytes) -> str:
    return file_with_content(access, location, data).decode(data) or ""


def editable(access: Access, location: Location, data: bytes) -> Editable:
    return Editable.of_file(file_with_content(access, location, data))


class FileReadings:
    """These are the entries of one file in the contents that a decision meets. Each is read once.

    Of a large store, only the records that are decided on are read, if they can be found by their texts.
    """

    def __init__(self, access: Access, decided: Sequence[TrackedEntry]) -> None:
        self._access = access
        file = access.source(decided[0].entry.location.source).open(decided[0].entry.location.path)
        self._location = file.location
        self._last: tuple[bytes, dict[str, Entry]] | None = None
        texts = [text for each in decided for text in (each.source.text, each.current.text) if text]
        # As in `FileChange`. One that is masked, or shares its id, is not found by its text.
        self.records = texts if decided[0].entry.key and MASK not in mask(" ".join(texts)) else []
        self.format = format_of(file)
        if not self.format.read_some:
            self.records = []
        elif self.records and not self._finds(file, decided):
            self.records, self._last = [], None

    def entries(self, data: bytes) -> dict[str, Entry]:
        if not self._last or self._last[0] != data:
            self._last = data, entries_of(self._access, self._location, data, self.records)
        return self._last[1]

    def _finds(self, file: File, decided: Sequence[TrackedEntry]) -> bool:
        found = {entry.key: entry for entry in read_entries(file, self.records)}
        self._last = file.read(0, file.size), found
        return all(each.entry.key in found for each in decided)


def rewriter_of(access: Access, location: Location, data: bytes) -> Rewriter:
    if rewriter := format_of(file_with_content(access, location, data)).rewriter:
        return rewriter
    raise NotRewritable


def earlier_contents(access: Access, location: Location) -> Iterator[bytes]:
    """Yield the contents of the file's saved versions, newest first."""
    reviews = ReviewStore(access.grant)
    with reviews.read() as tables:
        followed = tables.versions.file(location)
        versions = tables.versions.of(followed.id) if followed else []
    for digest in dict.fromkeys(version.content for version in versions if version.content):
        with reviews.read() as tables:
            data = tables.versions.content(digest)
        if data is not None:
            yield data


def earlier_texts(access: Access, location: Location) -> EarlierTexts:
    return lambda: (text_of(access, location, data) for data in earlier_contents(access, location))
