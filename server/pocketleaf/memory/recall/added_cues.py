"""Cues that no file holds are kept in `state.db`, and the worker applies them to every reading."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pocketleaf.content.blanking import without_erased
from pocketleaf.database import marks
from pocketleaf.formats.fields import cues_in
from pocketleaf.model import Entry, Kind
from pocketleaf.state.grant import Grant, GrantedTable


@dataclass(frozen=True)
class Cues:
    when: tuple[str, ...] = ()
    before: tuple[str, ...] = ()
    # The agent that added them. It is empty for the person's own, and for those of a file.
    agent: str = ""


class AddedCues(GrantedTable):
    def of(self, entries: Sequence[str]) -> dict[str, Cues]:
        found = self._database.query(f"SELECT * FROM cues WHERE entry IN ({marks(entries)})", entries)
        return {
            entry: Cues(tuple(json.loads(when)), tuple(json.loads(before)), agent)
            for entry, when, before, agent in found
        }

    def emptied(self) -> frozenset[str]:
        found = self._database.query("SELECT entry FROM cues WHERE phrases = '[]' AND actions = '[]'")
        return frozenset(row[0] for row in found)

    def set(self, entry: Entry, cues: Cues | None) -> None:
        self._grant.require_right(entry.location)
        if cues is None:
            self._database.execute("DELETE FROM cues WHERE entry = ?", (entry.id,))
        else:
            when, before = (without_erased(json.dumps(each)) for each in (cues.when, cues.before))
            row = (entry.id, when, before, cues.agent)
            self._database.execute("REPLACE INTO cues VALUES (?, ?, ?, ?)", row)


def with_added_cues(grant: Grant, entries: list[Entry]) -> list[Entry]:
    """Give entries, as their files have them, the cues that were added to them."""
    ids = [entry.id for entry in entries if entry.kind not in (Kind.FILE, Kind.NOTE, Kind.TRANSCRIPT)]
    added = AddedCues(grant).of(ids) if ids else {}
    return [with_cues(entry, added.get(entry.id)) for entry in entries] if added else entries


def cues_of_file(entry: Entry) -> Cues:
    return Cues(*cues_in(entry.facts.other))


def with_cues(entry: Entry, added: Cues | None) -> Entry:
    """The person's cues replace a file's. An agent's only stand in while the file has none."""
    own = cues_of_file(entry)
    cues = own if not added or (added.agent and own != Cues()) else added
    return replace(entry, facts=replace(entry.facts, when=cues.when, before=cues.before))
