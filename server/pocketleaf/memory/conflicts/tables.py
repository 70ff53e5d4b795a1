"""This table holds the pairs that the person has settled with Both hold."""

import json
from collections.abc import Collection

from pocketleaf.state.grant import GrantedTable


class SettledPairs(GrantedTable):
    """A key can only be worked out from both texts, so a row tells nothing to one who can't read them."""

    def add(self, key: str, decision: int) -> None:
        self._grant.require_review()
        self._database.execute("REPLACE INTO settled_pairs VALUES (?, ?)", (key, decision))

    def among(self, keys: Collection[str]) -> set[str]:
        found = self._database.query(
            "SELECT key FROM settled_pairs WHERE key IN (SELECT value FROM json_each(?))",
            (json.dumps(list(keys)),),
        )
        return {row[0] for row in found}

    def undo(self, decision: int) -> None:
        self._grant.require_review()
        self._database.execute("DELETE FROM settled_pairs WHERE decision = ?", (decision,))
