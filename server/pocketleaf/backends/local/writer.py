"""The LocalWriter writes a temporary file, syncs it, renames it, and syncs its folder."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pocketleaf.backends.local import late_writes
from pocketleaf.errors import BadInput, Offline
from pocketleaf.model import Node
from pocketleaf.storage import failures, names, writer
from pocketleaf.storage.writer import MAX_TIME_AHEAD, Commit, Content, NoRename, Writer

# Disks keep times in steps of up to two seconds.
_TIME_STEPS = (0.001, 1.0, 2.0)


class LocalWriter(Writer):
    def __init__(self, root: Path) -> None:
        self._root = root

    def stage(self, path: str, staged: str, content: Content, old: Node | None) -> Commit:
        target, temporary = self._on_disk(path), self._on_disk(staged)
        with plain_errors(path):
            # A rename asks only the folder, and would step around the file's own protection.
            if old and not (os.stat(target).st_mode & 0o222 and os.access(target, os.W_OK)):
                raise writer.not_allowed(path, "it is read-only")
            if (content.size or 0) > shutil.disk_usage(os.path.dirname(target)).free > 0:
                raise writer.no_space(path)
            mode = 0o600 if old else content.mode or 0o666
            with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.writelines(content.chunks)
                file.flush()
                if old:
                    _copy_attributes(target, temporary)
                if content.modified:
                    os.utime(temporary, (content.modified, content.modified))
                os.fsync(file.fileno())

        def commit() -> None:
            with plain_errors(path):
                if old:
                    self.require_unused(path)
                    _replace(path, temporary, target, old)
                else:
                    _rename_file(temporary, target)
                _sync_folder(target)

        return commit

    def make_folder(self, path: str) -> None:
        with plain_errors(path):
            os.mkdir(self._on_disk(path))
            _sync_folder(self._on_disk(path))

    def rename(self, path: str, to: str, node: Node) -> None:
        origin, target = self._on_disk(path), self._on_disk(to)
        with plain_errors(path):
            (_rename_unless_taken if node.is_folder else _rename_file)(origin, target)
            _sync_folder(target)
            _sync_folder(origin)

    def remove_file(self, path: str) -> None:
        with plain_errors(path):
            os.unlink(self._on_disk(path))

    def remove_folder(self, path: str) -> None:
        with plain_errors(path):
            os.rmdir(self._on_disk(path))

    def require_unused(self, path: str) -> None:
        with plain_errors(path):
            if late_writes.is_kept_open(self._on_disk(path)):
                raise writer.not_allowed(
                    path, "another program has it open, and what that writes would be lost"
                )

    def mode(self, path: str) -> int:
        with plain_errors(path):
            return os.stat(self._on_disk(path)).st_mode & 0o777

    def _on_disk(self, path: str) -> str:
        return os.path.join(self._root, names.to_disk(path))


def _copy_attributes(original: str, successor: str) -> None:
    """Give the new file the old one's owner and permissions, and a later time so that its version differs."""
    before = os.stat(original)
    for owner in (-1, before.st_uid):
        with suppress(OSError):  # Only root may give a file away.
            os.chown(successor, owner, before.st_gid)
    with suppress(PermissionError):  # FAT and some network mounts have no permissions to keep.
        shutil.copystat(original, successor)
        os.utime(successor)
        for step in _TIME_STEPS:
            if 0 <= before.st_mtime - os.stat(successor).st_mtime < MAX_TIME_AHEAD:
                os.utime(successor, (before.st_mtime + step, before.st_mtime + step))


def _replace(path: str, temporary: str, target: str, old: Node) -> None:
    with late_writes.rescue_late_writes(target) as now:
        if (now.st_size, now.st_mtime) != (old.size, old.modified) or not os.path.samestat(
            now, os.lstat(target)
        ):
            raise writer.changed(path)
        os.replace(temporary, target)


def _rename_file(origin: str, target: str) -> None:
    """Rename through a hard link, which unlike a rename fails if the name is taken."""
    try:
        os.link(origin, target, follow_symlinks=False)
    except FileExistsError:
        raise
    except OSError:  # Not every disk has hard links.
        _rename_unless_taken(origin, target)
        return
    try:
        os.unlink(origin)
    except PermissionError:
        os.unlink(target)
        raise


def _rename_unless_taken(origin: str, target: str) -> None:
    if os.path.lexists(target):
        raise FileExistsError(errno.EEXIST, "")
    os.rename(origin, target)


def _sync_folder(member: str) -> None:
    """Sync a file's folder, where the disk can, so that its new name survives a power cut."""
    with suppress(OSError):
        folder = os.open(os.path.dirname(member), os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def plain_errors(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        match error.errno:
            case errno.ENOSPC | errno.EDQUOT | errno.EFBIG:
                raise writer.no_space(path) from error
            case errno.EEXIST | errno.ENOTEMPTY:
                raise writer.already_exists(path) from error
            case errno.ENOENT | errno.ENOTDIR:
                raise failures.missing(path) from error
            case errno.EXDEV:
                raise NoRename from error
            case errno.ENAMETOOLONG | errno.EINVAL | errno.EILSEQ:
                raise BadInput(f"This disk can't hold the name {path}: {error.strerror}.") from error
            case errno.EACCES | errno.EPERM | errno.EROFS | errno.EBUSY:
                raise writer.not_allowed(path, str(error.strerror).lower()) from error
        raise Offline(f"{path} can't be written: {error.strerror}.") from error
