"""These functions read and change the files that decisions are about."""

from collections.abc import Callable, Iterator

from pocketleaf.content.editable import Editable
from pocketleaf.content.text import decode
from pocketleaf.errors import Conflict, Unreadable
from pocketleaf.formats import format_of
from pocketleaf.formats.format import EarlierTexts, NotRewritable, Rewriter
from pocketleaf.library.access import Access
from pocketleaf.library.writing import places, saving
from pocketleaf.library.writing.texts import ATTEMPTS
from pocketleaf.memory.review.observe.writes import file_with_content, read_entries
from pocketleaf.memory.review.tables import ReviewStore
from pocketleaf.memory.review.tracked import TrackedEntry
from pocketleaf.model import Entry, Location
from pocketleaf.storage.writer import Content

# A store is parsed several times over for one decision, and kept twice for its undo.
MAX_REWRITTEN_BYTES = 16 * 1024 * 1024


def why_file_stays(access: Access, tracked: TrackedEntry) -> str:
    """Say why a decision about this entry leaves its file as it is. Return nothing if it changes the file."""
    location = tracked.entry.location
    if tracked.entry.facts.is_in_database:
        return f"{location.name} is another program's database"
    if location.source not in access.writable:
        return f"{location.source} is read-only"
    if tracked.review.is_amended:
        return "earlier decisions about it are not in the file either"
    return ""


def rewrite(access: Access, location: Location, change: Callable[[Editable], bytes]) -> tuple[bytes, bytes]:
    """Change a file and return its bytes before and after. `change` is repeated if the file changes."""
    place = places.to_write(access, location)
    for _ in range(ATTEMPTS):
        file = place.source.open(location.path)
        if file.size > MAX_REWRITTEN_BYTES:
            raise Unreadable(f"{location.name} has more than {MAX_REWRITTEN_BYTES >> 20} MB.")
        current = Editable.of(file.read(0, file.size), location.name)
        data = change(current)
        try:
            if data != current.data:
                before = None if file.text_is_partial else current.data
                saving.put(access, place, Content([data], len(data)), file.node, before)
        except Conflict:
            continue
        return current.data, data
    raise Conflict(f"{location.name} keeps changing, so nothing was done. Try again in a moment.")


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
