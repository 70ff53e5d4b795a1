"""A saved message: who wrote it and when, its text, and its attachments."""

import re
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime

from pocketleaf.content import decoding
from pocketleaf.previews.markup.prose import Prose
from pocketleaf.previews.preview import Preview, View, Viewing
from pocketleaf.previews.text import text_html

_LAYOUT = re.compile(r"<(/?)(table|tbody|tr|td)\b", re.IGNORECASE)


def show(viewing: Viewing) -> View:
    message = decoding.run("mail.read", viewing.file)
    headers, body = message["headers"], message["body"]
    with suppress(KeyError, ValueError):
        headers["Date"] = f"{parsedate_to_datetime(headers['Date']):%-d %B %Y, %H:%M %z}"
    prose = Prose(viewing)
    subject = prose.marker.text(headers.pop("Subject", "No subject"))
    facts = {name: prose.marker.text(value) for name, value in headers.items()}
    html = prose.html(_unstack(body) if message["is_html"] else text_html(body))
    attachments = [
        (path.partition("/")[2], size, viewing.links.page(viewing.file.location, member=path))
        for path, size in message["attachments"].items()
    ]
    view = prose.view("previews/mail.html", subject=subject, facts=facts, html=html, attachments=attachments)
    return replace(view, outline=())


def _unstack(html: str) -> str:
    """Mail is laid out in nested tables that are wider than a phone. A table of data has headers."""
    if re.search(r"<th\b", html, re.IGNORECASE) and len(re.findall(r"<table\b", html, re.IGNORECASE)) == 1:
        return html
    return _LAYOUT.sub(lambda tag: f" <{tag[1]}{'span' if tag[2].lower() == 'td' else 'div'}", html)


PREVIEW = Preview({".eml"}, show, label="Message", unpacked_by="mail")
