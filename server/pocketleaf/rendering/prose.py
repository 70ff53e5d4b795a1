"""Makes Markdown, HTML or plain text safe and fit to read on a phone, inside `class="prose"`."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial
from html import escape
from typing import Any
from urllib.parse import unquote

from markupsafe import Markup

from pocketleaf.content import logseq
from pocketleaf.content.file import File
from pocketleaf.content.note import MARKDOWN_SUFFIXES, Note, plain_words
from pocketleaf.content.revisions.statements import split
from pocketleaf.content.text import reveal_invisible
from pocketleaf.content.vault import is_logseq
from pocketleaf.content.vault_note import VaultNote, without_comments
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes.registry import is_picture
from pocketleaf.model import Location
from pocketleaf.rendering import base_card, code_blocks, link_targets, seeking
from pocketleaf.rendering.markdown import excerpt, to_html
from pocketleaf.rendering.matches import Marker
from pocketleaf.rendering.sanitise import ID_PREFIX, attributes_of, html_to_text, sanitise, slug, start_tag
from pocketleaf.rendering.unshown import unshown_statements
from pocketleaf.rendering.view import Heading, Pager, View, ViewRequest

PART_LENGTH = 200_000
MAX_EMBEDS = 20
MAX_EMBED_LENGTH = 32 * 1024

_CODE = re.compile(
    r'<pre\b[^>]*>(.*?)</pre>|<code class="language-math( display)?">([^<]*)</code>', re.DOTALL
)
_LANGUAGE = re.compile(r'\s*<code[^>]* class="language-([^" ]+)')
_HEADING = re.compile(r"<h([1-6])\b([^>]*)>(.*?)</h\1>", re.DOTALL)
_ELEMENT = re.compile(r"<(a|img|input|table)\b[^>]*>|</table>")
_BLOCK_TAG = re.compile(r"(</?(?:p|li|td|th|h[1-6]|ul|ol|div|dd|dt|blockquote|summary|figcaption)\b[^>]*>)")
_PART_BOUNDARY = re.compile(r"<(/?)(table|ul|ol|pre|script|style)\b|<(?:p|h[1-6]|div)\b", re.IGNORECASE)
_LINK = re.compile(r"<a href.*?</a>", re.DOTALL)
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_INLINE_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml)[;,]")
_WEB_ADDRESS = re.compile(r"""(https?://[^\s<>"]*[^\s<>"'.,;:!?)\]])""")
_LINK_IN_VALUE = re.compile(rf"(\[\[[^\[\]\n]+\]\]|\[[^\[\]\n]+\]\([^()\s]+\)|{_WEB_ADDRESS.pattern[1:-1]})")


class Prose:
    """A Prose renders the texts of one page, so that they share an outline and a first match.

    Without a request, links to other files are plain words.
    """

    def __init__(self, request: ViewRequest | None = None, *, reveal: bool = False) -> None:
        self.marker = Marker(request.find if request else None)
        self.outline: list[Heading] = []
        self.remote_images = request is not None and request.options.get("images") == "1"
        self.held_images = 0
        self._request = request
        self._reveal = reveal or bool(request and request.reveal)
        self._anchors: Counter[str] = Counter()
        self._embeds = 0
        self._notes: dict[Location, File | None] = {}

    def markdown(self, text: str) -> Markup:
        if not self._reveal:
            return self.html(_to_html(text, self._request))
        breaks = bool(self._request and self._request.breaks_lines)
        html = self._finish(to_html(text, reveal=True, breaks=breaks), self._request)
        html = re.sub(r'<details(?![^>]* open="")', "<details open", html)
        return self.marker.html(Markup(reveal_invisible(html + str(unshown_statements(split(text), html)))))

    def value(self, text: str) -> Markup:
        """Render a property's value. Logseq takes it for Markdown, and Obsidian knows only links in it."""
        if self._request and is_logseq(self._request.vault):
            return Markup(re.sub(r"</?p>", "", self.markdown(text)))
        pieces = enumerate(_LINK_IN_VALUE.split(text))
        html = "".join(
            to_html(piece).strip()[3:-4] if index % 2 else escape(piece) for index, piece in pieces
        )
        return self.html(html)

    def plain(self, text: str) -> Markup:
        pieces = enumerate(map(escape, _WEB_ADDRESS.split(text)))
        linked = "".join(f'<a href="{piece}">{piece}</a>' if index % 2 else piece for index, piece in pieces)
        return self.html(f'<p class="plain">{linked}</p>')

    def html(self, html: str) -> Markup:
        return self.marker.html(Markup(self._finish(html, self._request)))

    def view(self, template: str, **data: Any) -> View:
        load = self._request.url(images=1) if self._request and self.held_images else None
        outline = self.outline if len(self.outline) > 1 else ()
        data = {"load_images": load, "held_images": self.held_images} | data
        return View(template, data, outline, self.remote_images)

    def _finish(self, html: str, request: ViewRequest | None) -> str:
        # A Base in a code block is shown as written where all has to be.
        bases = None if self._reveal else request
        html = _CODE.sub(partial(_code, bases), sanitise(html)).replace("<p></p>", "")
        if _RIGHT_TO_LEFT.search(html):  # Bullets and columns then start at the side where their words do.
            html = re.sub(r"<(ul|ol|blockquote|table)\b(?![^>]* dir=)", r'<\1 dir="auto"', html)
        if request and request.find:  # A note's own highlights are no matches.
            html = re.sub(r"<mark\b[^>]*>", '<mark class="own">', html)
        if request is self._request:
            html = _HEADING.sub(self._heading, html)
        return _widen_lone_links(_ELEMENT.sub(lambda tag: self._element(tag, request), html))

    def _heading(self, heading: re.Match[str]) -> str:
        level, given, inner = heading.groups()
        text = " ".join(code_blocks.plain_text(inner).split())
        name = slug(text)
        anchor = ID_PREFIX + (f"{name}-{self._anchors[name]}" if self._anchors[name] else name)
        self._anchors[name] += 1
        if text:
            self.outline.append(Heading(int(level), text, f"#{anchor}"))
        own = attributes_of(given).get("id", anchor)
        kept = "" if own == anchor else f'<span id="{own}"></span>'
        return f'<h{level} id="{anchor}">{kept}{inner}</h{level}>'

    def _element(self, tag: re.Match[str], request: ViewRequest | None) -> str:
        attributes = attributes_of(tag[0])
        match tag[1]:
            case "a" if attributes.get("class") == "base":
                return tag[0]  # Our own: the sanitiser lets no such class through.
            case "a":
                return _link(attributes, request)
            case "img":
                return self._image(attributes, request)
            case "input":
                return _task(attributes)
            case "table":
                return f'<div class="scroller" tabindex="0">{tag[0]}'
        return "</table></div>"

    def _image(self, attributes: dict[str, str], request: ViewRequest | None) -> str:
        address = attributes.pop("src", "").strip()
        label = escape(attributes.setdefault("alt", "") or "Image")
        if link_targets.is_remote(address):
            if not self.remote_images:
                self.held_images += 1
                return f'<span class="held-image">{label}</span>'
        elif not _INLINE_IMAGE.match(address):
            if request and (inner := link_targets.member_of(address)):
                return _picture(
                    link_targets.image_url(request.file.location, request, member=inner), attributes
                )
            location = link_targets.locate(address, request) if request else None
            if not request or not location:
                if address.startswith("wiki:") and link_targets.new_note_url(address, request):
                    return f"{_link({'href': address}, request)}{label}</a>"
                return f'<span class="held-image">{label}</span>'
            if attributes.get("class") == "reference":
                return self._reference(location, address, request)
            if location.suffix == ".base":
                view = unquote(address.partition("#")[2])
                return base_card.card(location.stem, [view] if view else [], location, request.vault)
            if address.startswith("wiki:") and not is_picture(location):
                return self._embed(location, address, label, request)
            address = link_targets.image_url(location, request)
        return _picture(address, attributes)

    def _embed(self, location: Location, address: str, label: str, request: ViewRequest) -> str:
        """Render a note within a note, one level deep. Any other file becomes a link."""
        if request.vault and is_logseq(request.vault):
            label = escape(request.vault.page_name(location))
        link = f"{_link({'href': address}, request)}{label}</a>"
        is_nested = request is not self._request
        if location.suffix not in MARKDOWN_SUFFIXES or is_nested or self._embeds >= MAX_EMBEDS:
            return link
        self._embeds += 1
        file, text = self._excerpt(location, address, request)
        if not file or not text or len(text) > MAX_EMBED_LENGTH:
            return link
        inner = replace(request, file=file)
        return f'<div class="embed"><div>{link}</div>{self._finish(_to_html(text, inner), inner)}</div>'

    def _reference(self, location: Location, address: str, request: ViewRequest) -> str:
        """Render a reference to a Logseq block as a link with the block's first words."""
        text = logseq.prose(self._excerpt(location, address, request)[1]).strip("-\n ").partition("\n")[0]
        return f"{_link({'href': address}, request)}{escape(plain_words(text) or location.stem)}</a>"

    def _excerpt(self, location: Location, address: str, request: ViewRequest) -> tuple[File | None, str]:
        if location not in self._notes and len(self._notes) < 2 * MAX_EMBEDS:
            self._notes[location] = request.file.sibling(f"/{location.path}")
        if not (file := self._notes.get(location)):
            return None, ""
        body = VaultNote.of(Note.parse(file.text or ""), location, request.vault).note.body
        # Comments go first, as one may begin before the excerpt does.
        body = body if is_logseq(request.vault) else without_comments(body, request.vault)
        return file, excerpt(body, unquote(address.partition("#")[2])) or ""


def show_document(request: ViewRequest, html: str) -> View:
    """Show an HTML document of any length, in parts that a phone lays out quickly."""
    parts, number = split_document(html), request.number("part")
    if not number and len(parts) > 1:
        number = seeking.find_match(request, lambda _: enumerate(map(html_to_text, parts), 1))
    number = min(number or 1, len(parts))
    prose = Prose(request)
    view = prose.view("previews/document.html", html=prose.html(parts[number - 1]), part=number)
    if len(parts) == 1:
        return view
    previous = request.url(part=number - 1) if number > 1 else None
    following = request.url(part=number + 1) if number < len(parts) else None
    pager = Pager(f"Part {number} of {len(parts)}", previous, following)
    return replace(view, pager=pager, matches=seeking.match_links(request, number, number + 1))


def split_document(html: str) -> list[str]:
    """Cut between blocks, and inside a table or list only if it is very long."""
    cuts, depth = [0], 0
    for block in _PART_BOUNDARY.finditer(html):
        if not block[1] and block.start() - cuts[-1] > PART_LENGTH * (4 if depth else 1):
            cuts.append(block.start())
        if block[2]:
            depth = max(depth + (-1 if block[1] else 1), 0)
    return [html[start:end] for start, end in zip(cuts, [*cuts[1:], len(html)], strict=True)]


def _to_html(markdown: str, request: ViewRequest | None) -> str:
    return to_html(markdown, request.vault, breaks=request.breaks_lines) if request else to_html(markdown)


def _code(request: ViewRequest | None, code: re.Match[str]) -> str:
    if code[1] is None:
        return code_blocks.formula(code_blocks.plain_text(code[3]), display=bool(code[2]))
    language = _LANGUAGE.match(code[1])
    if language and language[1] == "base" and request:
        with suppress(Unreadable):
            views, note = base_card.views_of(code_blocks.plain_text(code[1])), request.file.location
            return base_card.card(views[0] if views else note.stem, views[1:], note, request.vault)
    return code_blocks.code_block(code_blocks.plain_text(code[1]), language[1] if language else "")


def _link(attributes: dict[str, str], request: ViewRequest | None) -> str:
    address = attributes.get("href", "").strip()
    url = link_targets.link_url(address, request)
    kept = {
        "href": url,
        "id": attributes.get("id") or attributes.get("name"),
        "title": attributes.get("title"),
    }
    if not url and (editor := link_targets.new_note_url(address, request)):
        kept |= {"href": editor, "class": "missing", "title": "Make this note"}
    elif address and not url:
        kept |= {"class": "missing", "title": "This link leads to no file"}
    elif link_targets.is_remote(address):
        # The installed app has no Back button, so another site opens in a view that can be closed.
        kept |= {"target": "_blank", "rel": "noopener noreferrer"}
    return start_tag("a", {name: value for name, value in kept.items() if value})


def _picture(url: str, attributes: dict[str, str]) -> str:
    return start_tag("img", {"src": url, **attributes, "loading": "lazy", "referrerpolicy": "no-referrer"})


def _task(attributes: dict[str, str]) -> str:
    if attributes.get("type") != "checkbox":
        return ""
    classes, label = ("task done", "Done") if "checked" in attributes else ("task", "To do")
    name = f' data-task="{escape(attributes["value"])}"' if "value" in attributes else ""
    return f'<span class="{classes}"{name} role="img" aria-label="{label}"></span>'


def _widen_lone_links(html: str) -> str:
    """Give a button's height to a link with no words around it, as it is tapped like a button."""
    pieces = _BLOCK_TAG.split(html)
    for index in range(0, len(pieces), 2):
        if "<a href" in pieces[index]:
            in_text = index and re.match(r"<(p|li|td|th)\b", pieces[index - 1])
            if not in_text or not re.search(r"[^\W_]", code_blocks.plain_text(_LINK.sub("", pieces[index]))):
                pieces[index] = pieces[index].replace("<a href", '<a class="lone" href')
                pieces[index] = re.sub(
                    r'"lone"( href[^>]*) class="missing"', r'"lone missing"\1', pieces[index]
                )
    return "".join(pieces)
