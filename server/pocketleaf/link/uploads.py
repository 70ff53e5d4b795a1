"""An `Uploader` brings one file on the server up to date, sending as little as it can."""

from __future__ import annotations

import hashlib
import os
import time
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from pocketleaf.link.connection import Connection
from pocketleaf.link.projects import is_transcript

# nginx takes 1 MiB by default, and Traefik gives a request a minute.
PIECE_BYTES = 500_000
_TAIL_BYTES = 16384
_MAX_FOLLOWED = 32
_ATTEMPTS = 3
_SETTLE_SECONDS = 0.1


class ChangedMeanwhile(OSError):
    """A file changed as it was read, so the server got none of it."""


class _Followed(NamedTuple):
    """This is what lets a growing transcript be continued without reading all of it again."""

    inode: int
    tail: bytes
    hash: Any


class Uploader:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # The size and SHA-256 of each file that the server has.
        self.held: dict[str, tuple[int, str]] = {}
        # When each transcript was last continued by its end alone, so that its start has yet to be compared.
        self.unverified: dict[str, float] = {}
        self._followed: dict[str, _Followed] = {}

    def send(self, path: str, file: str) -> None:
        if not file.endswith(".db"):
            # A program may have emptied the file just now, and be about to fill it again.
            if not is_transcript(path) and 0 <= time.time() - os.stat(file).st_mtime < _SETTLE_SECONDS:
                time.sleep(_SETTLE_SECONDS)
            self._send(path, file)
            return
        import tempfile

        with tempfile.TemporaryDirectory(prefix="pocketleaf-") as folder:
            _snapshot(file, copy := os.path.join(folder, "snapshot"))
            self._send(path, copy)

    def _send(self, path: str, file: str) -> None:
        # A link may have taken the file's place since it was listed.
        flags = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
        with open(os.open(file, flags), "rb") as stream:
            for attempt in range(_ATTEMPTS):
                status = os.fstat(stream.fileno())
                keep, whole = (
                    self._shared_start(path, stream, status) if not attempt else (0, hashlib.sha256())
                )
                if keep and keep == status.st_size:
                    return
                if self._upload(path, stream, keep, whole, status):
                    return
        raise ChangedMeanwhile("it kept changing as it was read")

    def _shared_start(self, path: str, stream: BinaryIO, status: os.stat_result) -> tuple[int, Any]:
        """Return how many of the file's first bytes the server has already, and their hash."""
        (size, digest), followed = self.held.get(path, (0, "")), self._followed.pop(path, None)
        self.unverified.pop(path, None)
        if not (0 < size <= status.st_size and (is_transcript(path) or size == status.st_size)):
            return 0, hashlib.sha256()
        grew = followed and followed.inode == status.st_ino and size < status.st_size
        if followed and grew and followed.hash.hexdigest() == digest and followed.tail == _tail(stream, size):
            self.unverified[path] = time.monotonic()
            return size, followed.hash
        start = hashlib.sha256()
        stream.seek(0)
        for offset in range(0, size, PIECE_BYTES):
            start.update(stream.read(min(PIECE_BYTES, size - offset)))
        if start.hexdigest() != digest:
            return 0, hashlib.sha256()
        self._follow(path, _Followed(status.st_ino, _tail(stream, size), start))
        return size, start

    def _upload(self, path: str, stream: BinaryIO, keep: int, whole: Any, status: os.stat_result) -> bool:
        """Send what follows the first `keep` bytes. Return False if all of it has to be sent anew."""
        size, added = status.st_size, hashlib.sha256()
        query: dict[str, Any] = {"keep": keep, "size": size, "after": whole.hexdigest() if keep else ""}
        # The server may hold a part from a transfer that was cut. It checks that against `added`.
        is_long = size - keep > PIECE_BYTES
        staged = self._connection.ask("PUT", f"/files/{path}", **query).get("offset") if is_long else keep
        if not isinstance(staged, int):
            return False
        stream.seek(offset := keep)
        while True:
            piece = stream.read(wanted := min(PIECE_BYTES, size - offset))
            start, offset = offset, offset + wanted
            whole.update(piece)
            added.update(piece)
            # Only lines may be added while a file is sent. Gemini CLI writes all of a `.json` anew.
            is_torn = (
                not path.endswith(".jsonl") and os.fstat(stream.fileno()).st_mtime_ns != status.st_mtime_ns
            )
            if len(piece) < wanted or is_torn:
                return False
            if offset == size:
                # The two clocks may differ, so the server is told no time.
                age, rest = (
                    time.time() - at for at in (status.st_mtime, max(status.st_mtime, status.st_ctime))
                )
                query.update(added=added.hexdigest(), sha256=whole.hexdigest(), age=age, rest=rest)
            if offset > staged or offset == size:
                reply = self._connection.ask("PUT", f"/files/{path}", piece, offset=start, **query)
                if reply.get("offset") != offset:
                    return False
            if offset == size:
                self.held[path] = size, whole.hexdigest()
                self._follow(path, _Followed(status.st_ino, _tail(stream, size), whole))
                return True

    def _follow(self, path: str, followed: _Followed) -> None:
        if is_transcript(path):
            self._followed[path] = followed
        if len(self._followed) > _MAX_FOLLOWED:
            del self._followed[next(iter(self._followed))]


def _tail(stream: BinaryIO, end: int) -> bytes:
    stream.seek(start := max(end - _TAIL_BYTES, 0))
    return stream.read(end - start)


def _snapshot(file: str, copy: str) -> None:
    """Copy a database as it was after one transaction, while its program may go on writing."""
    import sqlite3

    try:
        original = sqlite3.connect(f"{Path(file).as_uri()}?mode=ro", timeout=5, uri=True)
        with closing(original), closing(sqlite3.connect(copy)) as snapshot:
            # The backup alone would wait for ever on a locked database.
            original.execute("BEGIN")
            original.execute("SELECT count(*) FROM sqlite_master").fetchall()
            original.backup(snapshot)
            snapshot.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.Error as error:
        raise OSError(f"no snapshot could be taken: {error}") from None
