"""Vectors are stored in SQLite under a digest of their passage's text, so none is embedded twice."""

import shutil
import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path

import numpy as np

from pocketleaf.database import Database, marks
from pocketleaf.model import Entry
from pocketleaf.search.arrays import Array
from pocketleaf.search.semantic.model import EmbeddingModel, normalize
from pocketleaf.search.semantic.passages import split_passages

# Raise it when the tables or the cutting change, and everything is embedded again.
VERSION = 2
PLACE = np.dtype([("passage", "i8"), ("start", "u4"), ("end", "u4")])

_SCHEMA = """
    CREATE TABLE model (fingerprint TEXT NOT NULL, folder TEXT NOT NULL);
    -- A byte for each dimension of the mean vector; of each token, only the signs.
    CREATE TABLE passages (digest INTEGER PRIMARY KEY, mean BLOB NOT NULL, tokens BLOB NOT NULL);
    -- `number` lets a reader fetch only what is new. Each passage has a PLACE and a sketch.
    CREATE TABLE entries (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        places BLOB NOT NULL,
        sketches BLOB NOT NULL
    );"""


class VectorsDamaged(Exception):
    pass


def sketch(vectors: Array) -> Array:
    """Pack the signs into 64-bit words. The more bits two vectors share, the closer they are."""
    bits = np.packbits(vectors > 0, axis=-1)
    padded = np.zeros((*bits.shape[:-1], bits.shape[-1] + -bits.shape[-1] % 8), np.uint8)
    padded[..., : bits.shape[-1]] = bits
    return padded.view(np.uint64)


class VectorStore(Database):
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
            raise VectorsDamaged(error) from error

    def inode(self) -> int | None:
        try:
            return self.path.stat().st_ino
        except OSError:
            return None

    def model(self) -> tuple[str, str] | None:
        """Return the fingerprint and the folder of the model that made the vectors."""
        rows = self.query("SELECT fingerprint, folder FROM model")
        return (rows[0][0], rows[0][1]) if rows else None

    def rows_after(self, row_number: int) -> list[sqlite3.Row]:
        return self.query("SELECT * FROM entries WHERE number > ? ORDER BY number", (row_number,))

    def means(self, digests: Array, width: int) -> Array:
        """Return the passages' mean vectors. One that was dropped meanwhile is all zeros."""
        wanted = digests.tolist()
        found = self._blobs("mean", wanted)
        data = b"".join(found.get(digest, bytes(width)) for digest in wanted)
        return normalize(np.frombuffer(data, np.int8).reshape(-1, width).astype(np.float32))

    def tokens(self, digests: Array, width: int) -> tuple[Array, list[int]]:
        """Return the signs of the passages' tokens as rows of 0 and 1, and how many rows each has."""
        wanted, size = digests.tolist(), (width + 7) // 8
        found = self._blobs("tokens", wanted)
        blobs = [found.get(digest, bytes(size)) for digest in wanted]
        rows = np.frombuffer(b"".join(blobs), np.uint8).reshape(-1, size)
        return np.unpackbits(rows, axis=1, count=width), [len(blob) // size for blob in blobs]

    def width(self) -> int:
        return int(self.value("SELECT length(mean) FROM passages LIMIT 1") or 0)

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

    def _blobs(self, column: str, digests: Sequence[int]) -> dict[int, bytes]:
        rows = self.query(
            f"SELECT digest, {column} FROM passages WHERE digest IN ({marks(digests)})", digests
        )
        return {row[0]: row[1] for row in rows}


class VectorWriter(VectorStore):
    def __init__(self, folder: Path, model: EmbeddingModel) -> None:
        super().__init__(folder)
        self._model = model

    def open(self, on_reset: Callable[[], None]) -> None:
        """Keep what the same model embedded before. Otherwise start empty, and call `on_reset`."""
        fingerprint = f"{VERSION}-{self._model.fingerprint()}"
        self.close()
        try:
            usable = self.value("SELECT fingerprint FROM model") == fingerprint
            usable = usable and self.value("PRAGMA quick_check(1)") == "ok"
        except VectorsDamaged:
            usable = False
        if not usable:
            self.close()
            shutil.rmtree(self.path.parent, ignore_errors=True)
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.create()
            with self.connection() as connection:
                connection.executescript(_SCHEMA)
            on_reset()
        self.execute(
            "REPLACE INTO model (rowid, fingerprint, folder) VALUES (1, ?, ?)",
            (fingerprint, str(self._model.folder)),
        )

    def put(self, entry: Entry) -> None:
        passages = split_passages(entry)
        digests = [_digest(passage.text) for passage in passages]
        means = self._blobs("mean", digests)
        new = []
        for digest, passage in zip(digests, passages, strict=True):
            if digest not in means:
                mean, tokens = self._model.embed(passage.text)
                means[digest] = np.round(mean * 127 / np.abs(mean).max()).astype(np.int8).tobytes()
                new.append((digest, means[digest], np.packbits(tokens > 0, axis=1).tobytes()))
        places = np.array([(digest, *one[:2]) for digest, one in zip(digests, passages, strict=True)], PLACE)
        sketches = b"".join(sketch(np.frombuffer(means[digest], np.int8)).tobytes() for digest in digests)
        with self.transaction() as connection:
            connection.executemany("INSERT INTO passages VALUES (?, ?, ?)", new)
            # Without passages, it only has to take the place of an earlier row.
            if passages or connection.execute("SELECT 1 FROM entries WHERE id = ?", (entry.id,)).fetchone():
                connection.execute(
                    "REPLACE INTO entries (id, places, sketches) VALUES (?, ?, ?)",
                    (entry.id, places.tobytes(), sketches),
                )


def _digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)
