"""Small things remembered for a person across their devices."""

import json
from typing import Any

from pocketleaf.state.grant import GrantedTable


class Preferences(GrantedTable):
    def get(self, name: str, default: Any = None) -> Any:
        stored = self._database.value(
            "SELECT value FROM preferences WHERE account = ? AND name = ?", (self._account.id, name)
        )
        return default if stored is None else json.loads(stored)

    def set(self, name: str, value: Any) -> None:
        self._database.execute(
            "REPLACE INTO preferences VALUES (?, ?, ?)", (self._account.id, name, json.dumps(value))
        )
