"""A backup is a copy of `state.db`, with the pinned host keys and the other files in two more tables."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import NamedTemporaryFile

from pocketleaf.database import BUSY_SECONDS
from pocketleaf.errors import NotFound, Refused, Unreadable
from pocketleaf.state import backup_files, revocations
from pocketleaf.state.erasures import Erasures
from pocketleaf.state.migrate import migrations

_TABLE = "backup_host_keys"
_AS_BACKED_UP = (
    "Passwords, people, rights, devices, tokens and share links are as in the backup: "
    "revoke again what you have revoked since."
)


def write(data_dir: Path, target: Path) -> None:
    """Copy one moment's state, even while a server writes. `target` is replaced whole or not at all."""
    state = data_dir / "state.db"
    if not os.path.exists(state):
        raise NotFound(f"There is nothing to back up in {data_dir}. Name the server's --data-dir.")
    with _failing(f"{state} can't be copied to {target}"):
        if target.exists() and not (target.is_file() and (not target.stat().st_size or _is_backup(target))):
            raise Refused(f"{target} exists and is not a backup, so it is left alone. Give another name.")
        with _replacing(target) as draft, closing(sqlite3.connect(draft)) as copy:
            with closing(sqlite3.connect(state, timeout=BUSY_SECONDS)) as live:
                live.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            with copy:
                copy.execute(f"CREATE TABLE IF NOT EXISTS {_TABLE} (name TEXT PRIMARY KEY, content BLOB)")
                for key in data_dir.glob("host_keys/*_*"):
                    copy.execute(f"REPLACE INTO {_TABLE} VALUES (?, ?)", (key.name, key.read_bytes()))
                backup_files.add(copy, data_dir)
            _check(copy, state)


def restore(backup: Path, data_dir: Path) -> list[str]:
    """Restore a backup while no server runs, and return sentences that say what was done."""
    state = data_dir / "state.db"
    with _failing(f"{backup} can't be restored"):
        backup.open("rb").close()
        if not _is_backup(backup):
            raise Unreadable(f"{backup} is not a whole backup made by `pocketleaf backup`.")
        with _replacing(state) as draft, closing(sqlite3.connect(draft)) as copy:
            with closing(_read_only(backup)) as kept:
                kept.backup(copy)
            _check(copy, backup)
            if copy.execute("PRAGMA user_version").fetchone()[0] > max(migrations()):
                raise Unreadable(f"{backup} was made by a newer Pocketleaf. Upgrade to restore it.")
            report = _keep_revocations(copy, state)
            (data_dir / "host_keys").mkdir(exist_ok=True)
            for name, content in copy.execute(f"SELECT name, content FROM {_TABLE}").fetchall():
                # A key that is pinned now may have replaced one that was stolen.
                if not (key := data_dir / "host_keys" / Path(name).name).exists():
                    key.write_bytes(content)
            stamp = f"before-{datetime.now():%Y%m%d-%H%M%S-%f}"
            with backup_files.unpacked(copy, data_dir, stamp) as more:
                copy.executescript(f"DROP TABLE {_TABLE}; VACUUM; PRAGMA journal_mode = WAL")
            if (erasures := Erasures(data_dir)).all():
                erasures.begin()
                more.append("What was erased is erased again at the next start.")
            aside = _set_aside(state, stamp)
            return [*report, *([f"What was there is kept as {aside.name}."] if aside else []), *more]


def _keep_revocations(copy: sqlite3.Connection, state: Path) -> list[str]:
    if not state.exists():
        return [f"No server has used this directory yet, so start yours with it. {_AS_BACKED_UP}"]
    copy.row_factory = sqlite3.Row
    copy.execute("PRAGMA foreign_keys = ON")
    try:
        copy.execute("ATTACH ? AS former", (str(state),))
        with copy:
            if not revocations.is_same_installation(copy):
                return [f"The state that was there is of another installation. {_AS_BACKED_UP}"]
            return list(revocations.keep_revocations(copy)) or ["Nothing was revoked after the backup."]
    except sqlite3.DatabaseError as error:
        if (
            error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
            and state.stat().st_size
        ):
            raise
        return [f"The state that was there can't be read ({error}). {_AS_BACKED_UP}"]
    finally:
        if any(row["name"] == "former" for row in copy.execute("PRAGMA database_list").fetchall()):
            copy.execute("DETACH former")


def _set_aside(state: Path, stamp: str) -> Path | None:
    """Rename the database with its log, which would otherwise be played into the restored file."""
    aside = state.with_name(f"{stamp}.db")
    for ending in ("", "-wal", "-shm"):
        if (part := state.with_name(state.name + ending)).exists():
            part.rename(aside.with_name(aside.name + ending))
    return aside if aside.exists() else None


def _is_backup(path: Path) -> bool:
    try:
        with closing(_read_only(path)) as connection:
            return bool(
                connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (_TABLE,)).fetchall()
            )
    except sqlite3.DatabaseError:
        return False


def _read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)


def _check(connection: sqlite3.Connection, name: Path) -> None:
    if connection.execute("PRAGMA integrity_check").fetchone()[0] != "ok":
        raise Unreadable(f"{name} is damaged, so nothing was replaced.")


@contextmanager
def _replacing(target: Path) -> Iterator[Path]:
    with NamedTemporaryFile(
        dir=target.parent, prefix=f".{target.name}.", suffix=".tmp", delete=False
    ) as file:
        draft = Path(file.name)
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _failing(what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise Unreadable(f"{what}: {getattr(error, 'strerror', None) or error}.") from None
