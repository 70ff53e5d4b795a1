"""An SmbFileSystem is one connection to a server, with the calls that an `FsspecStore` makes.

fsspec's own shares one login between all sources on a server, locks other programs out of a file that it
reads, asks for each name of a listing on its own, and can't replace a file.
"""

import errno
import re
import stat
import weakref
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

import smbclient
from smbprotocol.exceptions import SMBOSError
from smbprotocol.header import NtStatus

from pocketleaf.storage.concurrency import run_in_background

# A backslash would lead to another folder, and a colon to a file's hidden stream.
FORBIDDEN = re.compile(r'[\\:*?"<>|\x00-\x1f]')
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ERRORS = {
    NtStatus.STATUS_ACCESS_DENIED: errno.EACCES,
    NtStatus.STATUS_CANNOT_DELETE: errno.EACCES,
    NtStatus.STATUS_DELETE_PENDING: errno.ENOENT,
    NtStatus.STATUS_SHARING_VIOLATION: errno.EBUSY,
    NtStatus.STATUS_DISK_FULL: errno.ENOSPC,
}


class SmbFileSystem:
    def __init__(self, host: str, **login: Any) -> None:
        self._host = host
        connections: dict[str, Any] = {}
        self._session = login | {"connection_cache": connections}
        # Saying goodbye to a frozen server would never end.
        weakref.finalize(self, run_in_background, lambda: _disconnect(connections)).atexit = False
        smbclient.register_session(host, **self._session)

    def invalidate_cache(self) -> None:
        """Do nothing, as nothing is cached."""

    def ls(self, path: str, detail: bool = True) -> list[dict[str, Any]]:
        entries = self._call(lambda *path, **session: list(smbclient.scandir(*path, **session)), path)
        return [
            _info(
                f"{path}/{entry.name}",
                "link" if entry.is_symlink() else "directory" if entry.is_dir() else "file",
                entry.smb_info.end_of_file,
                (entry.smb_info.last_write_time.replace(tzinfo=UTC) - _EPOCH) // timedelta(microseconds=1),
            )
            for entry in entries
        ]

    def info(self, path: str) -> dict[str, Any]:
        status = self._call(smbclient.lstat, path)
        kind = {stat.S_IFDIR: "directory", stat.S_IFREG: "file"}.get(stat.S_IFMT(status.st_mode), "link")
        return _info(path, kind, status.st_size, status.st_mtime_ns // 1000)

    def open(self, path: str, mode: str, **_: Any) -> Any:
        # Unbuffered, a read moves only what is asked for, but a write may take only a part.
        buffering = 0 if mode == "rb" else -1
        return self._call(smbclient.open_file, path, mode=mode, share_access="rwd", buffering=buffering)

    def mkdir(self, path: str) -> None:
        self._call(smbclient.mkdir, path)

    def rmdir(self, path: str) -> None:
        self._call(smbclient.rmdir, path)

    def rm_file(self, path: str) -> None:
        self._call(smbclient.remove, path)

    def mv(self, path: str, to: str) -> None:
        self._call(smbclient.replace, path, to)

    def set_modified(self, path: str, seconds: float) -> None:
        self._call(smbclient.utime, path, times=(seconds, seconds))

    def _call(self, function: Callable[..., Any], *paths: str, **more: Any) -> Any:
        if any(FORBIDDEN.search(path) for path in paths):
            raise FileNotFoundError(paths[-1])
        addresses = (f"//{self._host}{path}".replace("/", "\\") for path in paths)
        try:
            return function(*addresses, **more, **self._session)
        except SMBOSError as error:
            # OSError turns into the subclass that belongs to the number.
            raise OSError(_ERRORS.get(error.ntstatus, error.errno), error.strerror) from None


def _info(name: str, kind: str, size: int, microseconds: int) -> dict[str, Any]:
    return {"name": name, "type": kind, "size": size, "mtime": microseconds / 1e6}


def _disconnect(connections: dict[str, Any]) -> None:
    for connection in connections.values():
        connection.disconnect(close=False)
