"""Changes one entry in the text of its file, and nothing beside it."""

from collections.abc import Sequence

from pocketleaf.content.revisions.edits import Edit
from pocketleaf.formats.rewriting import prose, records
from pocketleaf.formats.rewriting.prose import Earlier, NoPlace
from pocketleaf.model import Entry

__all__ = ["Earlier", "NoPlace", "is_in_database", "is_record", "revised", "with_entry", "without"]


def is_in_database(entry: Entry) -> bool:
    return bool(entry.facts.position and entry.facts.position.table)


def is_record(entry: Entry) -> bool:
    return entry.facts.position is not None and entry.facts.position.pointer is not None


def revised(text: str, entry: Entry, edits: Sequence[Edit], earlier: Earlier) -> str:
    """`entry` was read from this very text. Raises `NoPlace` where the edits can't be made in it."""
    if is_record(entry):
        return records.revised(text, entry, edits, earlier)
    return (
        prose.section_revised(text, entry, edits, earlier)
        if entry.key
        else prose.revised(text, edits, earlier)
    )


def without(text: str, entry: Entry) -> str:
    """For an entry that is a part of its file."""
    return records.without(text, entry) if is_record(entry) else prose.without_section(text, entry)


def with_entry(text: str, entry: Entry, origin: str) -> str:
    """Puts back an entry that was read from `origin`, an earlier text of the file."""
    return (records.with_record if is_record(entry) else prose.with_section)(text, entry, origin)
