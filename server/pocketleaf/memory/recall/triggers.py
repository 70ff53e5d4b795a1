"""Keywords that a person gave a file, in an index's table or in the file's own header."""

from pocketleaf.library.access import Access
from pocketleaf.memory.recall.words import sequence, telling
from pocketleaf.model import Entry, entry_id

MAX_LENGTH = 60


def in_indexes(access: Access, said: str) -> dict[str, str]:
    """The keyword that the prompt holds, by the id of the entry it leads to. `said` is a `sequence`."""
    hits = [
        (index, entry_id(target), keyword)
        for index, target, keyword in access.catalog.recollection.keywords(said)
        if _holds(said, keyword)
    ]
    indexes = access.catalog.entries.load(list({index for index, _, _ in hits}))
    # The title and gist in a list of links describe a file, but are no triggers.
    return {
        target: keyword
        for index, target, keyword in hits
        if index in indexes
        and any("|" in line and keyword in line for line in indexes[index].text.split("\n"))
    }


def in_header(entry: Entry, said: str) -> str:
    return next((keyword for keyword in entry.facts.triggers if _holds(said, keyword)), "")


def _holds(said: str, keyword: str) -> bool:
    return len(keyword) <= MAX_LENGTH and sequence(keyword) in said and bool(telling(keyword))
