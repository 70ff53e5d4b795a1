"""A web page: as it was designed, in a frame that runs nothing, or as plain reading."""

import re
from collections.abc import Iterator
from dataclasses import replace
from html import escape

from pocketleaf.content import decoding
from pocketleaf.previews.markup import targets
from pocketleaf.previews.markup.long_html import long_html
from pocketleaf.previews.markup.sanitise import attributes_of
from pocketleaf.previews.preview import Choice, Preview, View, Viewing

MAX_STYLESHEETS = 8
# No scripts and no forms. With its origin, the frame's pictures are fetched as the signed-in person.
SANDBOX = (
    "allow-same-origin allow-popups allow-popups-to-escape-sandbox allow-top-navigation-by-user-activation"
)

_ELEMENT = re.compile(r"<(a|img|link)( [^<>]*)>")
_REMOTE_IMAGE = re.compile(r"""(<img\b[^<>]{0,500}\bsrc=|url\()["']?(https?:)?//""", re.IGNORECASE)
_IMPORT = re.compile(r"""@import\s+(?:url\()?["']?([^"')\s;]{1,500})["']?\)?\s*;""")
_OPENING = '<!doctype html><meta charset="utf-8"><style>img,svg{max-width:100%}img{height:auto}</style>'


def show(viewing: Viewing) -> View:
    text = decoding.run("web_page.html", viewing.file)
    # A frame can't be scrolled to a match.
    reading = viewing.options.get("view", "reader" if viewing.find else "") == "reader"
    choices = [
        Choice("Page", viewing.url(view="page", part=None), not reading),
        Choice("Reader", viewing.url(view="reader"), reading),
    ]
    if reading:
        return replace(long_html(viewing, text), choices=choices)
    allowed = viewing.options.get("images") == "1"
    held = 0 if allowed else len(_REMOTE_IMAGE.findall(text))
    data = {
        "name": viewing.file.location.name,
        "source": viewing.links.rendition(viewing.file.location, form="page", images=int(allowed)),
        "sandbox": SANDBOX,
        "held_images": held,
        "load_images": viewing.url(images=1) if held else None,
    }
    return View("previews/html.html", data, choices=choices)


def framed(viewing: Viewing) -> str:
    allowance = iter(range(MAX_STYLESHEETS))

    def relink(tag: re.Match[str]) -> str:
        attributes = attributes_of(tag[2])
        if tag[1] == "link":
            address = attributes.get("href", "") if attributes.get("rel") == "stylesheet" else ""
            return f"<style>{_rules(address, viewing, allowance)}</style>"
        attributes |= _link(attributes, viewing) if tag[1] == "a" else _image(attributes, viewing)
        return "".join(
            [f"<{tag[1]}", *(f' {key}="{escape(value)}"' for key, value in attributes.items()), ">"]
        )

    return _OPENING + _ELEMENT.sub(relink, decoding.run("web_page.html", viewing.file))


def _link(attributes: dict[str, str], viewing: Viewing) -> dict[str, str]:
    address = attributes.get("href", "").strip()
    if not address or address.startswith("#"):
        return {}
    url = targets.link_url(address, viewing)
    target = "_blank" if targets.is_remote(address) else "_top"
    return {"href": url, "target": target, "rel": "noopener noreferrer"} if url else {"href": "#"}


def _image(attributes: dict[str, str], viewing: Viewing) -> dict[str, str]:
    address = attributes.get("src", "").strip()
    location = targets.locate(address, viewing) if address and not targets.is_remote(address) else None
    return {"src": targets.image_url(location, viewing)} if location else {}


def _rules(address: str, viewing: Viewing, allowance: Iterator[int]) -> str:
    """The rules of a stylesheet in the source, with those that it imports."""
    location = None if targets.is_remote(address) else targets.locate(address, viewing)
    wanted = location and location.suffix == ".css" and next(allowance, None) is not None
    file = viewing.file.sibling(f"/{location.path}") if location and wanted else None
    if file is None:
        return ""
    rules = (file.text or "").replace("<", r"\3c ")
    return _IMPORT.sub(lambda other: _rules(other[1], replace(viewing, file=file), allowance), rules)


PREVIEW = Preview({".html", ".htm", ".xhtml"}, show, label="Page", framed=framed)
