"""Saves what an agent wants to remember, or confirms it if it is known."""

import re
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum

import yaml

from pocketleaf.content.secrets import mask
from pocketleaf.errors import BadInput, Rebuilding, Refused
from pocketleaf.library import writing
from pocketleaf.library.access import Access
from pocketleaf.memory.recall import superseding
from pocketleaf.memory.recall.gathering import KINDS, Narrowing, gather
from pocketleaf.memory.recall.merit import Merit, Merits, Trust
from pocketleaf.memory.recall.passages import Passage, digest_of, statements_of
from pocketleaf.memory.recall.tables import Sayings, Supersessions
from pocketleaf.memory.recall.words import telling
from pocketleaf.model import Entry, Kind, Location, SourceName, entry_id

FOLDER = "remembered"
_WORDS_IN_NAME = 3
_READ_SECONDS = 20


@dataclass(frozen=True)
class Saying:
    text: str
    by: str
    conversation: str
    kind: Kind = Kind.MEMORY
    project: str = ""
    namespace: str = ""
    tags: Sequence[str] = ()
    importance: float | None = None
    supersedes: str = ""


class Effect(StrEnum):
    SAVED = "saved"
    CONFIRMED = "confirmed"
    # The person has corrected these very words, so they are not saved again.
    OVERRULED = "overruled"


@dataclass(frozen=True)
class Remembered:
    effect: Effect
    entry: Entry
    merit: Merit
    masked: bool = False
    # What it supersedes stays in force until the person keeps the new entry.
    waits_for_person: bool = False


def remember(access: Access, saying: Saying) -> Remembered:
    access.require_write()
    text = mask(saying.text.replace("\r\n", "\n").strip())
    if not any(map(str.isalnum, text)):
        raise BadInput("text has no words. Give the thing to remember.")
    source = _destination(access)
    older = superseding.replaceable(access, saying.supersedes) if saying.supersedes else None
    # Two that say the same at once must not both find it unknown.
    with access.locks.hold(f"remember/{digest_of(text)}"):
        entry = _already_said(access, text, saying)
        if not entry and not older and (corrected := _corrected_from(access, text, saying)):
            return corrected
        effect = Effect.CONFIRMED if entry else Effect.SAVED
        entry = entry or _save(access, source, text, saying)
        # Saying again what only others may change lends it no trust.
        if entry.location.source in access.may_write:
            Sayings(access.grant).add(entry, digest_of(text), saying.conversation)
    waits = False
    if older and older.id != entry.id:
        Supersessions(access.grant).add(older, entry)
        waits = not superseding.lapses(access, [older])
    merit = Merits(access, [entry]).of(entry, [Passage(text)])
    return Remembered(effect, entry, merit, mask(saying.text) != saying.text, waits)


def destination(access: Access) -> SourceName | None:
    """Where `remember` would write. Someone who may not write where the setting says gets their own first."""
    if not access.remember_in_is_usable:
        return None
    return min(access.writable, key=lambda name: name != access.settings.remember_in, default=None)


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


def _already_said(access: Access, text: str, saying: Saying) -> Entry | None:
    digest = digest_of(text)
    _, entries = gather(access, text, Narrowing(KINDS), _that_said(access, digest), needs_index=False)
    same = [
        entry
        for entry in entries
        if _same_place(entry, saying) and any(one.digest == digest for one in statements_of(entry))
    ]
    lapsed = superseding.lapses(access, same)
    return next((entry for entry in same if entry.id not in lapsed), None)


def _corrected_from(access: Access, text: str, saying: Saying) -> Remembered | None:
    loaded = access.catalog.entries.load(_that_said(access, digest_of(text)))
    entries = [entry for entry in loaded.values() if _same_place(entry, saying) and entry.facts.remembered_by]
    lapsed, merits = superseding.lapses(access, entries), Merits(access, entries)
    for entry in entries:
        if entry.id not in lapsed and (merit := merits.of(entry)).trust is Trust.AUTHORITATIVE:
            return Remembered(Effect.OVERRULED, entry, merit)
    return None


def _that_said(access: Access, digest: str) -> list[str]:
    heads = access.catalog.entries.heads(Sayings(access.grant).entries_that_said(digest))
    return list(heads)


def _same_place(entry: Entry, saying: Saying) -> bool:
    """The same words about another project, or in another day's diary, are another thing."""
    kind = Kind.MEMORY if entry.kind is Kind.INSTRUCTIONS else entry.kind
    if kind is not saying.kind or (kind is Kind.DIARY and entry.time.astimezone().date() != date.today()):
        return False
    project, namespace = entry.facts.project.casefold(), entry.facts.namespace.casefold()
    return project in ("", saying.project.casefold() or project) and saying.namespace.casefold() in (
        "",
        namespace,
    )


def _save(access: Access, source: SourceName, text: str, saying: Saying) -> Entry:
    fields = {
        "kind": saying.kind.value,
        "project": saying.project,
        "namespace": saying.namespace,
        "tags": list(saying.tags),
        "importance": saying.importance,
        "supersedes": saying.supersedes,
        "created": datetime.now().astimezone().isoformat(timespec="seconds"),
        "remembered_by": saying.by,
    }
    given = {name: value for name, value in fields.items() if value not in (None, "", [])}
    header = mask(yaml.safe_dump(given, allow_unicode=True, sort_keys=False, width=10_000))
    words = [
        term.typed[:20] for term in telling(text[:500]).values() if re.fullmatch(r"[^\W\d_]+", term.typed)
    ]
    name = "-".join([*words[:_WORDS_IN_NAME], secrets.token_hex(3)])
    location = Location(source, f"{FOLDER}/{name}.md")
    writing.write(access, location, f"---\n{header}---\n\n{text}\n".encode(), replacing=None, own=False)
    return _once_read(access, location)


def _once_read(access: Access, location: Location) -> Entry:
    """Recall needs it in the catalog, but not in the index."""
    wanted, deadline = entry_id(location), time.monotonic() + _READ_SECONDS
    while time.monotonic() < deadline:
        if (entry := access.catalog.entries.load([wanted]).get(wanted)) and entry.text:
            return entry
        time.sleep(0.01)
    raise Rebuilding(f"It is saved as {location}, but can't be recalled until that source has been read.")
