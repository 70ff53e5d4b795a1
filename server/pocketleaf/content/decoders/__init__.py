"""Readers of complex files. They run only in a helper process: see `content.decoding`.

A decoder's functions take a `File` and return built-in values. Its `READS` completes "it is not …".
"""

from urllib.parse import quote

from pocketleaf.content.file import File
from pocketleaf.errors import Unreadable

ENCRYPTED = "It is protected by a password."


def whole(file: File, limit: int) -> bytes:
    if file.size > limit:
        raise Unreadable(f"It is larger than {limit >> 20} MB, the limit for this type of file.")
    return file.read(0, file.size)


def member_address(path: str) -> str:
    """How a document's HTML names a picture that is packed inside the document."""
    return f"?member={quote(path)}"


def refuse_locked_office_file(file: File) -> None:
    """Office wraps a file that has a password in its old container format."""
    if file.head.startswith(b"\xd0\xcf\x11\xe0") and file.location.suffix != ".xls":
        raise Unreadable("It is protected by a password, or is in Office's older format.")
