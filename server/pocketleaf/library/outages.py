"""These functions keep pages answering while a source is slow or offline."""

from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import dataclass, replace
from typing import TypeVar

from pocketleaf.errors import Offline
from pocketleaf.library.access import Access
from pocketleaf.model import Entry, Location, entry_id
from pocketleaf.storage.concurrency import run_in_background
from pocketleaf.storage.failures import Slow
from pocketleaf.storage.source import Source

T = TypeVar("T")

# How long a page bears a server's silence, where the catalog could answer instead.
PATIENCE = 2.0
MAX_SAVED_CHARACTERS = 256 * 1024
MAX_SAVED_ENTRIES = 200


@dataclass(frozen=True)
class SavedCopy:
    """This is a file's text as it was indexed: one entry, or those of a journal or a long document."""

    entries: list[Entry]
    partial: bool
    # The source may still answer, given more time.
    slow: bool


def call_with_deadline(source: Source, call: Callable[[], T]) -> T:
    """Make a call that the catalog could answer too, and raise `Slow` rather than keep a person waiting."""
    if source.store.local_root:
        return call()
    answer = None
    while (patience := PATIENCE - source.store.silence()) > 0:
        answer = answer or run_in_background(call)
        if wait([answer], patience).done:
            return answer.result()
    raise Slow(f"{source.name} is slow to answer. It may be waking up.")


def report(access: Access, name: str, error: Offline) -> None:
    """Have the source scanned, so that every screen learns of the outage and its end is watched for."""
    if not isinstance(error, Slow) and access.catalog.progress.source(name).online:
        access.only([name]).scan()


def saved_copy(access: Access, location: Location, key: str, error: Offline) -> SavedCopy:
    catalog = access.catalog.entries
    chosen = key and catalog.heads([entry_id(location, key)])
    ids = list(chosen or catalog.ids_of_file(location, MAX_SAVED_ENTRIES + 1))
    entries: list[Entry] = []
    room = MAX_SAVED_CHARACTERS
    for wanted in ids[:MAX_SAVED_ENTRIES]:
        if room >= 0 and (entry := catalog.load([wanted]).get(wanted)) and entry.full_text:
            entries.append(replace(entry, text=entry.full_text[:room], prose_fields={}))
            room -= len(entry.full_text)
    return SavedCopy(entries, room < 0 or len(ids) > MAX_SAVED_ENTRIES, isinstance(error, Slow))
