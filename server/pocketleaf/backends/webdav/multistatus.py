"""This module holds the body of a PROPFIND request, and parses its answer."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import unquote_to_bytes
from xml.etree.ElementTree import Element, fromstring

from pocketleaf.model import Node, NodeType
from pocketleaf.settings import urls
from pocketleaf.storage import names

REQUEST_BODY = (
    b'<?xml version="1.0" encoding="utf-8"?><propfind xmlns="DAV:"><prop>'
    b"<resourcetype/><getcontentlength/><getlastmodified/><getetag/></prop></propfind>"
)


def parse(answer: bytes) -> tuple[Node, list[Node]]:
    """Return the requested node and its members, or raise `ValueError` if the answer is incomplete.

    The node is told from its members by its shorter path. The requested path is no guide: servers spell it
    differently, and a proxy may have moved it.
    """
    found = [
        (_segments(response.findtext("{DAV:}href", "").strip()), response)
        for response in fromstring(answer).findall("{DAV:}response")
    ]
    found.sort(key=lambda pair: len(pair[0]))
    if not found or any(len(path) != len(found[0][0]) + 1 for path, _ in found[1:]):
        raise ValueError("its answer does not describe one folder")
    itself, *members = (_node(path[-1] if path else "", response) for path, response in found)
    return itself, members


def _segments(href: str) -> list[str]:
    path = urls.split(href).path if urls.scheme_of(href) else href
    return [part for part in path.split("/") if part]


def _node(quoted: str, response: Element) -> Node:
    name = names.from_bytes(unquote_to_bytes(quoted))
    if any(" 5" in (status.text or "") for status in response.iter("{DAV:}status")):
        raise ValueError(f"it could not describe {name}")
    # `findall` of a plain tag stays in C, which `iterfind` and paths do not.
    known = {
        item.tag.removeprefix("{DAV:}"): item
        for group in response.findall("{DAV:}propstat")
        if " 2" in group.findtext("{DAV:}status", " 200")
        for properties in group.findall("{DAV:}prop")
        for item in properties
    }
    if not known:
        return Node(name, NodeType.OTHER)
    text = {key: (item.text or "").strip() for key, item in known.items()}
    modified = _seconds(text.get("getlastmodified", ""))
    if "resourcetype" in known and known["resourcetype"].find("{DAV:}collection") is not None:
        return Node(name, NodeType.FOLDER, modified=modified)
    size = int(text.get("getcontentlength") or 0)
    # Apache marks a tag as weak during a file's first second.
    tag = text.get("getetag", "").removeprefix("W/").strip('"')
    return Node(name, NodeType.FILE, size, modified, f"{size}-{tag or int(modified)}")


def _seconds(text: str) -> float:
    try:
        time = datetime.fromisoformat(text) if text[:4].isdigit() else parsedate_to_datetime(text)
    except ValueError:
        return 0.0
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
