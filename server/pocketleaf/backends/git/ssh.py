"""This module lets dulwich use Pocketleaf's own SSH connection, with its logins and pinned host keys."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from dulwich.client import GitClient, SSHGitClient, SSHVendor

from pocketleaf.backends.sftp import SshSettings
from pocketleaf.backends.sftp.session import SshSession


@contextmanager
def ssh_client(settings: SshSettings, data_dir: Path) -> Iterator[GitClient]:
    with closing(SshSession(settings, data_dir)) as session:
        yield SSHGitClient("", vendor=_Vendor(session))


class _Vendor(SSHVendor):
    def __init__(self, session: SshSession) -> None:
        self._session = session

    def run_command(self, host: str, command: bytes, *arguments: Any, **keywords: Any) -> Any:
        return _CommandPipe(self._session, command)


class _CommandPipe:
    """This is the blocking pipe to a remote command that dulwich expects."""

    def __init__(self, session: SshSession, command: bytes) -> None:
        start = session.connection.create_process(
            command.decode(), encoding=None, env={"GIT_PROTOCOL": "version=2"}
        )
        self._session = session
        self._process: Any = session.run(start)
        self._unread = bytearray()

    @property
    def stderr(self) -> "_CommandPipe":
        return self

    def readlines(self) -> list[bytes]:
        """Return what the server wrote to standard error before it hung up."""
        return bytes(self._session.run(self._process.stderr.read())).splitlines()

    def read(self, size: int) -> bytes:
        while len(self._unread) < size and (data := self._session.run(self._process.stdout.read(1 << 20))):
            self._unread += data
        data = bytes(self._unread[:size])
        del self._unread[:size]
        return data

    def can_read(self) -> bool:
        return bool(self._unread)

    def write(self, data: bytes) -> None:
        async def send() -> None:
            self._process.stdin.write(data)

        self._session.run(send())

    def close(self) -> None:
        """Do nothing, as closing the session closes the command too."""
