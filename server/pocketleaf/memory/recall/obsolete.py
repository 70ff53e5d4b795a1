"""An entry is no longer recalled once it is superseded, withdrawn or expired."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC

from pocketleaf.errors import BadInput
from pocketleaf.library import files
from pocketleaf.library.access import Access
from pocketleaf.memory import related
from pocketleaf.memory.recall.passages import has_many_statements
from pocketleaf.memory.recall.tables import Supersessions
from pocketleaf.memory.review.queue import review_statuses
from pocketleaf.model import Entry, Kind

_WITHDRAWN = ("superseded", "deprecated", "rejected", "obsolete", "retired")
_UNDECIDED = ("proposed", "draft", "rejected", "on hold")


@dataclass(frozen=True)
class Obsolescence:
    # "superseded", "expired", or the entry's own status.
    reason: str
    # The id, where an agent named one. Only such a lapse can be lifted here.
    successor: str = ""
    own_status: bool = False


def find_obsolete(access: Access, entries: Sequence[Entry]) -> dict[str, Obsolescence]:
    """Return why, for each of the entries that no longer holds."""
    found: dict[str, Obsolescence] = {}
    for source in {entry.location.source for entry in entries}:
        for newer in access.catalog.recall_queries.superseding(source):
            if newer.facts.status.lower() not in _UNDECIDED:
                replaced = (entry for entry in entries if _replaces(newer, entry))
                found |= {entry.id: Obsolescence("superseded") for entry in replaced}
    for entry in entries:
        if reason := _declared_reason(entry):
            found[entry.id] = Obsolescence(reason, own_status=reason in entry.facts.status.lower())
    return _by_agents(access, [entry.id for entry in entries]) | found


def replaceable(access: Access, wanted: str) -> Entry:
    entry = files.entry(access, wanted)
    # Before anything is saved, so that a refusal leaves nothing behind.
    access.grant.require_right(entry.location)
    if has_many_statements(entry) or entry.kind in (Kind.FILE, Kind.TRANSCRIPT):
        raise BadInput(
            f"supersedes: {entry.title} holds more than one statement, so it can't be replaced as a whole. "
            "Leave supersedes out, and ask the person to correct that file."
        )
    return entry


def lift(access: Access, entry: Entry) -> None:
    Supersessions(access.grant).lift(entry)


def _by_agents(access: Access, ids: Sequence[str]) -> dict[str, Obsolescence]:
    successors = Supersessions(access.grant).successors(ids)
    # A successor that was forgotten supersedes nothing.
    present = access.catalog.entries.heads([newer for found in successors.values() for newer in found])
    involved = [*successors, *present]
    vouched = {id_ for id_, standing in review_statuses(access, involved).items() if standing.confirmed}
    # An agent can't overrule the person: what they vouched for yields only to what they vouch for.
    return {
        older: Obsolescence("superseded", newer)
        for older, found in successors.items()
        for newer in found
        if newer in present and (older not in vouched or newer in vouched)
    }


def _replaces(newer: Entry, older: Entry) -> bool:
    partly = older.facts.status.startswith("partly")
    return not partly and newer.id != older.id and related.supersedes(newer, older)


def _declared_reason(entry: Entry) -> str:
    status = entry.facts.status.lower()
    if entry.facts.superseded_by and not status.startswith("partly"):
        return "superseded"
    expires = entry.facts.expires
    if expires and expires.replace(tzinfo=expires.tzinfo or UTC).timestamp() < time.time():
        return "expired"
    return next((word for word in _WITHDRAWN if status.startswith(word)), "")
