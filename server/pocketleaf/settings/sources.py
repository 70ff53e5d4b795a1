"""The settings of one source."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from pathspec import GitIgnoreSpec

from pocketleaf.errors import BadInput
from pocketleaf.settings import urls, values
from pocketleaf.settings.secrets import SecretReader, texts_in

MAX_CONCURRENCY = 64

_NAME = re.compile(r"(?!\.\.?\Z)[^/\\\x00-\x1f\ud800-\udfff]{1,100}")
_SECRETS = ("password", "private_key", "passphrase", "access_key", "secret_key", "session_token")

_EVERY_SOURCE = {"url", "writable", "ignore", "poll"}
_LOGIN = {"username", "password"}
_SSH = _LOGIN | {"key_file", "private_key", "passphrase", "known_hosts"}
_S3 = {"endpoint", "region", "access_key", "secret_key", "session_token", "ca_file", "options"}
# What each kind of URL can be told besides. A scheme that is not here is handed to fsspec.
_BY_SCHEME = {
    "sftp": _SSH | {"timeout", "concurrency"},
    "s3": _S3 | {"timeout", "concurrency"},
    "webdav": _LOGIN | {"timeout", "concurrency"},
    "webdavs": _LOGIN | {"timeout", "concurrency", "ca_file"},
    "git+ssh": _SSH | {"branch", "timeout"},
    "git+http": _LOGIN | {"branch", "timeout"},
    "git+https": _LOGIN | {"branch", "timeout", "ca_file"},
    "git+file": {"branch"},
}
_ANY_PROTOCOL = _LOGIN | {"timeout", "concurrency", "options"}
_ON_SCREEN = _BY_SCHEME.keys() - {"git+file"}
SCREEN_FIELDS = frozenset({"url", "username", "endpoint", "region", "branch", *_SECRETS})
# Left to fsspec, these would go without the checks of host keys and links.
_ALIASES = {"ssh": "sftp", "s3a": "s3", "dav": "webdav", "davs": "webdavs", "local": "file"}


@dataclass(frozen=True)
class SourceSettings:
    name: str
    # A URL without its password, or the absolute path of a local folder.
    url: str = field(repr=False)
    writable: bool = False
    ignore: tuple[str, ...] = ()
    # For a folder that `--agents` found: whose it is, and the only files in it that may be seen.
    agent: str = ""
    only: tuple[str, ...] = ()
    # Seconds between scans; None leaves it to the scanner.
    poll: float | None = None
    # Seconds of silence after which a server counts as offline.
    timeout: float = 10.0
    concurrency: int | None = None

    username: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)
    key_file: Path | None = None
    private_key: str | None = field(default=None, repr=False)
    passphrase: str | None = field(default=None, repr=False)
    known_hosts: Path | None = None
    ca_file: Path | None = None
    endpoint: str | None = None
    region: str | None = None
    access_key: str | None = field(default=None, repr=False)
    secret_key: str | None = field(default=None, repr=False)
    session_token: str | None = field(default=None, repr=False)
    branch: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict, repr=False, hash=False)

    # Files that hold this source's secrets, to be hidden wherever they lie.
    secret_files: tuple[Path, ...] = ()
    # Added on the Sources screen. Such a source never borrows this machine's own keys.
    added: bool = False

    @property
    def scheme(self) -> str:
        return urls.scheme_of(self.url)

    @property
    def address(self) -> str:
        """The URL as it may be shown: a query can hold a token."""
        if not self.scheme:
            return self.url
        address = urls.split(self.url).without_login
        return address if self.scheme in _BY_SCHEME else address.partition("?")[0]

    def redact(self, text: str) -> str:
        """For words that come from a library or a server, which may quote what they were given."""
        secrets = [getattr(self, name) for name in _SECRETS] + list(texts_in(self.options))
        secrets.append(self.url.partition("?")[2])
        if self.scheme.startswith("git+http") and not self.password:
            secrets.append(self.username)
        spellings = {
            spelling
            for secret in filter(None, secrets)
            for spelling in (secret, quote(secret, safe=""), repr(secret)[1:-1])
        }
        for spelling in sorted(spellings, key=len, reverse=True):
            text = text.replace(spelling, "•••")
        return text


def from_argument(argument: str) -> SourceSettings:
    """`[NAME=]PATH_OR_URL`, as given on the command line."""
    name, equals, url = argument.partition("=")
    if not equals or "/" in name or os.path.isdir(argument):
        name, url = "", argument
    label = f"the {scheme}:// source" if (scheme := urls.scheme_of(url)) else f"source {argument!r}"
    given = values.checked(label, lambda value: _place(value, Path.cwd()), url)
    url = given["url"]
    # A typo is likelier than an unplugged disk here. A source in the config file may start offline.
    if not urls.scheme_of(url) and not os.path.isdir(url):
        problem = "is a file; give the folder that holds it" if os.path.exists(url) else "does not exist"
        raise BadInput(f"source {url} {problem}.")
    return SourceSettings(_name(name or default_name(url)), **given)


def from_table(name: str, table: Any, folder: Path, prefix: str | None = None) -> SourceSettings:
    """A `[sources.NAME]` table. A relative path starts at `folder`, where the config file is."""
    prefix = f"sources.{name}." if prefix is None else prefix
    if not isinstance(table, Mapping) or "url" not in table:
        raise BadInput(f'{prefix}url is missing. Under [sources.{name}], add a line like url = "~/notes".')
    secrets = SecretReader(folder)
    readers: dict[str, values.Reader] = {
        "writable": values.switch,
        "ignore": _patterns,
        "concurrency": _concurrency,
        "endpoint": _endpoint,
        "key_file": secrets.file,
        "options": secrets.options,
        **dict.fromkeys(("poll", "timeout"), values.seconds),
        **dict.fromkeys(("region", "branch"), values.text),
        **dict.fromkeys(("known_hosts", "ca_file"), lambda value: folder / values.path(value)),
        **dict.fromkeys(("username", *_SECRETS), secrets.secret),
    }
    values.refuse_unknown(prefix, table, {"url", *readers})
    given = values.checked(prefix + "url", lambda value: _place(value, folder), table["url"])
    scheme = urls.scheme_of(given["url"])
    fitting = _EVERY_SOURCE | (_BY_SCHEME.get(scheme, _ANY_PROTOCOL) if scheme else set())
    for key, value in table.items():
        if key not in fitting:
            kind = f"{scheme}://" if scheme else "a local folder"
            raise BadInput(f"{prefix}{key}: it means nothing for {kind}. Use: {', '.join(sorted(fitting))}.")
        if key != "url":
            given[key] = values.checked(prefix + key, readers[key], value)
    if ("access_key" in given) != ("secret_key" in given):
        raise BadInput(f"{prefix}access_key and secret_key go together. Give both, or neither.")
    if given.get("writable") and scheme.startswith("git+"):
        raise BadInput(f"{prefix}writable: a Git source is read-only.")
    return SourceSettings(_name(name), **given, secret_files=tuple(secrets.files))


def from_screen(name: str, fields: Mapping[str, str]) -> SourceSettings:
    """A source added in the browser: only a server, and nothing that reads this machine's files."""
    if not fields.get("url"):
        raise BadInput("Give the server's address.")
    if urls.scheme_of(fields["url"]) not in _ON_SCREEN:
        raise BadInput(
            "Only an SFTP, S3, WebDAV or Git server can be added here. A local folder or another protocol "
            "goes on the command line or in the config file."
        )
    values.refuse_unknown("", fields, SCREEN_FIELDS)
    source = from_table(name or default_name(fields["url"])[:100], fields, Path(), prefix="")
    return replace(source, added=True)


def default_name(url: str) -> str:
    """The last segment of the path, else the host."""
    if not urls.scheme_of(url):
        return url.rstrip("/").rpartition("/")[2] or "root"
    parts = urls.split(url)
    last = unquote(parts.path.partition("?")[0]).removesuffix(".git").rstrip("/~.").rpartition("/")[2]
    return last or re.sub(r":\d+\Z|\?.*", "", parts.server) or parts.scheme


def _place(value: Any, folder: Path) -> dict[str, Any]:
    """The `url` field, and the login that was written in it."""
    text = values.text(value)
    if not urls.scheme_of(text):
        return {"url": os.path.abspath(folder / values.path(text))}
    url = urls.split(text.strip())
    scheme = _ALIASES.get(url.scheme, url.scheme)
    if scheme == "file":
        return _place(text.partition("://")[2], folder)
    if scheme in _BY_SCHEME:
        if not url.host_and_port()[0] and scheme != "git+file":
            raise ValueError(f"{scheme}:// needs a {'bucket' if scheme == 's3' else 'host'} after it")
        if scheme == "s3" and (url.username or url.password):
            raise ValueError("give the keys as access_key and secret_key, not in the URL")
    elif scheme.startswith("git+"):
        raise ValueError("Git is reached by git+https://, git+http://, git+ssh:// or git+file://")
    elif re.search(r":\d*[^\d]", url.server.rpartition("]")[2]) and "@" in url.path:
        raise ValueError("write a slash in a password as %2F")
    elif not url.password:
        # Some protocols give the part before @ a meaning of their own, such as a container.
        return {"url": text.strip()}
    without_login = url._replace(scheme=scheme).without_login
    return {"url": without_login, "username": url.username, "password": url.password}


def _name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise BadInput(f"{name!r} can't be a source's name. Use up to 100 characters, without a slash.")
    return name


def _patterns(value: Any) -> tuple[str, ...]:
    patterns = values.texts(value)
    GitIgnoreSpec.from_lines(patterns)
    return patterns


def _concurrency(value: Any) -> int:
    if type(value) is not int or not 1 <= value <= MAX_CONCURRENCY:
        raise ValueError(f"give a whole number from 1 to {MAX_CONCURRENCY}")
    return value


def _endpoint(value: Any) -> str:
    text = values.text(value).strip()
    url = urls.split(text if urls.scheme_of(text) else f"https://{text}")
    if url.scheme not in ("http", "https") or url.username or url.password or not url.host_and_port()[0]:
        raise ValueError("give the server's address without a login, such as https://s3.example.net")
    return url.without_login
