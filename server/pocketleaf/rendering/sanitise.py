"""Makes HTML from a file safe, or takes the words out of it. All such HTML passes through here.

Sanitised HTML is regular: every element is closed, every value is in double quotes, and `<` and `>`
stand only for tags. The steps after it rely on that.
"""

import re
from collections import Counter
from html import escape, unescape

import nh3

from pocketleaf.content.html_tags import ALLOWED_TAGS

ID_PREFIX = "h-"
MAX_DEPTH = 500

_ATTRIBUTES = {
    "*": {"id", "class", "dir"},
    "a": {"href", "name", "title"},
    "abbr": {"title"},
    "details": {"open"},
    "img": {"src", "alt", "title", "width"},
    "input": {"type", "checked", "value"},
    "ol": {"start", "reversed"},
    "p": {"align"},
    "div": {"align"},
    "td": {"align", "colspan", "rowspan"},
    "th": {"align", "colspan", "rowspan"},
}
# Those that the previews' own markup uses. They style text in place and do nothing else.
_CLASS = re.compile(
    r"language-[\w+#.-]{1,30}|callout(-\w{1,12})?|footnotes|task-list-item|plain|display|reference"
)
_ATTRIBUTE = re.compile(r' ([\w-]+)="([^"]*)"')
_BLOCKS = {"p", "div", "br", "li", "tr", "td", "th", "dt", "dd", "pre", "h1", "h2", "h3", "h4", "h5", "h6"}
_to_text = nh3.Cleaner(tags=_BLOCKS, attributes={"*": set()}, clean_content_tags={"script", "style", "title"})
_TAG = re.compile(r"<(/?)([a-zA-Z][\w-]*+)[^<>]*+>")
# These nest. The others, such as `p`, `li` and `img`, often have no end tag.
_NESTING = frozenset(
    {"div", "span", "section", "blockquote", "ul", "ol", "dl", "b", "i", "em", "strong", "font"}
)


def slug(text: str) -> str:
    """Return the anchor that GitHub gives a heading, so that links written for it work."""
    return re.sub(r"[^\w -]", "", text.strip().lower()).replace(" ", "-")


def attributes_of(tag: str) -> dict[str, str]:
    return {name: unescape(value) for name, value in _ATTRIBUTE.findall(tag)}


def start_tag(name: str, attributes: dict[str, str]) -> str:
    return "".join([f"<{name}", *(f' {key}="{escape(value)}"' for key, value in attributes.items()), ">"])


def _checked(tag: str, name: str, value: str) -> str | None:
    if name == "class":
        return " ".join(filter(_CLASS.fullmatch, value.split())) or None
    return ID_PREFIX + slug(value) if name in ("id", "name") else value


_cleaner = nh3.Cleaner(
    tags=set(ALLOWED_TAGS),
    clean_content_tags={"script", "style", "title", "template", "textarea", "select"},
    attributes=_ATTRIBUTES,
    attribute_filter=_checked,
    link_rel=None,
    url_schemes={"http", "https", "mailto", "tel", "data", "wiki", "tag", "cid"},
)


def sanitise(html: str) -> str:
    return _cleaner.clean(limit_depth(html))


def html_to_text(html: str) -> str:
    return unescape(re.sub(r"(?:<[^>]*>\s*)+", "\n", _to_text.clean(limit_depth(html)))).strip()


def limit_depth(html: str) -> str:
    """Drop the tags that nest deeper than a browser shows, as parse time grows with the depth squared."""
    depths: Counter[str] = Counter()

    def kept(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        if name not in _NESTING:
            return tag[0]
        before = depths[name]
        depths[name] = max(before + (-1 if tag[1] else 1), 0)
        return tag[0] if max(before, depths[name]) <= MAX_DEPTH else " "

    return _TAG.sub(kept, html) if html.count("<") > 4 * MAX_DEPTH else html
