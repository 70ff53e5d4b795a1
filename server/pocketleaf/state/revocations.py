"""A restore gives nobody back what was taken from them after the backup.

The backup is the database `main`, and the state that it replaces is attached as `former`. Neither is
migrated, so that a backup still serves to go back to an older version. Either may lack the later tables.
"""

import sqlite3
from collections.abc import Iterator

from pocketleaf.state.accounts import OWNER
from pocketleaf.state.rights import Right


def is_same_installation(connection: sqlite3.Connection) -> bool:
    def id_of(schema: str) -> str:
        has_id = _has_table(connection, schema, "installation")
        return (
            str(connection.execute(f"SELECT id FROM {schema}.installation").fetchone()[0]) if has_id else ""
        )

    return id_of("main") == id_of("former")


def keep_revocations(connection: sqlite3.Connection) -> Iterator[str]:
    """Take from the backup what the former state has revoked, and yield a sentence for each change."""
    for (name,) in connection.execute(f"DELETE FROM accounts WHERE {_deleted('accounts')} RETURNING name"):
        yield f"{name} stays removed."
    for (name,) in connection.execute(f"DELETE FROM tokens WHERE {_deleted('tokens')} RETURNING name"):
        yield f"The token {name} stays revoked."
    for (path,) in connection.execute(f"DELETE FROM shares WHERE {_deleted('shares')} RETURNING path"):
        yield f"The share link to {path or 'a whole source'} stays revoked."
    ended = "DELETE FROM credentials WHERE digest NOT IN (SELECT digest FROM former.credentials)"
    if count := connection.execute(ended).rowcount:
        yield f"Signed-out devices and spent one-time links stay so: {count}."
    if all(_has_table(connection, schema, "notification_targets") for schema in ("main", "former")):
        yield from _keep_notifications(connection)
    yield from _keep_sign_ins(connection)
    yield from _keep_narrowed_rights(connection)
    for (name,) in connection.execute(
        "SELECT name FROM former.accounts WHERE id NOT IN (SELECT id FROM main.accounts)"
    ):
        yield f"{name} is not in the backup, and has to be added again."
    # No id is used twice, so that a new person inherits nothing from an earlier one.
    connection.execute(
        """UPDATE sqlite_sequence SET seq = later.seq FROM former.sqlite_sequence AS later
           WHERE later.name = sqlite_sequence.name AND later.seq > sqlite_sequence.seq"""
    )


def _deleted(table: str) -> str:
    """Return the condition for a row that the former state once had. An older one lacks the last ids."""
    return f"""id NOT IN (SELECT id FROM former.{table})
               AND id <= (SELECT seq FROM former.sqlite_sequence WHERE name = '{table}')"""


def _keep_notifications(connection: sqlite3.Connection) -> Iterator[str]:
    """Keep removed targets removed, and have the others told nothing a second time."""
    removed = f"DELETE FROM notification_targets WHERE {_deleted('notification_targets')} RETURNING label"
    for (label,) in connection.execute(removed):
        yield f"Notifications to {label} stay off."
    connection.execute(
        """UPDATE notification_targets SET progress = later.progress
           FROM former.notification_targets AS later WHERE later.id = notification_targets.id"""
    )


def _keep_sign_ins(connection: sqlite3.Connection) -> Iterator[str]:
    """Keep the later password, and the name and the link by which single sign-on finds the account."""
    former = {row["id"]: dict(row) for row in connection.execute("SELECT * FROM former.accounts")}
    for old in map(dict, connection.execute("SELECT * FROM main.accounts").fetchall()):
        later = former.get(old["id"])
        if not later or later.get("password_changed", 0) < old.get("password_changed", 0):
            continue
        if later["password_hash"] not in ("", old["password_hash"]):
            yield f"The password of {later['name']} stays as it was last set."
        if (later["name"], later["subject"]) != (old["name"], old["subject"]):
            yield f"{later['name']} keeps their present name and single sign-on."
        later["password_hash"] = later["password_hash"] or old["password_hash"]
        connection.execute("UPDATE accounts SET subject = NULL WHERE subject = :subject", later)
        for column in old.keys() & later.keys() - {"id"}:
            connection.execute(f"UPDATE OR IGNORE accounts SET {column} = :{column} WHERE id = :id", later)


def _keep_narrowed_rights(connection: sqlite3.Connection) -> Iterator[str]:
    names, stored_as = _keep_sources(connection)
    old, later = (
        {
            (account, stored_as.get(source, source)): Right(level)
            for account, source, level in connection.execute(f"SELECT account, source, level FROM {table}")
        }
        for table in ("main.rights", "former.rights")
    )
    people = dict(
        connection.execute("SELECT id, old.name FROM accounts AS old JOIN former.accounts USING (id)")
    )
    order = list(Right).index
    for account, source in sorted(old.keys() | later.keys()):
        usual = Right.WRITE if account == OWNER.id else Right.NONE
        right = later.get((account, source), usual)
        if account in people and order(right) < order(old.get((account, source), usual)):
            connection.execute("REPLACE INTO rights VALUES (?, ?, ?)", (account, source, right))
            yield f"The right of {people[account]} on {names.get(source, source)} stays: {right}."


def _keep_sources(connection: sqlite3.Connection) -> tuple[dict[str, str], dict[str, str]]:
    """Make later sources known to the backup. Return, by id, their names and what its rows call them."""
    if not _has_table(connection, "former", "sources"):
        return {}, {}
    names = dict(connection.execute("SELECT id, name FROM former.sources"))
    if _has_table(connection, "main", "sources"):
        columns = ", ".join(row["name"] for row in connection.execute("PRAGMA main.table_info(sources)"))
        connection.execute(f"REPLACE INTO sources ({columns}) SELECT {columns} FROM former.sources")
        return names, {}
    # Before that table, rows held a source's name.
    unknown = "SELECT id, name FROM former.sources WHERE id NOT IN (SELECT source FROM main.baselines)"
    return names, dict(connection.execute(unknown))


def _has_table(connection: sqlite3.Connection, schema: str, name: str) -> bool:
    return bool(connection.execute(f"PRAGMA {schema}.table_info({name})").fetchall())
