"""This module picks the candidates that recall has to judge for a text."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from pocketleaf.errors import Rebuilding
from pocketleaf.library.access import Access
from pocketleaf.model import Entry, Kind, Location, entry_id
from pocketleaf.search import Candidates, key_terms, stem_sequence

KINDS = (Kind.MEMORY, Kind.INSTRUCTIONS, Kind.REFLECTION, Kind.DECISION, Kind.SKILL, Kind.DIARY)
JUDGED = 40
JUDGED_NOTES = 10
JUDGED_LENGTH = 120_000
MAX_TRIGGER_LENGTH = 60
_SHORT_LENGTH = 2000
_UNINDEXED = 100


@dataclass(frozen=True)
class RecallFilter:
    kinds: Sequence[Kind] = ()
    # The catalog's clues of the projects to look in. None stands for all projects.
    clues: tuple[str, ...] | None = None
    namespace: str = ""

    @classmethod
    def named(
        cls, access: Access, project: str, kinds: Sequence[Kind] = (), namespace: str = ""
    ) -> "RecallFilter":
        """Return the filter for a project's name, which lets through what belongs to no project too."""
        clues = access.projects.clues_for(project or None)
        everywhere = access.projects.clues_without_project
        return cls(kinds, None if clues is None else (*clues, *everywhere), namespace)

    @classmethod
    def at(cls, access: Access, working_folder: str) -> "RecallFilter":
        return cls(clues=access.projects.clues_at(working_folder) if working_folder else None)


def gather(
    access: Access,
    words: Collection[str],
    only: RecallFilter,
    also: Sequence[str] = (),
    *,
    needs_index: bool = True,
) -> tuple[Candidates, list[Entry]]:
    """Return the words' statistics and the candidates. `also` names entries to judge whatever their kind."""
    kinds, queries = only.kinds or KINDS, access.catalog.recall_queries
    # Asked before the index, so that nothing slips between the two.
    fresh = queries.unindexed(kinds, _UNINDEXED)
    allowed = queries.recalled(kinds, only.clues, only.namespace, own_diary=bool(only.kinds))
    found = access.index.candidates(words, JUDGED, ids=allowed, can_wait=needs_index)
    if found is None and needs_index:
        raise Rebuilding("The search index is being built. Try again in a moment.")
    found, among = found or Candidates(), set(allowed)
    named = queries.within(also, only.clues, only.namespace)
    entries = _load(access, [*named, *(each for each in fresh if each in among), *found.ids], also)
    return found, [entry for entry in entries if not only.kinds or entry.kind in kinds]


def sees_all(access: Access) -> bool:
    """Tell whether `gather` has every memory before it: in a sound index, or among the few that wait."""
    return access.index.is_sound() and access.catalog.progress.waiting_for_index() <= _UNINDEXED


def gather_notes(
    access: Access, words: Collection[str], only: RecallFilter
) -> tuple[Candidates, list[Entry]]:
    """Do the same for the notes that are open to recall. They have statistics of their own."""
    folders = [] if only.kinds or only.namespace else open_folders(access)
    found = (folders and access.index.candidates(words, JUDGED_NOTES, notes_in=folders)) or Candidates()
    # A vault holds for all projects, and a repository's notes only for its own.
    vaults = (clue for project in access.projects.all() if project.is_vault for clue in project.clues)
    clues = None if only.clues is None else (*only.clues, *vaults)
    notes = _load(access, access.catalog.recall_queries.within(found.ids, clues), ())
    # The index compares paths without their case and accents, so it may name a folder beside an open one.
    return found, [note for note in notes if not set(folders).isdisjoint(note.location.lineage)]


def open_folders(access: Access) -> list[Location]:
    return [Location(name, path) for name in access.readable for path in access.source(name).settings.recall]


def is_recalled(entry: Entry) -> bool:
    """Tell whether recall looks at an entry unasked. It does not at a person's own diary."""
    if entry.kind is Kind.DIARY:
        return bool(entry.facts.agent or entry.facts.has_reasoning or entry.facts.type)
    return entry.kind in KINDS and not entry.part


def triggers_in_indexes(access: Access, said: str) -> dict[str, str]:
    """Return the triggers in the stemmed prompt `said`, by the id of the entry that each leads to."""
    hits = [
        (index, entry_id(target), keyword)
        for index, target, keyword in access.catalog.recall_queries.keywords(said)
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


def trigger_in_header(entry: Entry, said: str) -> str:
    return next((keyword for keyword in entry.facts.triggers if _holds(said, keyword)), "")


def has_cue_in(entry: Entry, said: str) -> bool:
    """Tell whether one of an entry's cues is a phrase that was said word for word."""
    return any(" " in cue and _holds(said, cue) for cue in entry.facts.when)


def _holds(said: str, keyword: str) -> bool:
    return len(keyword) <= MAX_TRIGGER_LENGTH and stem_sequence(keyword) in said and bool(key_terms(keyword))


def _load(access: Access, ids: Sequence[str], also: Sequence[str]) -> Iterator[Entry]:
    loaded = access.catalog.entries.load(ids)
    return _within_time_budget((loaded[each] for each in dict.fromkeys(ids) if each in loaded), also)


def _within_time_budget(entries: Iterable[Entry], also: Sequence[str]) -> Iterator[Entry]:
    """Pass on the short texts, and of the long ones only the likeliest, as a prompt is waiting."""
    room = JUDGED_LENGTH
    for entry in entries:
        if len(entry.full_text) <= _SHORT_LENGTH or entry.id in also:
            yield entry
        elif room > 0:
            room -= len(entry.full_text)
            yield entry
