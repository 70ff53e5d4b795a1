"""Where the links and images of a document lead."""

import re
from urllib.parse import parse_qsl, unquote

from pocketleaf.content import wiki
from pocketleaf.model import Location
from pocketleaf.previews.markup.sanitise import ID_PREFIX, slug
from pocketleaf.previews.preview import Viewing

IMAGE_WIDTH = 1280

_REMOTE = re.compile(r"(https?:)?//", re.IGNORECASE)
_SCHEME = re.compile(r"[a-z][a-z\d+.-]*:", re.IGNORECASE)


def is_remote(address: str) -> bool:
    return bool(_REMOTE.match(address))


def locate(address: str, viewing: Viewing) -> Location | None:
    """The file that a relative address or a wiki link names."""
    here = viewing.file.location
    path = address.partition("#")[0]
    if path.startswith("wiki:"):
        target = unquote(path.removeprefix("wiki:"))
        return wiki.resolve(target, here, viewing.named or (lambda name: _beside(name, viewing)))
    if _SCHEME.match(path):
        return None
    path = unquote(path.partition("?")[0]).replace("\\", "/")
    location = here.resolve(path)
    if location and viewing.named and "/" not in path and location.suffix:
        # Obsidian writes a bare name for a file in any folder.
        found = viewing.named(path)
        return location if location in found else wiki.resolve(path, here, lambda _: found) or location
    return location


def link_url(address: str, viewing: Viewing | None) -> str | None:
    """None for a link that leads nowhere."""
    if is_remote(address) or address.lower().startswith(("mailto:", "tel:")):
        return address
    path, _, fragment = address.partition("#")
    anchor = f"#{ID_PREFIX}{slug(unquote(fragment.rpartition('#')[2]))}" if fragment else ""
    if re.fullmatch(r"L\d+(-L?\d+)?", fragment):
        anchor = f"#{fragment.partition('-')[0]}"
    if path in ("", "wiki:"):
        return anchor or None
    if viewing is None:
        return None
    if path.startswith(("?chapter=", "?member=")):
        return viewing.links.page(viewing.file.location, **dict(parse_qsl(path[1:])[:1])) + anchor
    if path.startswith("tag:"):
        return viewing.links.search(unquote(path.removeprefix("tag:")))
    location = locate(address, viewing)
    return viewing.links.page(location) + anchor if location else None


def member_of(address: str) -> str:
    """The path in an address that a decoder wrote for a file packed inside the document."""
    return unquote(address.removeprefix("?member=")) if address.startswith("?member=") else ""


def image_url(location: Location, viewing: Viewing, **options: object) -> str:
    return viewing.links.rendition(location, **options, width=IMAGE_WIDTH)


def _beside(name: str, viewing: Viewing) -> list[Location]:
    file = viewing.file.sibling(name)
    return [file.location] if file else []
