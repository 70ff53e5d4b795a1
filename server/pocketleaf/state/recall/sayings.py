"""In which conversations an agent said a thing."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pocketleaf.database import marks
from pocketleaf.model import Entry
from pocketleaf.state.grant import GrantedTable


class Said(NamedTuple):
    conversations: int = 0
    last: float = 0.0


class Sayings(GrantedTable):
    def add(self, entry: Entry, digest: str, conversation: str) -> None:
        self._grant.require_right(entry.location.source)
        self._database.execute(
            "REPLACE INTO sayings VALUES (?, ?, ?, ?)", (entry.id, digest, conversation, time.time())
        )

    def of(self, entries: Sequence[str]) -> dict[str, dict[str, Said]]:
        """By entry, then by the digest of what was said."""
        found: dict[str, dict[str, Said]] = defaultdict(dict)
        for entry, digest, *said in self._database.query(
            f"""SELECT entry, digest, count(*), max(time) FROM sayings WHERE entry IN ({marks(entries)})
                GROUP BY entry, digest""",
            entries,
        ):
            found[entry][digest] = Said(*said)
        return found

    def entries_that_said(self, digest: str) -> list[str]:
        found = self._database.query("SELECT DISTINCT entry FROM sayings WHERE digest = ?", (digest,))
        return [row[0] for row in found]
