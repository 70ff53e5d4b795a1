"""Decides which HTML tags in Markdown are markup. The others are words, as in `fix/<ticket>`."""

import re
from collections.abc import Container
from html import escape

from markdown_it import MarkdownIt
from markdown_it.common.html_re import close_tag, open_tag
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.rules_core import StateCore

_WITHOUT_END_TAG = "br col colgroup dd dt hr img input li p rp rt tbody td tfoot th thead tr wbr"
_WITH_END_TAG = (
    "a abbr acronym article b bdi bdo blockquote caption center cite code data del details dfn div dl em "
    "figcaption figure h1 h2 h3 h4 h5 h6 hgroup i ins kbd mark ol pre q rtc ruby s samp section small span "
    "strike strong sub summary sup table time tt u ul var"
)
_NEED_END_TAG = frozenset(_WITH_END_TAG.split())
ALLOWED_TAGS = _NEED_END_TAG.union(_WITHOUT_END_TAG.split())

_MARKUP = re.compile(rf"<!--(?:(?!<!--).)*?-->|{open_tag}|{close_tag}|<", re.DOTALL)
_NAME = re.compile(r"</?([a-zA-Z][\w-]*)")
_END_TAG = re.compile(r"</(\w+)")


def typed_tags_plugin(parser: MarkdownIt) -> None:
    """Make text of the tags that the sanitiser would drop, and of comments if `env["reveal"]` is set."""
    parser.block.ruler.at("html_block", _html_block, {"alt": ["paragraph", "reference", "blockquote"]})
    parser.core.ruler.after("inline", "typed_tags", _keep_as_typed)


def starts_block(text: str, start: int) -> bool:
    """Tell whether markup starts here. A block that started at `<script>` would run to the note's end."""
    if name := _NAME.match(text, start):
        return name[1].lower() in ALLOWED_TAGS
    return text.startswith("<!--", start) and text.rfind("-->") > start


def closed_tags(text: str) -> set[str]:
    return {name.lower() for name in _END_TAG.findall(text)}


def is_markup(tag: str, closed: Container[str], *, reveal: bool = False) -> bool:
    """Within a sentence, a tag that is never `closed` is a placeholder, as in `backup-<time>.tar`."""
    if not (found := _NAME.match(tag)):
        return tag.startswith("<!--") and not reveal
    name = found[1].lower()
    if name == "input":
        return "checkbox" in tag
    return name in ALLOWED_TAGS and (name in closed or name not in _NEED_END_TAG)


def _html_block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    start = state.bMarks[line] + state.tShift[line]
    return starts_block(state.src, start) and html_block(state, line, end, silent)


def _keep_as_typed(state: StateCore) -> None:
    closed = closed_tags("\n".join(token.content for token in state.tokens))
    reveal = bool(state.env.get("reveal"))

    def in_block(tag: re.Match[str]) -> str:
        return tag[0] if is_markup(tag[0], ALLOWED_TAGS, reveal=reveal) else escape(tag[0])

    for token in state.tokens:
        if token.type == "html_block":
            token.content = _MARKUP.sub(in_block, token.content)
        for child in token.children or ():
            if child.type == "html_inline" and not is_markup(child.content, closed, reveal=reveal):
                child.type = "text"
