"""A saved message: its headers, body and attachments."""

import mimetypes
from collections.abc import Iterator
from email import message_from_bytes, policy
from functools import lru_cache
from typing import Any

from pocketleaf.content.decoders import member_address, whole
from pocketleaf.content.file import MAX_TEXT_BYTES, File
from pocketleaf.content.html import html_to_text
from pocketleaf.content.text import decode
from pocketleaf.errors import Unreadable

READS = "an email"
MAX_BYTES = 100 << 20


def read(file: File, as_text: bool = False) -> dict[str, Any]:
    message, body, parts = _parse(file)
    headers = {name: str(message[name]) for name in ("Subject", "From", "To", "Cc", "Date") if message[name]}
    if not headers:
        raise Unreadable("It has no sender, subject or date, so it is not an email.")
    if message.get_content_type() in ("multipart/encrypted", "application/pkcs7-mime"):
        raise Unreadable("It is encrypted.")
    text = _text(body)[:MAX_TEXT_BYTES] if body is not None else ""
    is_html = body is not None and body.get_content_subtype() == "html"
    attachments = {}
    for path, part in parts.items():
        address = f"cid:{str(part.get('Content-ID', '')).strip('<> ')}"
        if address != "cid:" and address in text:
            text = text.replace(address, member_address(path))
        else:
            attachments[path] = len(_bytes(part))
    return {
        # Bytes that a header did not declare arrive as surrogates.
        "headers": {name: value.encode(errors="replace").decode() for name, value in headers.items()},
        "body": html_to_text(text) if as_text and is_html else text,
        "is_html": is_html,
        "attachments": attachments,
    }


def member(file: File, path: str) -> bytes | None:
    part = _parse(file)[2].get(path)
    return None if part is None else _bytes(part)


@lru_cache(maxsize=1)
def _parse(file: File) -> tuple[Any, Any, dict[str, Any]]:
    message = message_from_bytes(whole(file, MAX_BYTES).removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
    body = message.get_body(("html", "plain"))
    unnamed_text = (body, message.get_body(("plain",)))
    others = (part for part in _leaves(message) if all(part is not text for text in unnamed_text))
    return message, body, {f"{number}/{_name(part)}": part for number, part in enumerate(others, 1)}


def _leaves(part: Any) -> Iterator[Any]:
    if part.get_content_maintype() == "multipart":
        for inner in part.iter_parts():
            yield from _leaves(inner)
    else:
        yield part


def _name(part: Any) -> str:
    name = (part.get_filename() or "").replace("\\", "/").replace("\0", "").rpartition("/")[2].strip(". ")
    return name[-200:] or f"attachment{mimetypes.guess_extension(part.get_content_type()) or ''}"


def _bytes(part: Any) -> bytes:
    return bytes(part.get_payload(0)) if part.is_multipart() else part.get_payload(decode=True) or b""


def _text(part: Any) -> str:
    try:
        return _bytes(part).decode(part.get_content_charset("ascii")).replace("\r\n", "\n")
    except (LookupError, UnicodeError):
        return decode(_bytes(part)) or ""
