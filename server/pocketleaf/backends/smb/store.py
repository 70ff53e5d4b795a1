"""The SmbStore reads and writes a share as any fsspec protocol is, but through a file system of its own."""

import logging
from typing import Any
from urllib.parse import unquote

from smbprotocol.exceptions import BadNetworkName, LogonFailure, SMBAuthenticationError, SMBResponseException

from pocketleaf.backends.fsspec.writer import WritableFsspecStore
from pocketleaf.backends.smb.file_system import FORBIDDEN, SmbFileSystem
from pocketleaf.errors import Offline
from pocketleaf.model import Node
from pocketleaf.settings import urls
from pocketleaf.storage import failures, writer
from pocketleaf.storage.writer import Commit, Content

for _library in ("smbprotocol", "smbclient", "spnego"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)

_PORT = 445


class SmbStore(WritableFsspecStore):
    def real_path(self, path: str) -> str:
        """Refuse a second name, such as `SSH~1` for `.ssh`, by which a hidden file could be opened."""
        parts = path.split("/")
        for depth, name in enumerate(parts):
            may_be_alias = "~" in name or name.endswith((".", " "))
            if may_be_alias and name not in (node.name for node in self.list("/".join(parts[:depth]))):
                raise failures.missing(path)
        return path

    def stage(self, path: str, staged: str, content: Content, old: Node | None) -> Commit:
        _require_allowed(path)
        commit = super().stage(path, staged, content, old)
        if content.modified and not old:
            with self._writing(staged, path) as (files, remote):
                self._with_timeout(files.set_modified, remote, content.modified)
        return commit

    def make_folder(self, path: str) -> None:
        _require_allowed(path)
        super().make_folder(path)

    def rename(self, path: str, to: str, node: Node) -> None:
        _require_allowed(to)
        super().rename(path, to, node)

    def _connect(self) -> tuple[Any, str]:
        settings, url = self._settings, urls.split(self._settings.url)
        host, port = url.host_and_port()
        login = {"port": port or _PORT} | self._options
        login["connection_timeout"] = login.pop("timeout")
        if settings.added:
            login["auth_protocol"] = "ntlm"  # Kerberos would use this machine's own tickets.
        root = unquote(url.path).rstrip("/")
        try:
            files = self._with_timeout(SmbFileSystem, host, **login)
            self._with_timeout(files.info, "/".join(root.split("/")[:2]))
        except (BadNetworkName, FileNotFoundError):
            raise Offline(f"{settings.server} has no share called {root.split('/')[1]}.") from None
        except (LogonFailure, SMBAuthenticationError, SMBResponseException):
            raise failures.login_refused(settings) from None
        return files, root


def _require_allowed(path: str) -> None:
    if found := FORBIDDEN.search(path):
        raise writer.not_allowed(path, f"a name on a share can't hold {found[0]!r}")
