"""These functions read the files that decisions are about."""

from collections.abc import Collection, Iterator, Sequence

from pocketleaf.content.secrets import MASK, mask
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
    return ""


def entries_of(
    access: Access, location: Location, data: bytes, records: Collection[str] = ()
) -> dict[str, Entry]:
    return {entry.key: entry for entry in read_entries(file_with_content(access, location, data), records)}


def record_texts(access: Access, decided: Sequence[TrackedEntry]) -> list[str]:
    """Return the old and new texts of these records, if their store can be searched for them quickly."""
    location = decided[0].entry.location
    file = access.source(location.source).open(location.path)
    if not format_of(file).read_some:
        return []
    old, new = ([each.source.text for each in decided], [each.current.text for each in decided])
    # A record that is masked, or shares its id, is not found by its text.
    found = {entry.key for entry in read_entries(file, old)}
    is_found = all(each.entry.key in found for each in decided) and not any(
        MASK in mask(text) for text in new
    )
    return [text for text in (*old, *new) if text] if is_found else []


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
