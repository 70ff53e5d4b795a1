"""A saved email is shown with who wrote it and when, its text, and its attachments."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from email import message_from_bytes, policy
from email.headerregistry import HeaderRegistry
from email.utils import parsedate_to_datetime, quote
from functools import lru_cache
from typing import Any, TypedDict

from pocketleaf.content.decoding import Decoder
from pocketleaf.content.file import HEAD_BYTES, MAX_TEXT_BYTES, File
from pocketleaf.content.media_types import ending_of
from pocketleaf.content.text import byte_order_mark, clean, one_line
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes.filetype import DOCUMENT, FileType, SearchText
from pocketleaf.rendering.sanitise import html_to_text
from pocketleaf.rendering.view import View, ViewRequest, member_address

MAX_BYTES = 100 << 20

_LAYOUT = re.compile(r"<(/?)(table|tbody|tr|td)\b", re.IGNORECASE)

# A parameter without quotes, in whose value the standard allows no such sign or space.
_UNQUOTED = re.compile(r"""("(?:[^"\\]|\\.)*+")|(;\s*[\w-]+\s*=\s*)([^\s";][^";]*+)(?=;|$)""")


class _Headers(HeaderRegistry):
    """Mail programs write `boundary=--=_1` and `filename=my list.txt`, of which Python would keep a part."""

    def __call__(self, name: str, value: Any) -> Any:
        has_parameters = name.lower() in ("content-type", "content-disposition")
        return super().__call__(name, _UNQUOTED.sub(_quoted, value) if has_parameters else value)


def _quoted(found: re.Match[str]) -> str:
    is_fine = found[1] or "charset" in found[2].lower()
    return found[0] if is_fine else f'{found[2]}"{quote(found[3].strip())}"'


_POLICY = policy.default.clone(header_factory=_Headers())
_decoder = Decoder("an email")


class _Email(TypedDict):
    headers: dict[str, str]
    body: str
    is_html: bool
    # Each one's size by its path, which is its number and its name.
    attachments: dict[str, int]


def show(request: ViewRequest) -> View:
    from pocketleaf.rendering.prose import Prose

    message = _read_email(request.file)
    headers, body = message["headers"], message["body"]
    with suppress(KeyError, ValueError):
        headers["Date"] = f"{parsedate_to_datetime(headers['Date']):%-d %B %Y, %H:%M %z}"
    prose = Prose(request)
    subject = prose.marker.text(headers.pop("Subject", "No subject"))
    facts = {name: prose.marker.text(value) for name, value in headers.items()}
    html = prose.html(_flatten_layout(body)) if message["is_html"] else prose.plain(body)
    attachments = [
        (path.partition("/")[2], size, request.urls.page(request.file.location, member=path))
        for path, size in message["attachments"].items()
    ]
    view = prose.view("previews/mail.html", subject=subject, facts=facts, html=html, attachments=attachments)
    return replace(view, outline=())


def _flatten_layout(html: str) -> str:
    """Undo the nested tables of a layout, which are wider than a phone. A table with headers stays."""
    if re.search(r"<th\b", html, re.IGNORECASE) and len(re.findall(r"<table\b", html, re.IGNORECASE)) == 1:
        return html
    return _LAYOUT.sub(lambda tag: f" <{tag[1]}{'span' if tag[2].lower() == 'td' else 'div'}", html)


def search_text(file: File) -> SearchText:
    message = _read_email(file, as_text=True)
    headers, time = message["headers"], None
    with suppress(KeyError, ValueError):
        time = parsedate_to_datetime(headers.pop("Date"))
    names = [path.partition("/")[2] for path in message["attachments"]]
    text = "\n".join([message["body"], *headers.values(), *names])
    return SearchText(text, title=one_line(headers.get("Subject", "")), time=time)


@_decoder
def _read_email(file: File, *, as_text: bool = False) -> _Email:
    message, body, parts = _parse(file)
    headers = {name: str(message[name]) for name in ("Subject", "From", "To", "Cc", "Date") if message[name]}
    if not headers:
        raise Unreadable("It has no sender, subject or date, so it is not an email.")
    if message.get_content_type() in ("multipart/encrypted", "application/pkcs7-mime"):
        raise Unreadable("It is encrypted.")
    text = clean(_text(file, body)[:MAX_TEXT_BYTES]) if body is not None else ""
    is_html = body is not None and body.get_content_subtype() == "html"
    attachments = {}
    for path, part in parts.items():
        address = f"cid:{str(part.get('Content-ID', '')).strip('<> ')}"
        if address != "cid:" and address in text:
            text = text.replace(address, member_address(path))
        else:
            attachments[path] = len(_bytes(part))
    text = html_to_text(text) if as_text and is_html else text
    return {"headers": headers, "body": text, "is_html": is_html, "attachments": attachments}


@_decoder
def _read_attachment(file: File, path: str) -> bytes | None:
    part = _parse(file)[2].get(path)
    return None if part is None else _bytes(part)


@lru_cache(maxsize=1)
def _parse(file: File) -> tuple[Any, Any, dict[str, Any]]:
    data = file.read_all(MAX_BYTES)
    message = message_from_bytes(data.removeprefix(byte_order_mark(data)[0]), policy=_POLICY)
    for part in message.walk():
        # Its boundary is missing or wrong, so all of it is shown as it is written.
        if part.get_content_maintype() == "multipart" and not part.is_multipart():
            part.replace_header("Content-Type", "text/plain")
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
    return name[-200:] or f"attachment{ending_of(part.get_content_type())}"


def _bytes(part: Any) -> bytes:
    return bytes(part.get_payload(0)) if part.is_multipart() else part.get_payload(decode=True) or b""


def _text(file: File, part: Any) -> str:
    return _declared_text(part) or file.decode(_bytes(part)) or ""


def _declared_text(part: Any) -> str:
    """Return the text in the encoding that the part states, or nothing if it is not in that."""
    try:
        return _bytes(part).decode(part.get_content_charset("ascii")).replace("\r\n", "\n")
    except (LookupError, UnicodeError):
        return ""


@_decoder
def _guessed_body(file: File) -> tuple[bytes, str]:
    body = _parse(file)[1]
    data = b"" if body is None or _declared_text(body) else _bytes(body)
    return data[:HEAD_BYTES], file.legacy_codec(data)


TYPES = (
    FileType(
        ".eml",
        DOCUMENT,
        show,
        search_text,
        version=2,
        read_member=_read_attachment,
        guessed_part=_guessed_body,
        view_name="Message",
    ),
)
