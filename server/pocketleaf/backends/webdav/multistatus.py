"""This module holds the bodies of PROPFIND and PROPPATCH requests, and parses the answers."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import unquote_to_bytes
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from pocketleaf.model import Node, NodeType
from pocketleaf.settings import urls
from pocketleaf.storage import names

REQUEST_BODY = (
    b'<?xml version="1.0" encoding="utf-8"?><propfind xmlns="DAV:"><prop>'
    b"<resourcetype/><getcontentlength/><getlastmodified/><getetag/></prop></propfind>"
)
ALL_PROPERTIES = b'<propfind xmlns="DAV:"><allprop/></propfind>'
FILE_ID = b'<propfind xmlns="DAV:"><prop><fileid xmlns="http://owncloud.org/ns"/></prop></propfind>'


def has_file_id(answer: bytes) -> bool:
    return any(
        item.tag == "{http://owncloud.org/ns}fileid" and item.text for item in _found(fromstring(answer))
    )


def property_update(answer: bytes) -> bytes | None:
    """Return a request that sets the properties in an answer, apart from those that the server works out."""
    computed = ("{DAV:}", "{http://owncloud.org/ns}", "{http://apache.org/dav/props/}")
    stored = [item for item in _found(fromstring(answer)) if not item.tag.startswith(computed)]
    update = Element("{DAV:}propertyupdate")
    SubElement(SubElement(update, "{DAV:}set"), "{DAV:}prop").extend(stored)
    return tostring(update) if stored else None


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
    known = {item.tag.removeprefix("{DAV:}"): item for item in _found(response)}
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


def _found(element: Element) -> list[Element]:
    """Return the properties that the server has found."""
    # `iter` and `findall` of a plain tag stay in C, which `iterfind` and paths do not.
    return [
        item
        for group in element.iter("{DAV:}propstat")
        if " 2" in group.findtext("{DAV:}status", " 200")
        for properties in group.findall("{DAV:}prop")
        for item in properties
    ]


def _seconds(text: str) -> float:
    try:
        time = datetime.fromisoformat(text) if text[:4].isdigit() else parsedate_to_datetime(text)
    except ValueError:
        return 0.0
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
