"""This backend serves any installed fsspec protocol that has no backend of its own."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pocketleaf.backends.backend import Backend
from pocketleaf.settings import urls
from pocketleaf.settings.secrets import SecretReader
from pocketleaf.settings.sources import SourceSettings, secret_key
from pocketleaf.storage.store import Store


@dataclass(frozen=True)
class FsspecSettings(SourceSettings):
    options: dict[str, Any] | None = secret_key(SecretReader.options)

    @property
    def address(self) -> str:
        return super().address.partition("?")[0]  # A query can hold a token.

    @property
    def server_keys(self) -> tuple[str | None, ...]:
        options = self.options or {}
        return tuple(str(options.get(key)) for key in ("host", "port", "account_name", "endpoint_url", "fo"))


def _check_url(url: urls.Url) -> None:
    if re.search(r":\d*[^\d]", url.server.rpartition("]")[2]) and "@" in url.path:
        raise ValueError("write a slash in a password as %2F")


def _open(settings: FsspecSettings, data_dir: Path) -> Store:
    from pocketleaf.backends.fsspec.writer import WritableFsspecStore

    return WritableFsspecStore(settings)


BACKEND = Backend(
    FsspecSettings,
    _open,
    schemes={"*": {"username", "password", "options", "timeout", "concurrency"}},
    concurrency=4,
    check_url=_check_url,
    # Some protocols give the part before @ a meaning of their own, such as a container.
    has_usernames=False,
)
