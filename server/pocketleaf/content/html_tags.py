"""Decides which HTML tags in Markdown are markup. The others are words, as in `fix/<ticket>`."""

import re
from html import escape

from markdown_it import MarkdownIt
from markdown_it.common.html_re import close_tag, open_tag
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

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
    parser.core.ruler.after("inline", "typed_tags", _keep_all_as_typed)


def _html_block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Start a block only at markup, as one that starts at `<script>` would run to the end of the note."""
    start = state.bMarks[line] + state.tShift[line]
    name = _NAME.match(state.src, start)
    is_comment = state.src.startswith("<!--", start) and state.src.rfind("-->") > start
    return (name[1].lower() in ALLOWED_TAGS if name else is_comment) and html_block(state, line, end, silent)


def _keep_all_as_typed(state: StateCore) -> None:
    text = "\n".join(token.content for token in state.tokens)
    keep_as_typed(state.tokens, text, reveal=bool(state.env.get("reveal")))


def keep_as_typed(tokens: list[Token], text: str, *, reveal: bool = False) -> None:
    """Make text of the tags that are no markup, in some tokens of a text."""
    closed = {name.lower() for name in _END_TAG.findall(text)}

    def is_markup(tag: str, *, inline: bool) -> bool:
        if not (found := _NAME.match(tag)):
            return tag.startswith("<!--") and not reveal
        name = found[1].lower()
        if name == "input":
            return "checkbox" in tag
        # Within a sentence, a tag that is never closed is a placeholder, as in `backup-<time>.tar`.
        return name in ALLOWED_TAGS and not (inline and name in _NEED_END_TAG and name not in closed)

    for token in tokens:
        if token.type == "html_block":
            token.content = _MARKUP.sub(
                lambda tag: tag[0] if is_markup(tag[0], inline=False) else escape(tag[0]), token.content
            )
        for child in token.children or ():
            if child.type == "html_inline" and not is_markup(child.content, inline=True):
                child.type = "text"
