"""Takes the words out of HTML that may be hostile, and bounds its depth."""

import re
from collections import Counter
from html import unescape

import nh3

MAX_DEPTH = 500

_BLOCKS = {"p", "div", "br", "li", "tr", "td", "th", "dt", "dd", "pre", "h1", "h2", "h3", "h4", "h5", "h6"}
_cleaner = nh3.Cleaner(tags=_BLOCKS, attributes={"*": set()}, clean_content_tags={"script", "style", "title"})
_TAG = re.compile(r"<(/?)([a-zA-Z][\w-]*+)[^<>]*+>")
# These nest. The others, such as `p`, `li` and `img`, often have no end tag.
_NESTING = frozenset(
    {"div", "span", "section", "blockquote", "ul", "ol", "dl", "b", "i", "em", "strong", "font"}
)


def html_to_text(html: str) -> str:
    return unescape(re.sub(r"(?:<[^>]*>\s*)+", "\n", _cleaner.clean(limit_depth(html)))).strip()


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
