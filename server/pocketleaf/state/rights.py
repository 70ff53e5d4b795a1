"""What each person may do with each source."""

from collections.abc import Iterable, Mapping
from enum import StrEnum

from pocketleaf.database import Database
from pocketleaf.state.accounts import Account


class Right(StrEnum):
    NONE = "none"
    READ = "read"
    WRITE = "write"


class Rights:
    def __init__(self, database: Database) -> None:
        self._database = database

    def given(self, account: Account) -> dict[str, Right]:
        rows = self._database.query(
            "SELECT source, level FROM rights WHERE account = ? ORDER BY source", (account.id,)
        )
        return {source: Right(level) for source, level in rows}

    def on(self, account: Account, sources: Iterable[str]) -> dict[str, Right]:
        """A source that nobody has decided on is the owner's alone."""
        given = self.given(account)
        return {name: given.get(name, Right.WRITE if account.is_owner else Right.NONE) for name in sources}

    def give(self, account: Account, rights: Mapping[str, Right]) -> None:
        with self._database.transaction() as connection:
            connection.executemany(
                "REPLACE INTO rights VALUES (?, ?, ?)", [(account.id, *right) for right in rights.items()]
            )

    def forget_source(self, name: str) -> None:
        """The next source of this name may be another folder."""
        self._database.execute("DELETE FROM rights WHERE source = ?", (name,))
