"""The vectors on disk. A passage is kept under a digest of its text, so none is embedded twice."""

import shutil
import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path

import numpy as np

from pocketleaf.database import Database, marks
from pocketleaf.search.arrays import Array
from pocketleaf.search.meaning.cutting import Passage
from pocketleaf.search.meaning.model import Embedding, Model, unit

# Raise it when the tables or the cutting change, and everything is embedded again.
VERSION = 1
PLACE = np.dtype([("passage", "i8"), ("start", "u4"), ("end", "u4")])

_SCHEMA = """
    CREATE TABLE model (fingerprint TEXT NOT NULL, folder TEXT NOT NULL);
    -- A byte for each dimension of the whole; of each token, only the signs.
    CREATE TABLE passages (digest INTEGER PRIMARY KEY, whole BLOB NOT NULL, tokens BLOB NOT NULL);
    -- `turn` lets a reader fetch only what is new. Each passage has a PLACE and a sketch.
    CREATE TABLE entries (
        turn INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        places BLOB NOT NULL,
        sketches BLOB NOT NULL
    );"""


class StoreDamaged(Exception):
    pass


def sketch(vectors: Array) -> Array:
    """The signs as bits, in whole words. The more of them two vectors share, the closer they are."""
    bits = np.packbits(vectors > 0, axis=-1)
    padded = np.zeros((*bits.shape[:-1], bits.shape[-1] + -bits.shape[-1] % 8), np.uint8)
    padded[..., : bits.shape[-1]] = bits
    return padded.view(np.uint64)


class Store(Database):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "vectors.db", durable=False)

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with super().connection() as connection:
                yield connection
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_BUSY):
                raise
            raise StoreDamaged(error) from error

    def inode(self) -> int | None:
        try:
            return self.path.stat().st_ino
        except OSError:
            return None

    def open_for(self, model: Model, starting_over: Callable[[], None]) -> None:
        """Keeps what the same model has embedded before."""
        fingerprint = f"{VERSION}-{model.fingerprint()}"
        self.close()
        try:
            usable = self.value("SELECT fingerprint FROM model") == fingerprint
            usable = usable and self.value("PRAGMA quick_check(1)") == "ok"
        except StoreDamaged:
            usable = False
        if not usable:
            self.close()
            shutil.rmtree(self.path.parent, ignore_errors=True)
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.create()
            with self.connection() as connection:
                connection.executescript(_SCHEMA)
            starting_over()
        self.execute(
            "REPLACE INTO model (rowid, fingerprint, folder) VALUES (1, ?, ?)",
            (fingerprint, str(model.folder)),
        )

    def model(self) -> tuple[str, str] | None:
        """The fingerprint and the folder of the model that made the vectors."""
        rows = self.query("SELECT fingerprint, folder FROM model")
        return (rows[0][0], rows[0][1]) if rows else None

    def put(self, entry_id: str, passages: Sequence[Passage], embed: Callable[[str], Embedding]) -> None:
        digests = [_digest(passage.text) for passage in passages]
        wholes = dict(self._blobs("whole", digests))
        new = []
        for digest, passage in zip(digests, passages, strict=True):
            if digest not in wholes:
                whole, tokens = embed(passage.text)
                wholes[digest] = np.round(whole * 127 / np.abs(whole).max()).astype(np.int8).tobytes()
                new.append((digest, wholes[digest], np.packbits(tokens > 0, axis=1).tobytes()))
        places = np.array([(digest, *one[:2]) for digest, one in zip(digests, passages, strict=True)], PLACE)
        sketches = b"".join(sketch(np.frombuffer(wholes[digest], np.int8)).tobytes() for digest in digests)
        with self.transaction() as connection:
            connection.executemany("INSERT INTO passages VALUES (?, ?, ?)", new)
            # Without passages, it only has to take the place of an earlier row.
            if passages or connection.execute("SELECT 1 FROM entries WHERE id = ?", (entry_id,)).fetchone():
                connection.execute(
                    "REPLACE INTO entries (id, places, sketches) VALUES (?, ?, ?)",
                    (entry_id, places.tobytes(), sketches),
                )

    def since(self, turn: int) -> list[sqlite3.Row]:
        return self.query("SELECT * FROM entries WHERE turn > ? ORDER BY turn", (turn,))

    def wholes(self, digests: Array, width: int) -> Array:
        """A passage that was dropped meanwhile is close to nothing."""
        wanted = digests.tolist()
        found = dict(self._blobs("whole", wanted))
        data = b"".join(found.get(digest, bytes(width)) for digest in wanted)
        return unit(np.frombuffer(data, np.int8).reshape(-1, width).astype(np.float32))

    def tokens(self, digests: Array, width: int) -> tuple[Array, list[int]]:
        """The signs of all their tokens as rows of 0 and 1, and how many rows each passage has."""
        wanted, size = digests.tolist(), (width + 7) // 8
        found = dict(self._blobs("tokens", wanted))
        blobs = [found.get(digest, bytes(size)) for digest in wanted]
        rows = np.frombuffer(b"".join(blobs), np.uint8).reshape(-1, size)
        return np.unpackbits(rows, axis=1, count=width), [len(blob) // size for blob in blobs]

    def width(self) -> int:
        return int(self.value("SELECT length(whole) FROM passages LIMIT 1") or 0)

    def keep_only(self, entry_ids: Collection[str]) -> None:
        with self.transaction() as connection:
            used, gone = set(), []
            for entry_id, places in connection.execute("SELECT id, places FROM entries"):
                if entry_id in entry_ids:
                    used.update(np.frombuffer(places, PLACE)["passage"].tolist())
                else:
                    gone.append((entry_id,))
            connection.executemany("DELETE FROM entries WHERE id = ?", gone)
            unused = [
                (one,) for (one,) in connection.execute("SELECT digest FROM passages") if one not in used
            ]
            connection.executemany("DELETE FROM passages WHERE digest = ?", unused)

    def _blobs(self, column: str, digests: Sequence[int]) -> list[tuple[int, bytes]]:
        rows = self.query(
            f"SELECT digest, {column} FROM passages WHERE digest IN ({marks(digests)})", digests
        )
        return [(row[0], row[1]) for row in rows]


def _digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)
