"""Works out where a document's links, `[[wiki links]]` and images lead."""

import re
from urllib.parse import parse_qsl, unquote

from pocketleaf.content import logseq
from pocketleaf.content.link_resolver import LinkResolver
from pocketleaf.content.vault import is_logseq
from pocketleaf.model import Location
from pocketleaf.rendering.pictures import WIDTHS
from pocketleaf.rendering.sanitise import ID_PREFIX, slug
from pocketleaf.rendering.view import ViewRequest

# The mark of an embed, the target with its `#heading`, and the label. In a table the bar is escaped.
WIKI_LINK = re.compile(r"(!?)\[\[([^\[\]|\n]+?)(?:\\?\|([^\[\]\n]*))?\]\]")

_ATTACHMENT = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|heic|pdf|mp[34]|m4a|mov|webm|wav|canvas|base)$", re.IGNORECASE
)
_REMOTE = re.compile(r"(https?:)?//", re.IGNORECASE)
_SCHEME = re.compile(r"[a-z][a-z\d+.-]*:", re.IGNORECASE)


def is_remote(address: str) -> bool:
    return bool(_REMOTE.match(address))


def locate(address: str, request: ViewRequest) -> Location | None:
    """Return the file that a relative address or a wiki link names."""
    resolver = request.resolver or LinkResolver(lambda name: _in_same_folder(name, request))
    path = address.partition("#")[0]
    if path.startswith("wiki:"):
        return resolver.resolve(unquote(path.removeprefix("wiki:")), request.file.location, by_name=True)
    if not path or is_remote(path) or _SCHEME.match(path):
        return None
    path = unquote(path.partition("?")[0]).replace("\\", "/")
    if not request.resolver:
        return request.file.location.resolve(path)
    return resolver.resolve(path, request.file.location, by_name=False)


def new_note_url(address: str, request: ViewRequest | None) -> str | None:
    """Return the editor's URL for the note that a wiki link lacks, where its app would make it."""
    if not request or not address.startswith("wiki:"):
        return None
    name, vault = (
        unquote(address.partition("#")[0].removeprefix("wiki:")).strip().removesuffix(".md"),
        request.vault,
    )
    if _ATTACHMENT.search(name) or logseq.is_block_id(name):
        return None
    if vault and is_logseq(vault):
        name = vault.file_stems(name)[0]
    if "/" in name and not name.startswith(("./", "../")):
        name = f"/{vault.outer(name) if vault else name}"
    elif "/" not in name and vault and vault.new_notes is not None:
        name = f"/{vault.outer(vault.new_notes)}/{name}"
    note = request.file.location.resolve(f"{name}.md")
    return request.urls.to(f"/edit/{note}") if note and request.may_create(note) else None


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
    if (
        location
        and location.suffix == ".pdf"
        and (page := re.search(r"(?:^|&)page=(\d{1,6})", unquote(fragment)))
    ):
        return request.urls.page(location, page=page[1])
    return request.urls.page(location) + anchor if location else None


def member_of(address: str) -> str:
    """Return the path in an address that a decoder wrote for a file packed inside the document."""
    return unquote(address.removeprefix("?member=")) if address.startswith("?member=") else ""


def image_url(location: Location, request: ViewRequest, **options: object) -> str:
    return request.urls.rendition(location, **options, width=WIDTHS[1])


def _in_same_folder(name: str, request: ViewRequest) -> list[Location]:
    file = request.file.sibling(name)
    return [file.location] if file else []
