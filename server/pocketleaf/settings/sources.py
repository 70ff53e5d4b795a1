"""A source's settings are a `SourceSettings`, or the subclass that its backend declares."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pocketleaf.content.text import clean
from pocketleaf.model import SourceName
from pocketleaf.settings import urls, values
from pocketleaf.settings.secrets import SecretReader, texts_in


def plain_key(read: values.Reader, default: Any = None) -> Any:
    """Declare a field that is a key of `[sources.NAME]`, whose value `read` checks."""
    return field(default=default, metadata={"read": lambda _, value: read(value)})


def path_key() -> Any:
    """Declare a key that names a file. A relative path starts at the config file."""
    return field(default=None, metadata={"read": SecretReader.path})


def secret_key(read: Callable[[SecretReader, Any], Any] = SecretReader.secret, *, redact: bool = True) -> Any:
    """Declare a key whose value may come from a variable or a file, and is never shown."""
    return field(default=None, repr=False, hash=False, metadata={"read": read, "redact": redact})


@dataclass(frozen=True)
class SourceSettings:
    name: str
    # A URL without its password, or the absolute path of a local folder.
    url: str = field(repr=False)
    writable: bool = plain_key(values.switch, False)
    ignore: tuple[str, ...] = plain_key(values.patterns, ())
    # The folders whose notes agents may recall. The empty path is the whole source.
    recall: tuple[str, ...] = plain_key(values.folders, ())
    # For a folder that `--agents` found: whose it is, and the only files in it that may be seen.
    agent: str = ""
    only: tuple[str, ...] = ()
    # Those of them that hold memory, instructions or skills. No other is ever changed.
    only_writable: tuple[str, ...] = ()
    # For a linked computer: its id.
    computer: str = ""
    # Seconds between scans; None leaves it to the scanner.
    poll: float | None = plain_key(values.seconds)
    # Seconds of silence after which a server counts as offline.
    timeout: float = plain_key(values.seconds, 10.0)
    concurrency: int | None = plain_key(values.concurrency)
    username: str | None = secret_key(redact=False)
    password: str | None = secret_key()
    ca_file: Path | None = path_key()
    # Files that hold this source's secrets, to be hidden wherever they lie.
    secret_files: tuple[Path, ...] = ()
    # Added on the Sources screen. Such a source never borrows this machine's own keys.
    added: bool = False
    # What state.db knows the source by. It is filled in at the start.
    id: str = ""
    # The `Store.identity` of the local folder that the id belongs to. No other is read in its place.
    root: str = ""
    # The name that it was configured or added with, if the owner has renamed it since.
    given_name: str = ""

    @property
    def source_name(self) -> SourceName:
        return SourceName(self.name, self.id)

    @property
    def root_keys(self) -> tuple[str | None, ...]:
        """Return the keys besides the URL that choose which folder this is."""
        return (self.username,)

    @property
    def server_keys(self) -> tuple[str | None, ...]:
        """Return the keys besides the URL's host that choose which tree the URL's path lies in."""
        return ()

    @property
    def scheme(self) -> str:
        return urls.scheme_of(self.url)

    @property
    def address(self) -> str:
        """Return the URL in a form that is safe to show."""
        return clean(urls.split(self.url).without_login if self.scheme else self.url)

    @property
    def server(self) -> str:
        """Return what error messages call the server."""
        return urls.split(self.address).server or self.address

    @property
    def pins_host_key(self) -> bool:
        return False

    def check(self) -> None:
        """Raise `ValueError` if keys that are each valid contradict each other."""

    def secrets(self) -> Iterator[str]:
        yield self.url.partition("?")[2]
        yield from texts_in([getattr(self, key.name) for key in fields(self) if key.metadata.get("redact")])

    def redact(self, text: str) -> str:
        """Blank this source's secrets in a library's or a server's message, which may quote them."""
        spellings = {
            spelling
            for secret in filter(None, self.secrets())
            for spelling in (secret, quote(secret, safe=""), repr(secret)[1:-1])
        }
        for spelling in sorted(spellings, key=len, reverse=True):
            text = text.replace(spelling, "•••")
        return clean(text)
