"""The data directory is the only place where Pocketleaf keeps anything of its own."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from pocketleaf.errors import Refused
from pocketleaf.storage.mounts import mount_of

_OURS = (
    "state.",
    "server.lock",
    "worker.lock",
    "cache",
    "host_keys",
    "tmp",
    "computers",
    "archive",
    "erased",
    "ocr",
)


def prepare(data_dir: Path) -> None:
    if problem := network_problem(data_dir):
        raise Refused(problem)
    # Kingfisher takes seconds to compile its rules, and would keep them in the home folder.
    os.environ.setdefault("KF_RULE_CACHE_DIR", str(data_dir / "cache" / "secret_rules"))
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        if data_dir.stat().st_uid == os.geteuid():
            data_dir.chmod(0o700)
        tempfile.TemporaryFile(dir=data_dir).close()
        inside = sorted(data_dir.iterdir())
    except OSError as error:
        nearest = next(folder for folder in (data_dir, *data_dir.parents) if os.path.lexists(folder))
        raise _unwritable(data_dir, nearest, str(error.strerror)) from None
    # As after one start with sudo. A disk's own lost+found is never ours.
    for path in inside:
        if path.name.startswith(_OURS) and not os.access(path, os.R_OK | os.W_OK) and path.exists():
            raise _unwritable(data_dir, data_dir, f"no access to {path.name}")


def network_problem(data_dir: Path) -> str | None:
    """Say why a data directory on a network share is refused. SQLite's locks don't hold there."""
    mount = mount_of(os.path.realpath(data_dir))
    if not mount or not mount.is_network:
        return None
    return (
        f"The data directory {data_dir} is on a network share ({mount.type} at {mount.point}), where its "
        "databases can be damaged. Move it to a local disk, and name that with --data-dir. Your files and "
        "the backups can stay on the share."
    )


@contextmanager
def exclusive(data_dir: Path) -> Iterator[None]:
    """Hold the data directory, whose caches only one process may keep."""
    prepare(data_dir)
    try:
        lock = FileLock(data_dir / "server.lock").acquire(blocking=False)
    except Timeout:
        raise Refused(
            f"Another Pocketleaf is running on {data_dir}. Stop it, or give this one its own --data-dir."
        ) from None
    with lock:
        yield


def is_held(data_dir: Path) -> bool:
    prepare(data_dir)
    try:
        with FileLock(data_dir / "server.lock").acquire(blocking=False):
            return False
    except Timeout:
        return True


def use_for_temp_files(data_dir: Path) -> None:
    """Put temporary files into the held data directory, for this process and its children.

    A container may have neither a /tmp nor a home, and copies of private files don't belong in a shared one.
    """
    scratch = data_dir / "tmp"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(exist_ok=True)
    tempfile.tempdir = os.environ["TMPDIR"] = str(scratch)
    if os.path.expanduser("~") == "~":
        os.environ["HOME"] = str(scratch)


def _unwritable(data_dir: Path, nearest: Path, cause: str) -> Refused:
    uid = os.geteuid()
    # Nobody should be told to hand over all of /var/lib.
    make = "" if nearest == data_dir else f"mkdir -p {data_dir} && "
    return Refused(
        f"The data directory {data_dir} can't be written by UID {uid} ({cause}). "
        f"As root, run `{make}chown -R {uid} {data_dir}`, or choose another with --data-dir."
    )
