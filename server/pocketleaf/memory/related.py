"""These queries find what links to an entry, where it came from, and what happened around it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta, tzinfo

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.library import diary
from pocketleaf.library.access import Access
from pocketleaf.library.diary import DayEntry
from pocketleaf.model import Entry, Kind

MAX_SHOWN = 5
MAX_DECISIONS = 2000

_References = Callable[[Entry], Sequence[int | str]]


@dataclass(frozen=True)
class Succession:
    """Each item is a record, or only the name by which this one refers to a record that is not there."""

    supersedes: list[Entry | str]
    superseded_by: list[Entry | str]


def linked_from(access: Access, entry: Entry) -> list[Entry]:
    if entry.key:
        return _related_entities(access, entry)
    return access.catalog.links.to(entry.location)


def origins(access: Access, entry: Entry, zone: tzinfo | None) -> list[DayEntry]:
    """Return the conversations in which an entry was written, each with where that happened, if known."""
    memory_queries, entry_filter = access.catalog.memory_queries, EntryFilter([Kind.TRANSCRIPT])
    name = "/".join(entry.location.parts[-2:])
    found = memory_queries.of_session(entry_filter, entry.facts.session, MAX_SHOWN * 10)
    found = [
        other
        for other in found
        if name in other.facts.conversation.written_files or not other.facts.conversation.subagent
    ]
    if (project := access.projects.of(entry)) and not entry.key:
        found += memory_queries.that_wrote(replace(entry_filter, project=project.clues), name, MAX_SHOWN)
    return [
        DayEntry(other, diary.clock_time(other, zone), other.facts.conversation.written_files.get(name, 0))
        for other in {other.id: other for other in found if other.id != entry.id}.values()
    ][:MAX_SHOWN]


def around(access: Access, entry: Entry, zone: tzinfo | None) -> list[DayEntry]:
    """Return the diary entries and conversations within a day of an entry, unless of another project."""
    time, project = diary.clock_time(entry, zone), access.projects.of(entry)
    if not 1900 <= time.year < 2200:
        return []
    near = diary.between(access, (time - timedelta(days=1)).date(), (time + timedelta(days=1)).date(), zone)
    nearest: dict[str, DayEntry] = {}
    for each in sorted(near, key=lambda each: abs(each.time - time)):
        same_project = not project or each.entry.project in (None, project)
        if same_project and each.entry.location != entry.location:
            nearest.setdefault(each.entry.id, each)
    return list(nearest.values())[:MAX_SHOWN]


def of_session(access: Access, conversation: Entry) -> list[Entry]:
    """Return what a conversation left behind, such as a diary entry that names its session."""
    entry_filter = EntryFilter([kind for kind in Kind if kind not in (Kind.FILE, Kind.NOTE, Kind.TRANSCRIPT)])
    found = access.catalog.memory_queries.of_session(entry_filter, conversation.facts.session, MAX_SHOWN * 10)
    return sorted(found, key=lambda each: each.kind)


def succession(access: Access, decision: Entry) -> Succession:
    """Return what a decision supersedes and is superseded by. Often only one record names the other."""
    entry_filter = EntryFilter([Kind.DECISION])
    others = access.catalog.memory_queries.below(entry_filter, decision.location.parent, MAX_DECISIONS)
    others = [other for other in others if other.id != decision.id]

    def related(relation: _References, reverse: _References) -> list[Entry | str]:
        found: list[Entry | str] = [
            next((other for other in others if _means(decision, reference, other)), str(reference))
            for reference in relation(decision)
        ]
        naming = (other for other in others if any(_means(other, name, decision) for name in reverse(other)))
        return found + [other for other in naming if other not in found]

    return Succession(related(_older, _newer), related(_newer, _older))


def supersedes(newer: Entry, older: Entry) -> bool:
    return any(_means(newer, reference, older) for reference in newer.facts.supersedes)


def _older(entry: Entry) -> Sequence[int | str]:
    return entry.facts.supersedes


def _newer(entry: Entry) -> Sequence[int | str]:
    return entry.facts.superseded_by


def _means(origin: Entry, reference: int | str, other: Entry) -> bool:
    if other.key:
        return other.location == origin.location and other.key == str(reference)
    if isinstance(reference, int):
        return other.facts.decision_number == reference and other.location.parent == origin.location.parent
    return origin.location.resolve(str(reference)) == other.location


def _related_entities(access: Access, entry: Entry) -> list[Entry]:
    """Return the entities that one is related to, which in a graph lie in the same file."""
    ids = [replace(entry, key=key).id for key in entry.facts.related or ()]
    return list(access.catalog.entries.heads(ids).values())
