"""A web page is shown as it was designed, in a frame that runs nothing, or as plain reading."""

import re
from collections.abc import Iterator
from dataclasses import replace

import nh3

from pocketleaf.content.decoding import Decoder
from pocketleaf.content.file import File
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes.filetype import DOCUMENT, FileType
from pocketleaf.rendering import link_targets
from pocketleaf.rendering.sanitise import attributes_of, html_to_text, limit_depth, start_tag
from pocketleaf.rendering.view import Choice, View, ViewRequest

MAX_BYTES = 16 << 20
MAX_STYLESHEETS = 8
# No scripts and no forms. With its origin, the frame's pictures are fetched as the signed-in person.
SANDBOX = (
    "allow-same-origin allow-popups allow-popups-to-escape-sandbox allow-top-navigation-by-user-activation"
)

_ELEMENT = re.compile(r"<(a|img|link)( [^<>]*)>")
_REMOTE_IMAGE = re.compile(r"""(<img\b[^<>]{0,500}\bsrc=|url\()["']?(https?:)?//""", re.IGNORECASE)
_IMPORT = re.compile(r"""@import\s+(?:url\()?["']?([^"')\s;]{1,500})["']?\)?\s*;""")
_OPENING = '<!doctype html><meta charset="utf-8"><style>img,svg{max-width:100%}img{height:auto}</style>'
_TAGS = (
    "style link main section tfoot font "
    "svg g path rect circle ellipse line polyline polygon text tspan defs linearGradient stop"
)
_ATTRIBUTES = (
    "align alt bgcolor border cellpadding cellspacing class color colspan dir height hidden href id lang "
    "name open rel rowspan src start style title valign width "
    "cx cy d dx dy fill fill-rule font-size offset opacity points r rx ry stop-color stroke stroke-width "
    "text-anchor transform viewBox x x1 x2 y y1 y2"
)

_decoder = Decoder("a web page")


def show(request: ViewRequest) -> View:
    from pocketleaf.rendering.prose import show_document

    text = _read_html(request.file)
    # A frame can't be scrolled to a match.
    reading = request.options.get("view", "reader" if request.find else "") == "reader"
    choices = [
        Choice("Page", request.url(view="page", part=None), not reading),
        Choice("Reader", request.url(view="reader"), reading),
    ]
    if reading:
        return replace(show_document(request, text), choices=choices)
    allowed = request.options.get("images") == "1"
    held = 0 if allowed else len(_REMOTE_IMAGE.findall(text))
    data = {
        "name": request.file.location.name,
        "source": request.urls.rendition(request.file.location, form="page", images=int(allowed)),
        "sandbox": SANDBOX,
        "held_images": held,
        "load_images": request.url(images=1) if held else None,
    }
    return View("previews/html.html", data, choices=choices)


def render_frame(request: ViewRequest) -> str:
    allowance = iter(range(MAX_STYLESHEETS))

    def relink(tag: re.Match[str]) -> str:
        attributes = attributes_of(tag[2])
        if tag[1] == "link":
            address = attributes.get("href", "") if attributes.get("rel") == "stylesheet" else ""
            return f"<style>{_rules(address, request, allowance)}</style>"
        attributes |= _link(attributes, request) if tag[1] == "a" else _image(attributes, request)
        return start_tag(tag[1], attributes)

    return _OPENING + _ELEMENT.sub(relink, _read_html(request.file))


def _link(attributes: dict[str, str], request: ViewRequest) -> dict[str, str]:
    address = attributes.get("href", "").strip()
    if not address or address.startswith("#"):
        return {}
    url = link_targets.link_url(address, request)
    target = "_blank" if link_targets.is_remote(address) else "_top"
    return {"href": url, "target": target, "rel": "noopener noreferrer"} if url else {"href": "#"}


def _image(attributes: dict[str, str], request: ViewRequest) -> dict[str, str]:
    location = link_targets.locate(attributes.get("src", "").strip(), request)
    return {"src": link_targets.image_url(location, request)} if location else {}


def _rules(address: str, request: ViewRequest, allowance: Iterator[int]) -> str:
    """Return the rules of a stylesheet in the source, with those that it imports."""
    location = link_targets.locate(address, request)
    wanted = location and location.suffix == ".css" and next(allowance, None) is not None
    file = request.file.sibling(f"/{location.path}") if location and wanted else None
    if file is None:
        return ""
    rules = (file.text or "").replace("<", r"\3c ")
    return _IMPORT.sub(lambda other: _rules(other[1], replace(request, file=file), allowance), rules)


@_decoder
def _read_html(file: File) -> str:
    """Return the page with its styles, but no forms, redirects or prefetching, nor any script."""
    source = file.decode(file.read_all(MAX_BYTES))
    if source is None:
        raise Unreadable("It is not text.")
    return nh3.clean(
        limit_depth(source),
        tags=nh3.ALLOWED_TAGS - {"area", "map"} | set(_TAGS.split()),
        clean_content_tags={"script", "title", "template"},
        attributes={"*": set(_ATTRIBUTES.split())},
        link_rel=None,
        url_schemes={"http", "https", "mailto", "tel", "data"},
    )


@_decoder
def _read_text(file: File) -> str:
    return html_to_text(_read_html(file))


TYPES = (
    FileType(".html .htm .xhtml", DOCUMENT, show, _read_text, render_frame=render_frame, view_name="Page"),
)
