"""These functions read the files that decisions are about."""

from collections.abc import Iterator

from pocketleaf.content.text import decode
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
        return f"{access.read_only_source(location) or location.source} is read-only"
    if tracked.review.is_amended:
        return "earlier decisions about it are not in the file either"
    return ""


def entries_of(access: Access, location: Location, data: bytes) -> dict[str, Entry]:
    return {entry.key: entry for entry in read_entries(file_with_content(access, location, data))}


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
    return lambda: (decode(data) or "" for data in earlier_contents(access, location))
