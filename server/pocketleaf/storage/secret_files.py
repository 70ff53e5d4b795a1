"""This module tells by their content the files that are never shown: keys, and Pocketleaf's own data."""

import codecs
import gzip
import re
import zlib
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from io import BufferedIOBase
from typing import BinaryIO

from pocketleaf.content.file import File
from pocketleaf.content.note import MARKDOWN_SUFFIXES
from pocketleaf.errors import Refused
from pocketleaf.model import Location

MAX_KEY_BYTES = 32 * 1024

# Each holds from a file's start, so that prose which quotes a key matches none.
_KEY_FILE = re.compile(
    rb"""
      ----\ BEGIN\ SSH2\ [A-Z\ ]*PRIVATE | PuTTY-User-Key-File- | -----BEGIN\ OpenVPN
    | AGE-(?:SECRET-KEY|PLUGIN)- | untrusted\ comment:[^\n]*(?:secret|private)\ key
    | Private-key-format: | ==\ ed25519v1-secret
    # PEM, also after certificates.
    | (?=-----BEGIN|Bag\ Attributes) .*? -----BEGIN\ [A-Z\ ]*PRIVATE\ KEY
    # WireGuard, NetworkManager, systemd and AWS.
    | \[[\w\ .-]+\][\ \t\r]*\n (?:.*?\n)? [\ \t]*
      (?i:private-?key\ *=\ *[a-z0-9+/]{43}= | aws_secret_access_key\ *=\ *[a-z0-9+/]{40})
    # OpenVPN and Kubernetes.
    | (?:client|dev|remote|proto|port|setenv|tls-client)\b .*? \n<(?:key|tls-auth|tls-crypt|secret)>\s
    | apiVersion: .*? \n\ *client-key-data:\ *\w
    # A service account, and a JSON Web Key.
    | \{ .*? "private_key"\s*:\s*"-----BEGIN | \{ (?=.*?"kty"\s*:) .*? "[dk]"\s*:\s*"[\w-]{22}
    """,
    re.VERBOSE | re.DOTALL,
)
# PKCS #8, PKCS #1 and SEC 1.
_DER_KEY = re.compile(
    rb"\x30(?:\x82..|\x81.|[\x2e-\x7f])\x02\x01(?:\x00\x30.\x06|\x00\x02[\x81\x82]|\x01\x04[\x20\x30\x42])",
    re.DOTALL,
)
_COMMENTS = re.compile(rb"(?:\s*+[#;][^\n]*+)*+")
# `wg genkey` writes this alone. A public key or a checksum looks the same, so there the name tells.
_BARE_KEY = re.compile(rb"[A-Za-z0-9+/]{43}=\s*")
_PUBLIC_NAME = re.compile(r"pub|sha-?\d|checksum|hash", re.IGNORECASE)
# What else ends in `.key`: a Keynote talk, a public key, and a licence in XML.
_NO_SECRET_KEY = re.compile(rb"PK\x03\x04|-----BEGIN (?:[A-Z ]*PUBLIC KEY|CERTIFICATE)|<\?xml|\Z")

_SQLITE = b"SQLite format 3\0"
_SQLITE_SECTOR = 512
_INTERIOR_PAGE = 5
# SQLite keeps the comments of a schema. These are in the first table of every state.db and every catalog.
_OWN_SCHEMAS = (
    b"-- Never used twice, so a new person inherits nothing",
    b"-- Tells the index whether it was made from this catalog",
)
_LOG_ENDINGS = ("-wal", "-journal")
_LOG_START_BYTES = 256 * 1024
# So that a forged page number can't have gigabytes unpacked.
_MAX_UNPACKED_BYTES = 64 * 1024 * 1024


class SecretFile(Refused):
    """The file is withheld for what it holds."""


def is_private_key(location: Location, data: bytes) -> bool:
    """Tell whether a file is a key, or a configuration around one. `data` is all of it."""
    if len(data) > MAX_KEY_BYTES:
        return False
    # PowerShell writes UTF-16 when a key is redirected into a file.
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16", "replace").encode() if is_utf16 else data.removeprefix(codecs.BOM_UTF8)
    # In Markdown, `#` starts a heading, which makes the file a note.
    if location.suffix not in MARKDOWN_SUFFIXES:
        text = _COMMENTS.sub(b"", text, count=1)
    text = text.lstrip()
    if _KEY_FILE.match(text) or _DER_KEY.match(data):
        return True
    if _BARE_KEY.fullmatch(text):
        return not _PUBLIC_NAME.search(location.name)
    return location.suffix == ".key" and not _NO_SECRET_KEY.match(text)


def guarded(file: File, real: Callable[[], Location] | None = None) -> File:
    """Return the file so that reading any range raises `SecretFile` if it is one.

    `real` returns where a link leads, as that name counts.
    """

    @cache
    def check() -> None:
        refuse_own_data(file)

    def content(start: int, end: int) -> Generator[bytes, None, None]:
        if file.size > MAX_KEY_BYTES:
            check()
            yield from file.stream(start, end)
            return
        # Read once and whole, so that what was checked is what is given.
        data = file.read(0, file.size)
        if is_private_key(real() if real else file.location, data):
            raise SecretFile(f"{file.location.path} is a private key, so it is not shown.")
        refuse_own_data(file.with_content(data))
        yield data[start:end]

    return replace(file, content=content)


def is_secret(file: File) -> bool:
    try:
        guarded(file).read(0, 1)
    except SecretFile:
        return True
    return False


def refuse_own_data(file: File) -> None:
    if _is_own_data(file):
        raise SecretFile(f"{file.location.path} is a copy of Pocketleaf's own data, so it is not shown.")


def _is_own_data(file: File) -> bool:
    """Tell a backup, or a copy of a database or of its log. Size and name spare most files the look."""
    name = file.location.name
    if name.endswith(_LOG_ENDINGS):
        if database := file.sibling(name.rpartition("-")[0]):
            database.read(0, 1)  # Raises if that is one.
        start = file.read(0, _LOG_START_BYTES)
        return any(schema in start for schema in _OWN_SCHEMAS)
    if file.location.suffix == ".gz":
        with suppress(OSError, EOFError, zlib.error), gzip.open(file.open()) as unpacked:
            return _has_own_schema(unpacked, _MAX_UNPACKED_BYTES)
    if file.size % _SQLITE_SECTOR or file.read(0, len(_SQLITE)) != _SQLITE:
        return False
    return _has_own_schema(file.open(), file.size)


def _has_own_schema(database: BinaryIO | BufferedIOBase, limit: int) -> bool:
    """Go down the left edge of a SQLite file's schema, to the page that holds its first table."""
    header = database.read(100)
    if not header.startswith(_SQLITE):
        return False
    size = int.from_bytes(header[16:18])
    size = 65536 if size == 1 else size
    page, start = header + database.read(max(size - 100, 0)), 100
    for _ in range(4):
        if page[start : start + 1] != bytes([_INTERIOR_PAGE]):
            break
        # The first cell names the leftmost child. Without cells, there is only the rightmost.
        has_cells = any(page[start + 3 : start + 5])
        at = int.from_bytes(page[start + 12 : start + 14]) if has_cells else start + 8
        offset = (int.from_bytes(page[at : at + 4]) - 1) * size
        if not 0 < offset < limit:
            return False
        database.seek(offset)
        page, start = database.read(size), 0
    return any(schema in page for schema in _OWN_SCHEMAS)
