"""This table holds what each person may do with each source."""

from collections.abc import Iterable, Mapping
from enum import StrEnum

from pocketleaf.database import Table
from pocketleaf.model import SourceName
from pocketleaf.state.accounts import OWNER, Account


class Right(StrEnum):
    NONE = "none"
    READ = "read"
    WRITE = "write"


class Rights(Table):
    def given(self, account: Account) -> dict[SourceName, Right]:
        rows = self._database.query(
            """SELECT coalesce(label, name), id, level FROM rights JOIN sources ON id = source
               WHERE account = ? AND NOT retired ORDER BY 1""",
            (account.id,),
        )
        return {SourceName(name, source_id): Right(level) for name, source_id, level in rows}

    def on(self, account: Account, sources: Iterable[SourceName]) -> dict[SourceName, Right]:
        """Return the account's right on each source. One that nobody has decided on is the owner's alone."""
        given = dict(
            map(
                tuple,
                self._database.query("SELECT source, level FROM rights WHERE account = ?", (account.id,)),
            )
        )
        usual = Right.WRITE if account.is_owner else Right.NONE
        return {source: Right(given.get(source.id, usual)) for source in sources}

    def seen_by_others(self, account: Account) -> set[str]:
        """Return the ids of the sources that someone besides this account and the owner may read."""
        rows = self._database.query(
            "SELECT source FROM rights WHERE level != ? AND account NOT IN (?, ?)",
            (Right.NONE, account.id, OWNER.id),
        )
        return {source for (source,) in rows}

    def give(self, account: Account, rights: Mapping[SourceName, Right]) -> None:
        with self._database.transaction() as connection:
            connection.executemany(
                "REPLACE INTO rights VALUES (?, ?, ?)", [(account.id, *right) for right in rights.items()]
            )
