"""This backend serves a Git branch from a mirror in the cache. Only fetching needs dulwich or the network."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pocketleaf.backends.backend import Backend, FormField, SourceForm, require_host
from pocketleaf.backends.sftp import SSH_KEYS, SshSettings
from pocketleaf.settings import urls, values
from pocketleaf.settings.sources import plain_key
from pocketleaf.storage.store import Store

_HTTP_KEYS = {"username", "password", "timeout", "branch"}
_SCHEMES = {
    "git+https": _HTTP_KEYS | {"ca_file"},
    "git+http": _HTTP_KEYS,
    "git+ssh": SSH_KEYS | {"branch"},
    "git+file": {"branch"},
}


@dataclass(frozen=True)
class GitSettings(SshSettings):
    branch: str | None = plain_key(values.text)

    @property
    def pins_host_key(self) -> bool:
        return self.scheme == "git+ssh" and super().pins_host_key

    def check(self) -> None:
        if self.writable:
            raise ValueError("writable: a Git source is read-only")

    def secrets(self) -> Iterator[str]:
        yield from super().secrets()
        # A lone username in an HTTP address is a token.
        if self.scheme.startswith("git+http") and self.username and not self.password:
            yield self.username

    @property
    def root_keys(self) -> tuple[str | None, ...]:
        return (self.branch,)

    @property
    def server_keys(self) -> tuple[str | None, ...]:
        return (self.branch,)


def mirrors_dir(data_dir: Path) -> Path:
    return data_dir / "cache" / "git"


def _check_url(url: urls.Url) -> None:
    if url.scheme not in _SCHEMES:
        raise ValueError("Git is reached by git+https://, git+http://, git+ssh:// or git+file://")
    if url.scheme != "git+file":
        require_host(url)


def _open(settings: GitSettings, data_dir: Path) -> Store:
    from pocketleaf.backends.git.store import GitStore

    return GitStore(settings, data_dir)


BACKEND = Backend(
    GitSettings,
    _open,
    schemes=_SCHEMES | {"git+*": set()},
    check_url=_check_url,
    form=SourceForm(
        "Git",
        {"": "git+https", "https": "git+https", "http": "git+http", "ssh": "git+ssh"},
        (
            FormField(
                "url", "Repository", "https://git.lan/me/wiki.git", "Or over SSH: git@git.lan:me/wiki.git"
            ),
            FormField("branch", "Branch, if not the default"),
            FormField("username", "Username"),
            FormField("password", "Password or token", masked=True),
        ),
    ),
)
