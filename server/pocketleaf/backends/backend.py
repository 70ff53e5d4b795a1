"""A `Backend` declares one protocol: its URLs, its settings, its form and how to open its store."""

import re
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from pocketleaf.errors import BadInput
from pocketleaf.settings import SourceSettings, urls
from pocketleaf.storage.store import Store

S = TypeVar("S", bound=SourceSettings)

# `me@nas:docs`, but not `nas:22/docs`.
_SCP_ADDRESS = re.compile(r"(?P<server>(?:[^/:@]+@)?[\w.-]+):(?!\d+(?:/|\Z))(?P<path>[^@]*)")


class FormField(NamedTuple):
    name: str
    label: str
    example: str = ""
    hint: str = ""
    masked: bool = False


@dataclass(frozen=True)
class SourceForm:
    """A SourceForm describes the form on the Sources screen that adds one kind of server."""

    label: str
    # The source's scheme for each one that a person may type. "" stands for an address without any.
    schemes: Mapping[str, str]
    fields: tuple[FormField, ...]
    # What to do instead, for someone who has typed a web address that this form does not take.
    advice: str = ""
    # Turns a spelling that only this kind of address has into the usual one.
    respell: Callable[[str], str] = str

    @property
    def uses_ssh(self) -> bool:
        return "ssh" in self.schemes

    def check_url(self, url: str) -> None:
        if (scheme := urls.scheme_of(url)) in ("http", "https"):
            advice = self.advice or "For a web address, choose WebDAV or Git above."
            raise BadInput(f"“{self.fields[0].label}” takes no {scheme}:// address. {advice}")

    def to_url(self, typed: str) -> str:
        """Turn an address, as copied from a browser or a terminal, into a URL. Anything else is unchanged."""
        typed = self.respell(typed)
        scheme = urls.scheme_of(typed)
        if not typed or typed[0] in "/~." or scheme not in self.schemes:
            return typed
        if not scheme and self.uses_ssh and (scp := _SCP_ADDRESS.fullmatch(typed)):
            path = scp["path"]
            start = "" if path.startswith("/") else "/" if path.startswith("~") else "/./"
            return f"{self.schemes['ssh']}://{scp['server']}{start}{path}"
        return f"{self.schemes[scheme]}://{typed.partition('://')[2] if scheme else typed}"


def require_host(url: urls.Url) -> None:
    if not url.host_and_port()[0]:
        raise ValueError(f"{url.scheme}:// needs a host after it")


@dataclass(frozen=True)
class Backend(Generic[S]):
    settings_class: type[S]
    # Takes the data directory, and does no I/O. It imports the backend's client library, if there is one.
    open_store: Callable[[S, Path], Store]
    # For each URL scheme, or pattern of schemes, the keys that it takes besides those of every source.
    schemes: Mapping[str, Set[str]]
    # Other spellings of a scheme. Left to fsspec, they would go without the checks of host keys and links.
    aliases: Mapping[str, str] = field(default_factory=dict)
    # How many calls a server gets at once. With it, `RemoteStore` wraps the store and opens it at first use.
    concurrency: int | None = None
    check_url: Callable[[urls.Url], None] = require_host
    # Whether a lone name before the URL's @ is a username.
    has_usernames: bool = True
    # Whether a file may be stored with a `Content-Encoding`, which only `stat` tells.
    may_pack: bool = False
    form: SourceForm | None = None

    def keys_for(self, scheme: str) -> Set[str] | None:
        """Return the keys that a scheme takes, or None if the scheme is not this backend's."""
        return next((keys for pattern, keys in self.schemes.items() if fnmatchcase(scheme, pattern)), None)
