"""An agent gives a memory its first cues here, and a person edits them and marks the memory as a rule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from pocketleaf.content.cues import MAX_CUE_LENGTH, MAX_CUES
from pocketleaf.content.secrets import mask
from pocketleaf.errors import BadInput, Conflict
from pocketleaf.library import files
from pocketleaf.library.access import Access
from pocketleaf.memory.recall.added_cues import AddedCues, Cues, cues_of_file, with_cues
from pocketleaf.memory.recall.candidates import RecallFilter, is_recalled
from pocketleaf.memory.recall.passages import has_many_statements
from pocketleaf.model import Entry
from pocketleaf.state.grant import GrantedTable


class Always(StrEnum):
    """This says which conversations start with a memory."""

    NEVER = "never"
    IN_PROJECT = "project"
    EVERYWHERE = "everywhere"


@dataclass(frozen=True)
class RuleMarks:
    # None leaves it to the entry's header.
    always: Always | None = None
    stop_first: bool = False

    def always_of(self, entry: Entry) -> Always:
        return self.always or (Always.IN_PROJECT if entry.facts.always else Always.NEVER)


class Rules(GrantedTable):
    """Its rows are only ids, which lead nowhere without the asker's catalog."""

    def of(self, entry: str) -> RuleMarks:
        found = self._database.query("SELECT always, stop_first FROM rules WHERE entry = ?", (entry,))
        return next((RuleMarks(always and Always(always), bool(stop)) for always, stop in found), RuleMarks())

    def always(self) -> dict[str, Always]:
        found = self._database.query("SELECT entry, always FROM rules WHERE always IS NOT NULL")
        return {entry: Always(always) for entry, always in found}

    def stopping(self) -> frozenset[str]:
        return frozenset(row[0] for row in self._database.query("SELECT entry FROM rules WHERE stop_first"))

    def set(self, entry: Entry, rule: RuleMarks) -> None:
        self._grant.require_review()
        self._grant.require_right(entry.location)
        self._database.execute(
            "REPLACE INTO rules VALUES (?, ?, ?)", (entry.id, rule.always, rule.stop_first)
        )


def checked(name: str, cues: Sequence[str]) -> tuple[str, ...]:
    """Return the cues as single lines without repeats and secrets, or say which limit they pass."""
    lines = tuple(dict.fromkeys(filter(None, (" ".join(cue.split()) for cue in cues))))
    if len(lines) > MAX_CUES or any(len(line) > MAX_CUE_LENGTH for line in lines):
        raise BadInput(f"{name} takes up to {MAX_CUES} cues of up to {MAX_CUE_LENGTH} characters each.")
    return tuple(map(mask, lines))


def without_cues(access: Access, project: str, limit: int) -> tuple[list[Entry], int]:
    """Return some of the memories that the asker could give cues, and how many there are."""
    only = RecallFilter.named(access, project)
    access.grant.require_write()
    ids = access.within(access.may_write).catalog.recall_queries.without_cues(only.clues)
    # The person may have taken a memory's cues away on purpose.
    emptied = AddedCues(access.grant).emptied()
    ids = [one for one in ids if one not in emptied]
    return list(access.catalog.entries.load(ids[:limit]).values()), len(ids)


def add(access: Access, wanted: str, when: Sequence[str], before: Sequence[str], agent: str) -> Entry:
    """Give a memory its first cues on an agent's behalf."""
    cues = Cues(checked("when", when), checked("before", before), agent)
    if not cues.when and not cues.before:
        raise BadInput("Give when, before or both.")
    with access.locks.hold(f"cues/{wanted}"):
        entry = _memory(access, wanted)
        if has_many_statements(entry):
            raise BadInput(f"{entry.title} holds many statements, so no cue could stand for all of it.")
        is_decided = AddedCues(access.grant).of([entry.id]) or Rules(access.grant).of(entry.id).stop_first
        if entry.facts.when or entry.facts.before or is_decided:
            raise Conflict("This memory has its cues already. Only the user can change them.")
        return _store(access, entry, cues)


def edit(access: Access, wanted: str, when: Sequence[str], before: Sequence[str], rule: RuleMarks) -> Entry:
    """Save the person's cues and marks. Those that equal the file's go on following the file."""
    access.grant.require_review()
    cues = Cues(checked("When", when), checked("Before", before))
    if rule.stop_first and not cues.before:
        raise BadInput("Stop first needs a command or a file under Before, to know which call to stop.")
    with access.locks.hold(f"cues/{wanted}"):
        entry = _memory(access, wanted)
        is_as_in_file = rule.always is RuleMarks().always_of(entry)
        Rules(access.grant).set(entry, replace(rule, always=None) if is_as_in_file else rule)
        return _store(access, entry, None if cues == cues_of_file(entry) else cues)


def _memory(access: Access, wanted: str) -> Entry:
    entry = files.entry(access, wanted)
    if not is_recalled(entry):
        raise BadInput(f"{entry.title} is no memory, instruction, decision, reflection or skill.")
    return entry


def _store(access: Access, entry: Entry, cues: Cues | None) -> Entry:
    AddedCues(access.grant).set(entry, cues)
    entry = with_cues(entry, cues)
    access.store_cues(entry)
    return entry
