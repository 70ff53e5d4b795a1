"""This module saves what another program writes to a local file at the instant when it is replaced.

No lock keeps other programs out. One that opened the file just before the rename writes to the old file,
which by then has no name.
"""

import fcntl
import os
import secrets
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from pocketleaf.content.file import MAX_TEXT_BYTES

_MAX_WAIT_SECONDS = 0.25


@contextmanager
def rescue_late_writes(target: str) -> Iterator[os.stat_result]:
    """Yield the status of the file that the block replaces, and afterwards save any late write to it."""
    with open(target, "rb") as old:
        held = old.read(MAX_TEXT_BYTES)
        before = os.fstat(old.fileno())
        yield before
        deadline = time.monotonic() + _MAX_WAIT_SECONDS
        while _is_open_for_writing(old) and time.monotonic() < deadline:
            time.sleep(0.002)
        after = os.fstat(old.fileno())
        if (after.st_size, after.st_mtime_ns) != (before.st_size, before.st_mtime_ns):
            old.seek(0)
            if len(held) == before.st_size and old.read(len(held)) == held:
                _append(old, target)
            else:
                _keep_beside(old, target, before.st_mode)


def _append(rest: BinaryIO, target: str) -> None:
    """Append the late bytes to the new file, as if the other program had come a moment later."""
    with open(target, "ab") as file:
        file.write(rest.read())
        file.flush()
        os.fsync(file.fileno())


def _keep_beside(old: BinaryIO, target: str, mode: int) -> None:
    stem, suffix = os.path.splitext(target)
    name = f"{stem} (conflict {secrets.token_hex(3)}){suffix}"
    old.seek(0)
    with open(name, "xb", opener=lambda path, flags: os.open(path, flags, mode & 0o777)) as file:
        shutil.copyfileobj(old, file)
        file.flush()
        os.fsync(file.fileno())


def _is_open_for_writing(file: BinaryIO) -> bool:
    """Tell whether any process has the file open for writing, in which case Linux refuses a read lease."""
    if sys.platform != "linux":
        return False
    try:
        # A broken lease sends a signal, and the usual one would end this process.
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
