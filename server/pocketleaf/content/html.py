"""The words of an HTML page."""

import re
from html import unescape

import nh3

_BLOCKS = {"p", "div", "br", "li", "tr", "td", "th", "dt", "dd", "pre", "h1", "h2", "h3", "h4", "h5", "h6"}
# The cleaner would drop a drawing with its labels.
_DRAWN = re.compile(r"<(/?)(?:svg|text)\b")
_cleaner = nh3.Cleaner(tags=_BLOCKS, attributes={"*": set()}, clean_content_tags={"script", "style", "title"})


def html_to_text(html: str) -> str:
    return unescape(re.sub(r"(?:<[^>]*>\s*)+", "\n", _cleaner.clean(_DRAWN.sub(r"<\1div", html)))).strip()
