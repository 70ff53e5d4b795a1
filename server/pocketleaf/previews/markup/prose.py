"""Markdown or HTML from a file, made safe and fit to read on a phone. Show it inside `class="prose"`."""

import re
from collections import Counter
from dataclasses import replace
from html import escape
from typing import Any
from urllib.parse import unquote

from markupsafe import Markup

from pocketleaf.content.note import MARKDOWN_SUFFIXES, Note
from pocketleaf.model import Location
from pocketleaf.previews import image
from pocketleaf.previews.markup import blocks, targets
from pocketleaf.previews.markup.dialect import to_html
from pocketleaf.previews.markup.embeds import excerpt
from pocketleaf.previews.markup.matches import Marker
from pocketleaf.previews.markup.sanitise import ID_PREFIX, attributes_of, sanitise, slug
from pocketleaf.previews.preview import Heading, View, Viewing

MAX_EMBEDS = 20
MAX_EMBED_LENGTH = 32 * 1024

_CODE = re.compile(
    r'<pre\b[^>]*>(.*?)</pre>|<code class="language-math( display)?">([^<]*)</code>', re.DOTALL
)
_LANGUAGE = re.compile(r'\s*<code[^>]* class="language-([^" ]+)')
_HEADING = re.compile(r"<h([1-6])\b([^>]*)>(.*?)</h\1>", re.DOTALL)
_ELEMENT = re.compile(r"<(a|img|input|table)\b[^>]*>|</table>")
_BLOCK_TAG = re.compile(r"(</?(?:p|li|td|th|h[1-6]|ul|ol|div|dd|dt|blockquote|summary|figcaption)\b[^>]*>)")
_LINK = re.compile(r"<a href.*?</a>", re.DOTALL)
_INLINE_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml)[;,]")


def markdown_html(text: str, viewing: Viewing | None = None) -> Markup:
    """Without a `viewing`, links to other files are plain words."""
    return Prose(viewing).markdown(text)


class Prose:
    """One for each page, so that its pieces share an outline and a first match."""

    def __init__(self, viewing: Viewing | None = None) -> None:
        self.marker = Marker(viewing.find if viewing else None)
        self.outline: list[Heading] = []
        self.remote_images = viewing is not None and viewing.options.get("images") == "1"
        self.held_images = 0
        self._viewing = viewing
        self._anchors: Counter[str] = Counter()
        self._embeds = 0

    def markdown(self, text: str) -> Markup:
        return self.html(to_html(text))

    def html(self, html: str) -> Markup:
        return self.marker.html(Markup(self._finish(html, self._viewing)))

    def view(self, template: str, **data: Any) -> View:
        load = self._viewing.url(images=1) if self._viewing and self.held_images else None
        outline = self.outline if len(self.outline) > 1 else ()
        data = {"window": None, "load_images": load, "held_images": self.held_images} | data
        return View(template, data, outline, self.remote_images)

    def _finish(self, html: str, viewing: Viewing | None) -> str:
        html = _CODE.sub(_code, sanitise(html)).replace("<p></p>", "")
        if viewing is self._viewing:
            html = _HEADING.sub(self._heading, html)
        return _widen_lone_links(_ELEMENT.sub(lambda tag: self._element(tag, viewing), html))

    def _heading(self, heading: re.Match[str]) -> str:
        level, given, inner = heading.groups()
        text = " ".join(blocks.plain_text(inner).split())
        name = slug(text)
        anchor = ID_PREFIX + (f"{name}-{self._anchors[name]}" if self._anchors[name] else name)
        self._anchors[name] += 1
        if text:
            self.outline.append(Heading(int(level), text, f"#{anchor}"))
        own = attributes_of(given).get("id", anchor)
        kept = "" if own == anchor else f'<span id="{own}"></span>'
        return f'<h{level} id="{anchor}">{kept}{inner}</h{level}>'

    def _element(self, tag: re.Match[str], viewing: Viewing | None) -> str:
        attributes = attributes_of(tag[0])
        match tag[1]:
            case "a":
                return _link(attributes, viewing)
            case "img":
                return self._image(attributes, viewing)
            case "input":
                return _task(attributes)
            case "table":
                return f'<div class="scroller" tabindex="0">{tag[0]}'
        return "</table></div>"

    def _image(self, attributes: dict[str, str], viewing: Viewing | None) -> str:
        address = attributes.pop("src", "").strip()
        label = escape(attributes.setdefault("alt", "") or "Image")
        if targets.is_remote(address):
            if not self.remote_images:
                self.held_images += 1
                return f'<span class="held-image">{label}</span>'
        elif not _INLINE_IMAGE.match(address):
            if viewing and (inner := targets.member_of(address)):
                return _picture(targets.image_url(viewing.file.location, viewing, member=inner), attributes)
            location = targets.locate(address, viewing) if viewing and address else None
            if not viewing or not location:
                return f'<span class="held-image">{label}</span>'
            if address.startswith("wiki:") and location.suffix not in image.PREVIEW.suffixes:
                return self._embed(location, address, label, viewing)
            address = targets.image_url(location, viewing)
        return _picture(address, attributes)

    def _embed(self, location: Location, address: str, label: str, viewing: Viewing) -> str:
        """A note within a note, one level deep. Any other file is a link."""
        link = f"{_link({'href': address}, viewing)}{label}</a>"
        if (
            location.suffix not in MARKDOWN_SUFFIXES
            or viewing is not self._viewing
            or self._embeds >= MAX_EMBEDS
        ):
            return link
        self._embeds += 1
        file = viewing.file.sibling(f"/{location.path}")
        text = file and excerpt(Note.parse(file.text or "").body, unquote(address.partition("#")[2]))
        if not file or not text or len(text) > MAX_EMBED_LENGTH:
            return link
        html = self._finish(to_html(text), replace(viewing, file=file))
        return f'<div class="embed"><div>{link}</div>{html}</div>'


def _code(code: re.Match[str]) -> str:
    if code[1] is None:
        return blocks.formula(blocks.plain_text(code[3]), display=bool(code[2]))
    language = _LANGUAGE.match(code[1])
    return blocks.code_block(blocks.plain_text(code[1]), language[1] if language else "")


def _link(attributes: dict[str, str], viewing: Viewing | None) -> str:
    address = attributes.get("href", "").strip()
    url = targets.link_url(address, viewing)
    kept = {
        "href": url,
        "id": attributes.get("id") or attributes.get("name"),
        "title": attributes.get("title"),
    }
    if address and not url:
        kept |= {"class": "missing", "title": "This link leads to no file"}
    elif targets.is_remote(address):
        # The installed app has no Back button, so another site opens in a view that can be closed.
        kept |= {"target": "_blank", "rel": "noopener noreferrer"}
    return _tag("a", {name: value for name, value in kept.items() if value})


def _picture(url: str, attributes: dict[str, str]) -> str:
    return _tag("img", {"src": url, **attributes, "loading": "lazy", "referrerpolicy": "no-referrer"})


def _task(attributes: dict[str, str]) -> str:
    if attributes.get("type") != "checkbox":
        return ""
    classes, label = ("task done", "Done") if "checked" in attributes else ("task", "To do")
    name = f' data-task="{escape(attributes["value"])}"' if "value" in attributes else ""
    return f'<span class="{classes}"{name} role="img" aria-label="{label}"></span>'


def _tag(name: str, attributes: dict[str, str]) -> str:
    return "".join([f"<{name}", *(f' {key}="{escape(value)}"' for key, value in attributes.items()), ">"])


def _widen_lone_links(html: str) -> str:
    """A link with no words around it is tapped like a button, so it gets a button's height."""
    pieces = _BLOCK_TAG.split(html)
    for index in range(0, len(pieces), 2):
        if "<a href" in pieces[index]:
            in_text = index and re.match(r"<(p|li|td|th)\b", pieces[index - 1])
            if not in_text or not re.search(r"[^\W_]", blocks.plain_text(_LINK.sub("", pieces[index]))):
                pieces[index] = pieces[index].replace("<a href", '<a class="lone" href')
    return "".join(pieces)
