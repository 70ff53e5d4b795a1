"""Small things remembered for a person across their devices."""

import json
from typing import Any

from pocketleaf.database import Database
from pocketleaf.state.accounts import Account


class Preferences:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, account: Account, name: str, default: Any = None) -> Any:
        stored = self._database.value(
            "SELECT value FROM preferences WHERE account = ? AND name = ?", (account.id, name)
        )
        return default if stored is None else json.loads(stored)

    def set(self, account: Account, name: str, value: Any) -> None:
        self._database.execute(
            "REPLACE INTO preferences VALUES (?, ?, ?)", (account.id, name, json.dumps(value))
        )
