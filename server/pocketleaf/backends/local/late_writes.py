"""This module saves what another program writes to a local file at the instant when it is replaced.

No lock keeps other programs out. One that opened the file just before the rename writes to the old file,
which by then has no name.
"""

import fcntl
import os
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pocketleaf.content.file import MAX_TEXT_BYTES
from pocketleaf.storage import writer

_MAX_WAIT_SECONDS = 0.25


@contextmanager
def rescue_late_writes(target: str) -> Iterator[os.stat_result]:
    """Yield the status of the file that the block replaces, and afterwards save any late write to it."""
    with open(target, "rb") as old:
        held = old.read(MAX_TEXT_BYTES)
        before = os.fstat(old.fileno())
        yield before
        _wait_until_closed(old)
        after = os.fstat(old.fileno())
        if (after.st_size, after.st_mtime_ns) != (before.st_size, before.st_mtime_ns):
            old.seek(0)
            if len(held) == before.st_size and old.read(len(held)) == held:
                _append(old, target)
            else:
                _keep_beside(old, target, before.st_mode)


def is_kept_open(target: str) -> bool:
    """Tell whether a program keeps a file open for writing, as it would its log."""
    with open(target, "rb") as file:
        if _wait_until_closed(file):
            return False
    # A network disk may say so of every file, even of one that nobody else knows.
    probe = Path(target).with_name(writer.temporary_name())
    probe.touch(exist_ok=False)
    try:
        with probe.open("rb") as file:
            return not _is_open_for_writing(file)
    finally:
        probe.unlink()


def _wait_until_closed(file: BinaryIO) -> bool:
    """Wait a moment for other programs to close the file, and tell whether they did."""
    deadline = time.monotonic() + _MAX_WAIT_SECONDS
    while _is_open_for_writing(file):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.002)
    return True


def _append(rest: BinaryIO, target: str) -> None:
    """Append the late bytes to the new file, as if the other program had come a moment later."""
    with open(target, "ab") as file:
        file.write(rest.read())
        file.flush()
        os.fsync(file.fileno())


def _keep_beside(old: BinaryIO, target: str, mode: int) -> None:
    name = writer.conflict_path(target)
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
