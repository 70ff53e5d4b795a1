"""EPUB: the chapters in reading order."""

import re
from functools import lru_cache
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

from pocketleaf.content.decoders import archive, member_address
from pocketleaf.content.file import MAX_TEXT_BYTES, File
from pocketleaf.content.html import html_to_text
from pocketleaf.content.text import decode, one_line
from pocketleaf.errors import Unreadable
from pocketleaf.model import Location

READS = "an EPUB book"

_SELF_CLOSED = re.compile(r"<(?!br|hr|img)([a-z][\w:]*)(\s[^<>]*)?/>")
_SVG_IMAGE = re.compile(r"<svg\b[^<>]*>\s*<image\b[^<>]*?href=(\"[^\"]*\")[^<>]*>.*?</svg>", re.DOTALL)
_ADDRESS = re.compile(r"""\b(src|href)=(["'])(?![a-z]+:|#)([^"'#]+)""")
_ANCHOR = re.compile(r"""<a\b[^<>]*href=["']([^"']*)["'][^<>]*>(.*?)</a>""", re.DOTALL)


@lru_cache(maxsize=1)
def contents(file: File) -> dict[str, Any]:
    """`chapters` maps each one's path to its title, which may be empty."""
    container = archive.xml(file, "META-INF/container.xml")
    package_path = container.findall(".//{*}rootfile")[0].attrib["full-path"]
    package = archive.xml(file, package_path)
    items = package.findall(".//{*}item")
    paths = {item.get("id"): _resolve(package_path, item.get("href", "")) for item in items}
    titles: dict[str, str] = {}
    for item in items:
        path = paths[item.get("id")]
        for address, title in _navigation(file, path, item):
            titles.setdefault(_resolve(path, address), one_line(title, 80))
    spine = [
        paths[item.get("idref")] for item in package.findall(".//{*}itemref") if item.get("idref") in paths
    ]
    locks = unquote(_text(file, "META-INF/encryption.xml"))
    if any(f'"{path}"' in locks for path in spine):
        raise Unreadable("It is locked by its seller's copy protection.")
    return {
        "title": one_line(package.findtext(".//{*}title") or ""),
        "author": one_line(package.findtext(".//{*}creator") or ""),
        "chapters": {path: titles.get(path, "") for path in spine},
    }


def chapter(file: File, path: str) -> str:
    """As HTML, to which XHTML's `<title/>` would be a title that never ends."""
    numbers = {other: number for number, other in enumerate(contents(file)["chapters"], 1)}

    def relink(found: re.Match[str]) -> str:
        target = _resolve(path, found[3])
        address = f"?chapter={numbers[target]}" if target in numbers else member_address(target)
        return f"{found[1]}={found[2]}{address}"

    xhtml = _SVG_IMAGE.sub(r'<img src=\1 alt="">', _text(file, path)[:MAX_TEXT_BYTES])
    return _SELF_CLOSED.sub(r"<\1\2></\1>", _ADDRESS.sub(relink, xhtml))


def texts(file: File) -> list[str]:
    return [html_to_text(chapter(file, path)) for path in contents(file)["chapters"]]


def _navigation(file: File, path: str, item: ElementTree.Element) -> list[tuple[str, str]]:
    if "nav" in item.get("properties", "").split():
        return [(address, html_to_text(label)) for address, label in _ANCHOR.findall(_text(file, path))]
    if not path.endswith(".ncx"):
        return []
    return [
        (content.get("src", ""), point.findtext(".//{*}text") or "")
        for point in archive.xml(file, path).findall(".//{*}navPoint")
        for content in point.findall("{*}content")
    ]


def _resolve(base: str, address: str) -> str:
    location = Location("", base).resolve(unquote(address.partition("#")[0]))
    return location.path if location else ""


def _text(file: File, path: str) -> str:
    return decode(archive.member(file, path) or b"") or ""
