"""Works out where a document's links, `[[wiki links]]` and images lead."""

import re
from collections.abc import Callable, Iterable
from unicodedata import normalize
from urllib.parse import parse_qsl, unquote

from pocketleaf.model import Location
from pocketleaf.rendering.pictures import WIDTHS
from pocketleaf.rendering.sanitise import ID_PREFIX, slug
from pocketleaf.rendering.view import ViewRequest

# The mark of an embed, the target with its `#heading`, and the label. In a table the bar is escaped.
WIKI_LINK = re.compile(r"(!?)\[\[([^\[\]|\n]+?)(?:\\?\|([^\[\]\n]*))?\]\]")

_REMOTE = re.compile(r"(https?:)?//", re.IGNORECASE)
_SCHEME = re.compile(r"[a-z][a-z\d+.-]*:", re.IGNORECASE)


def is_remote(address: str) -> bool:
    return bool(_REMOTE.match(address))


def locate(address: str, request: ViewRequest) -> Location | None:
    """Return the file that a relative address or a wiki link names."""
    here = request.file.location
    path = address.partition("#")[0]
    if path.startswith("wiki:"):
        target = unquote(path.removeprefix("wiki:"))
        return resolve_wiki_link(
            target, here, request.files_named or (lambda name: _in_same_folder(name, request))
        )
    if not path or is_remote(path) or _SCHEME.match(path):
        return None
    path = unquote(path.partition("?")[0]).replace("\\", "/")
    location = here.resolve(path)
    if location and request.files_named and "/" not in path and location.suffix:
        # Obsidian writes a bare name for a file in any folder.
        found = request.files_named(path)
        return location if location in found else resolve_wiki_link(path, here, lambda _: found) or location
    return location


def link_url(address: str, request: ViewRequest | None) -> str | None:
    """Return the URL of a link, or None if it leads nowhere."""
    if is_remote(address) or address.lower().startswith(("mailto:", "tel:")):
        return address
    path, _, fragment = address.partition("#")
    anchor = f"#{ID_PREFIX}{slug(unquote(fragment.rpartition('#')[2]))}" if fragment else ""
    if re.fullmatch(r"L\d+(-L?\d+)?", fragment):
        anchor = f"#{fragment.partition('-')[0]}"
    if path in ("", "wiki:"):
        return anchor or None
    if request is None:
        return None
    if path.startswith(("?chapter=", "?member=")):
        return request.urls.page(request.file.location, **dict(parse_qsl(path[1:])[:1])) + anchor
    if path.startswith("tag:"):
        return request.urls.search(unquote(path.removeprefix("tag:")))
    location = locate(address, request)
    return request.urls.page(location) + anchor if location else None


def member_of(address: str) -> str:
    """Return the path in an address that a decoder wrote for a file packed inside the document."""
    return unquote(address.removeprefix("?member=")) if address.startswith("?member=") else ""


def image_url(location: Location, request: ViewRequest, **options: object) -> str:
    return request.urls.rendition(location, **options, width=WIDTHS[1])


def _in_same_folder(name: str, request: ViewRequest) -> list[Location]:
    file = request.file.sibling(name)
    return [file.location] if file else []


def resolve_wiki_link(
    target: str, origin: Location, named: Callable[[str], Iterable[Location]]
) -> Location | None:
    """Look in Obsidian's order: from the root, in the note's own folder, then for the shortest path."""
    target = target.strip()
    for path in (f"{target}.md", target):
        candidates = sorted(named(path.rpartition("/")[2]), key=lambda found: (len(found.parts), found.path))
        from_root = None if path.startswith(("./", "../")) else origin.resolve(f"/{path}")
        for wanted in filter(None, (from_root, origin.resolve(path))):
            if wanted in candidates:
                return wanted
            if same := [found for found in candidates if _fold(found.path) == _fold(wanted.path)]:
                return same[0]
        if ending := [found for found in candidates if _fold(found.path).endswith(_fold(f"/{path}"))]:
            return ending[0]
    return None


def _fold(path: str) -> str:
    return normalize("NFC", path).casefold()
