"""Makes HTML from a file safe. All such HTML passes through here.

What comes out is regular: every element is closed, every value is in double quotes, and `<` and `>`
stand only for tags. The steps after it rely on that.
"""

import re
from html import unescape

import nh3

from pocketleaf.content.html import limit_depth

ID_PREFIX = "h-"

_TAGS = (nh3.ALLOWED_TAGS | {"input", "section", "tfoot"}) - {
    "area",
    "map",
    "nav",
    "header",
    "footer",
    "aside",
}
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
_CLASS = re.compile(r"language-[\w+#.-]{1,30}|callout(-\w{1,12})?|footnotes|task-list-item|plain|display")
_ATTRIBUTE = re.compile(r' ([\w-]+)="([^"]*)"')


def slug(text: str) -> str:
    """Return the anchor that GitHub gives a heading, so that links written for it work."""
    return re.sub(r"[^\w -]", "", text.strip().lower()).replace(" ", "-")


def attributes_of(tag: str) -> dict[str, str]:
    return {name: unescape(value) for name, value in _ATTRIBUTE.findall(tag)}


def _checked(tag: str, name: str, value: str) -> str | None:
    if name == "class":
        return " ".join(filter(_CLASS.fullmatch, value.split())) or None
    return ID_PREFIX + slug(value) if name in ("id", "name") else value


_cleaner = nh3.Cleaner(
    tags=_TAGS,
    clean_content_tags={"script", "style", "title", "template", "textarea", "select"},
    attributes=_ATTRIBUTES,
    attribute_filter=_checked,
    link_rel=None,
    url_schemes={"http", "https", "mailto", "tel", "data", "wiki", "tag", "cid"},
)


def sanitise(html: str) -> str:
    return _cleaner.clean(limit_depth(html))
