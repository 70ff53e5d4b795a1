"""This module saves what an agent wants to remember, or confirms it if it is known."""

import re
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from enum import StrEnum

from pocketleaf.content import front_matter
from pocketleaf.content.secrets import mask
from pocketleaf.errors import BadInput, Conflict, Rebuilding, Refused
from pocketleaf.library import writing
from pocketleaf.library.access import Access
from pocketleaf.memory.conflicts import pairs
from pocketleaf.memory.recall import cues, disputes, obsolete
from pocketleaf.memory.recall.budget import Dispute
from pocketleaf.memory.recall.candidates import KINDS, RecallFilter, gather
from pocketleaf.memory.recall.passages import Passage, digest_of, statements_of
from pocketleaf.memory.recall.relevance import terms_of
from pocketleaf.memory.recall.tables import Confirmations, Supersessions
from pocketleaf.memory.recall.weights import Weight, WeightLookup
from pocketleaf.memory.review import queue
from pocketleaf.model import Entry, Kind, Location, SourceName, entry_id

FOLDER = "remembered"
_WORDS_IN_NAME = 3
_READ_SECONDS = 20
_MAX_CONFLICTS = 5


@dataclass(frozen=True)
class NewMemory:
    text: str
    by: str
    conversation: str
    kind: Kind = Kind.MEMORY
    project: str = ""
    namespace: str = ""
    tags: Sequence[str] = ()
    importance: float | None = None
    supersedes: str = ""
    when: Sequence[str] = ()
    before: Sequence[str] = ()


class RememberResult(StrEnum):
    SAVED = "saved"
    CONFIRMED = "confirmed"
    # The person has corrected or rejected these very words, so they are not saved again.
    OVERRULED = "overruled"


@dataclass(frozen=True)
class Remembered:
    effect: RememberResult
    entry: Entry
    weight: Weight
    masked: bool = False
    # What it supersedes stays in force until the person keeps the new entry.
    waits_for_person: bool = False
    # Nothing is left of the entry in which the words were rejected.
    is_forgotten: bool = False
    conflicts: Sequence[Dispute] = ()


def remember(access: Access, memory: NewMemory) -> Remembered:
    access.grant.require_write()
    text = mask(memory.text.replace("\r\n", "\n").strip())
    if not any(map(str.isalnum, text)):
        raise BadInput("text has no words. Give the thing to remember.")
    memory = replace(
        memory, when=cues.checked("when", memory.when), before=cues.checked("before", memory.before)
    )
    _destination(access)
    if memory.project and access.projects.matching(memory.project):
        # This refuses a name that two projects have, as the memory would reach neither.
        access.projects.find(memory.project)
    older = obsolete.replaceable(access, memory.supersedes) if memory.supersedes else None
    # Two that say the same at once must not both find it unknown.
    with access.locks.hold(f"remember/{digest_of(text)}"):
        entry = _already_said(access, text, memory)
        is_confirmed = entry and queue.review_statuses(access, [entry.id])[entry.id].confirms(text)
        if not is_confirmed and (overruled := _overruled(access, text, memory)):
            return overruled
        effect = RememberResult.CONFIRMED if entry else RememberResult.SAVED
        entry = entry or _save(access, replace(memory, text=text))
        # Saying again what only others may change lends it no trust.
        if entry.location in access.may_write:
            Confirmations(access.grant).add(entry, digest_of(text), memory.conversation)
    if effect is RememberResult.CONFIRMED:
        with suppress(BadInput, Conflict, Refused):
            entry = cues.add(access, entry.id, memory.when, memory.before, memory.by)
    waits = False
    if older and older.id != entry.id:
        Supersessions(access.grant).add(older, entry)
        waits = not obsolete.find_obsolete(access, [older])
    weight = WeightLookup(access, [entry]).of(entry, [Passage(text)])
    found = pairs.conflicts_of(access, [entry], disputes.TOOL_PATIENCE)
    # Of a file of many memories, only the words that were said again count.
    found = [each for each in found if each.ours.is_whole or each.ours.sentence in text]
    conflicts = disputes.disputes_of(access, found[:_MAX_CONFLICTS])
    return Remembered(effect, entry, weight, mask(memory.text) != memory.text, waits, conflicts=conflicts)


def destination(access: Access) -> SourceName | None:
    """Return where `remember` would write: where the setting says, or else in private if it can."""
    if not access.remember_in_is_usable:
        return None
    wanted = access.settings.remember_in
    return min(
        access.open_to_new_files, key=lambda name: (name != wanted, access.is_shared(name)), default=None
    )


def _destination(access: Access) -> SourceName:
    if source := destination(access):
        return source
    if access.settings.remember_in:
        raise Refused(
            "The setting remember_in has to name a writable source, and the token has to cover one."
        )
    raise Refused(
        "There is no source to remember in. The person has to mark one as writable (--writable, or "
        "writable = true), and the token has to cover it."
    )


def _already_said(access: Access, text: str, memory: NewMemory) -> Entry | None:
    digest = digest_of(text)
    only = RecallFilter.named(access, memory.project, KINDS)
    _, entries = gather(
        access, terms_of(text).values(), only, _entries_with(access, digest), needs_index=False
    )
    same = [
        entry
        for entry in entries
        if _same_place(access, entry, memory) and any(one.digest == digest for one in statements_of(entry))
    ]
    outdated = obsolete.find_obsolete(access, same)
    return next((entry for entry in same if entry.id not in outdated), None)


def _overruled(access: Access, text: str, memory: NewMemory) -> Remembered | None:
    """Answer with the entry in which the person rejected these words, if they did so for this project."""
    named = access.projects.matching(memory.project) if memory.project else []
    for tracked in queue.rejecting(access, text):
        project = access.projects.of(tracked.entry)
        if (
            not (memory.project and project)
            or project in named
            or tracked.entry.facts.project == memory.project
        ):
            now = access.catalog.entries.load([tracked.id]).get(tracked.id)
            entry = now or replace(tracked.entry, title="", text="", snippet="", prose_fields={})
            weight = WeightLookup(access, [entry]).of(entry)
            return Remembered(RememberResult.OVERRULED, entry, weight, is_forgotten=now is None)
    return None


def _entries_with(access: Access, digest: str) -> list[str]:
    heads = access.catalog.entries.heads(Confirmations(access.grant).entries_with(digest))
    return list(heads)


def _same_place(access: Access, entry: Entry, memory: NewMemory) -> bool:
    """Tell whether kind, project and day agree. The same words about another are another memory."""
    kind = Kind.MEMORY if entry.kind is Kind.INSTRUCTIONS else entry.kind
    if kind is not memory.kind or (kind is Kind.DIARY and entry.time.astimezone().date() != date.today()):
        return False
    in_project = not (memory.project and entry.project) or entry.project in access.projects.matching(
        memory.project
    )
    return in_project and memory.namespace.casefold() in ("", entry.facts.namespace.casefold())


def new_file(access: Access, memory: NewMemory, project: str, session: str = "") -> tuple[Location, str]:
    """Return the place and the text of the file for a memory. `project` is a name or an id."""
    text, source = memory.text, _destination(access)
    projects = access.projects.matching(project) if project else []
    fields = {
        "kind": memory.kind.value,
        "project": memory.project,
        # The folder keeps a later project of the same name from taking the memory.
        "folder": projects[0].paths[0] if len(projects) == 1 and projects[0].paths else "",
        "namespace": memory.namespace,
        "tags": list(memory.tags),
        "when": list(memory.when),
        "before": list(memory.before),
        "importance": memory.importance,
        "supersedes": memory.supersedes,
        "created": datetime.now().astimezone().isoformat(timespec="seconds"),
        "remembered_by": memory.by,
        "session": session,
    }
    given = {name: value for name, value in fields.items() if value not in (None, "", [])}
    header = mask(front_matter.dump(given))
    words = [word[:20] for word in terms_of(text[:500]).values() if re.fullmatch(r"[^\W\d_]+", word)]
    name = "-".join([*words[:_WORDS_IN_NAME], secrets.token_hex(3)])
    return Location(source, f"{FOLDER}/{name}.md"), f"---\n{header}---\n\n{text}\n"


def _save(access: Access, memory: NewMemory) -> Entry:
    location, text = new_file(access, memory, memory.project)
    writing.write(access, location, text.encode(), replacing=None, own=False)
    return _once_read(access, location)


def _once_read(access: Access, location: Location) -> Entry:
    """Wait until the file is in the catalog, which is all that recall needs, and return its entry."""
    wanted, deadline = entry_id(location), time.monotonic() + _READ_SECONDS
    while time.monotonic() < deadline:
        if (entry := access.catalog.entries.load([wanted]).get(wanted)) and entry.text:
            return entry
        time.sleep(0.01)
    raise Rebuilding(f"It is saved as {location}, but can't be recalled until that source has been read.")
