"""Lets `**` open and close beside Chinese, Japanese and Korean text.

CommonMark wants a space outside a mark that has punctuation inside it, and these languages write none.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis

_CJK = re.compile("[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff]")


def cjk_emphasis_plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.at("emphasis", _emphasis)


def is_beside_cjk(before: str, after: str) -> bool:
    return bool(_CJK.search(before + after))


def _emphasis(state: StateInline, silent: bool) -> bool:
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = (
        state.src[max(start - 1, 0) : start],
        state.src[state.pos : min(state.pos + 1, state.posMax)],
    )
    if state.src[start] == "*" and is_beside_cjk(before, after):
        for mark in state.delimiters[known:]:
            mark.open, mark.close = bool(after.strip()), bool(before.strip())
    return True
