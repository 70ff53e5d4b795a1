"""Keeps drawn pictures on disk, within a size limit. The least recently seen go first."""

import os
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from pocketleaf.errors import Unreadable

MAX_BYTES = 512 << 20
# A file that explodes is not tried again on every visit, but the cause may have been a busy machine.
RETRY_SECONDS = 600

_FAILED = b"\0failed "
_DISK_BLOCK = 4096


class PictureCache:
    """A PictureCache never fails: on a full or read-only disk, pictures are just drawn again."""

    def __init__(self, folder: Path, limit: int = MAX_BYTES) -> None:
        self._folder, self._limit = folder, limit
        self._used: int | None = None
        self._lock = threading.Lock()

    def get(self, key: str) -> bytes | None:
        """Return a cached picture, or raise `Unreadable` again if it could not be drawn a moment ago."""
        path = self._path(key)
        with suppress(OSError):
            data = path.read_bytes()
            if not data.startswith(_FAILED):
                os.utime(path)
                return data or None  # A power cut can leave an empty file.
            if time.time() - path.stat().st_mtime < RETRY_SECONDS:
                raise Unreadable(data.removeprefix(_FAILED).decode(errors="replace"))
        return None

    def make(self, key: str, draw: Callable[[], bytes]) -> bytes:
        if kept := self.get(key):
            return kept
        try:
            data = draw()
        except Unreadable as error:
            self._put(key, _FAILED + str(error).encode())
            raise
        self._put(key, data)
        return data

    def _put(self, key: str, data: bytes) -> None:
        path = self._path(key)
        with self._lock, suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                file.write(data)
            os.replace(file.name, path)
            if self._used is None or self._used + _on_disk(len(data)) > self._limit:
                self._used = self._trim()
            else:
                self._used += _on_disk(len(data))

    def _trim(self) -> int:
        """Free a tenth more than the limit needs, so that walks are rare, and return the bytes in use."""
        files = [(path.stat(), path) for path in self._folder.glob("*/*")]
        used = sum(_on_disk(status.st_size) for status, _ in files)
        if used > self._limit:
            for status, path in sorted(files, key=lambda file: file[0].st_mtime_ns):
                if used <= self._limit * 0.9:
                    break
                path.unlink()
                used -= _on_disk(status.st_size)
        return used

    def _path(self, key: str) -> Path:
        name = blake2b(key.encode(), digest_size=16).hexdigest()
        return self._folder / name[:2] / name[2:]


def _on_disk(size: int) -> int:
    return -(-size // _DISK_BLOCK) * _DISK_BLOCK
