"""These tables hold the linked computers, and which version of each file they last sent."""

import secrets
import time
from dataclasses import dataclass, replace
from typing import NamedTuple

from pocketleaf.database import Table
from pocketleaf.state.credentials import digest


@dataclass(frozen=True)
class Computer:
    """This is a row of the table `computers`, whose migration describes the fields."""

    id: str
    name: str
    token: int | None
    machine: str
    system: str
    home: str
    writable: bool
    linked: float | None
    heard: float | None


class SentFile(NamedTuple):
    size: int
    sha256: str


class Computers(Table):
    def all(self) -> dict[str, Computer]:
        rows = self._database.query("SELECT * FROM computers ORDER BY rowid")
        return {row["id"]: replace(Computer(**row), writable=bool(row["writable"])) for row in rows}

    def give_token(self, name: str, secret: str) -> None:
        """Make this the one token of the computer of this name, which may be new. It ends any earlier one."""
        with self._database.transaction() as connection:
            connection.execute(
                "DELETE FROM tokens WHERE id = (SELECT token FROM computers WHERE name = ?)", (name,)
            )
            connection.execute(
                """INSERT INTO computers (id, name, token)
                   VALUES (?, ?, (SELECT id FROM tokens WHERE digest = ?))
                   ON CONFLICT (name) DO UPDATE SET token = excluded.token, machine = ''""",
                (secrets.token_hex(6), name, digest(secret)),
            )

    def describe(self, computer: Computer) -> None:
        self._database.execute(
            """UPDATE computers SET machine = :machine, system = :system, home = :home, writable = :writable,
               linked = :linked WHERE id = :id""",
            vars(computer),
        )

    def note_heard(self, computer: str) -> None:
        self._database.note("UPDATE computers SET heard = ? WHERE id = ?", (time.time(), computer))

    def remove(self, computer: Computer) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM tokens WHERE id = ?", (computer.token,))
            connection.execute("DELETE FROM computers WHERE id = ?", (computer.id,))

    def files(self, computer: str) -> dict[str, SentFile]:
        sql = "SELECT path, size, sha256 FROM computer_files WHERE computer = ?"
        return {path: SentFile(*rest) for path, *rest in self._database.query(sql, (computer,))}

    def file(self, computer: str, path: str) -> SentFile | None:
        sql = "SELECT size, sha256 FROM computer_files WHERE computer = ? AND path = ?"
        return next((SentFile(*row) for row in self._database.query(sql, (computer, path))), None)

    def ask_again(self, computer: str, path: str) -> None:
        """Have the computer send all of a file anew, as no version matches an empty digest."""
        sql = "UPDATE computer_files SET sha256 = '' WHERE computer = ? AND path = ?"
        self._database.execute(sql, (computer, path))

    def asks_again(self, computer: str) -> bool:
        sql = "SELECT 1 FROM computer_files WHERE computer = ? AND sha256 = '' LIMIT 1"
        return bool(self._database.query(sql, (computer,)))

    def set_file(self, computer: str, path: str, sent: SentFile | None) -> None:
        if sent:
            self._database.execute("REPLACE INTO computer_files VALUES (?, ?, ?, ?)", (computer, path, *sent))
        else:
            sql = "DELETE FROM computer_files WHERE computer = ? AND path = ?"
            self._database.execute(sql, (computer, path))
