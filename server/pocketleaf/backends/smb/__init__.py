"""This backend serves a Windows or Samba share, or a folder in one."""

from dataclasses import dataclass
from pathlib import Path

from pocketleaf.backends.backend import Backend, FormField, SourceForm, require_host
from pocketleaf.backends.fsspec import FsspecSettings
from pocketleaf.settings import urls, values
from pocketleaf.storage.store import Store

_OPTIONS = {"username", "password", "port", "encrypt", "require_signing"}


@dataclass(frozen=True)
class SmbSettings(FsspecSettings):
    def check(self) -> None:
        values.refuse_unknown("options.", self.options or {}, _OPTIONS)


def _check_url(url: urls.Url) -> None:
    require_host(url)
    if not url.path.strip("/"):
        raise ValueError("name the share too, as in smb://nas.lan/documents")


def _without_leading_slashes(typed: str) -> str:
    return typed[2:].replace("\\", "/") if typed.startswith(("\\\\", "//")) else typed


def _open(settings: SmbSettings, data_dir: Path) -> Store:
    from pocketleaf.backends.smb.store import SmbStore

    return SmbStore(settings)


BACKEND = Backend(
    SmbSettings,
    _open,
    schemes={"smb": {"username", "password", "options", "timeout", "concurrency"}},
    concurrency=4,
    aliases={"cifs": "smb"},
    check_url=_check_url,
    form=SourceForm(
        "SMB",
        {"": "smb", "cifs": "smb"},
        (
            FormField("url", "Share, or a folder in it", "nas.lan/documents", r"Or: \\nas\documents"),
            FormField("username", "Username"),
            FormField("password", "Password", masked=True),
        ),
        respell=_without_leading_slashes,
    ),
)
