"""Turns Markdown, as GitHub and Obsidian write it, into HTML that is not yet safe.

Wiki links and tags come out as `wiki:` and `tag:` addresses, and maths as code in the language `math`.
`Prose` turns them into the real thing after the HTML is sanitised.
"""

import re
from functools import cache
from hashlib import blake2b
from html import escape
from typing import Any
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from pocketleaf.content import logseq
from pocketleaf.content.cjk_emphasis import cjk_emphasis_plugin
from pocketleaf.content.html_tags import typed_tags_plugin
from pocketleaf.content.note import Note
from pocketleaf.content.vault import Vault, is_logseq
from pocketleaf.content.vault_note import shown_lines
from pocketleaf.rendering.link_targets import WIKI_LINK
from pocketleaf.rendering.sanitise import slug

_TAG = re.compile(r"#(?![0-9a-fA-F]{6}\b|[\d/-]+(?![\w/-]))\w[\w/-]*")
_HIGHLIGHT = re.compile(r"==(?=[^\s=])([^\n]{1,500}?)(?<=[^\s=])==")
_CALLOUT = re.compile(r"\[!([\w-]+)\]([+-]?)[ \t]*(.*)\n?")
_BLOCK_ID = re.compile(r"\s\^([\w-]+)$")
_TONES = {
    "good": ("tip", "hint", "success", "check", "done"),
    "warning": ("warning", "attention", "question", "help", "faq"),
    "bad": ("caution", "danger", "error", "failure", "fail", "missing", "bug"),
    "special": ("important", "example"),
}


def to_html(markdown: str, vault: Vault | None = None, *, reveal: bool = False, breaks: bool = False) -> str:
    """With `reveal`, comments and the targets of links are shown too. With `breaks`, each line end is one."""
    if not reveal and (vault or "%%" in markdown):
        markdown = "\n".join(line for _, line in shown_lines(markdown, vault))
    html: str = _parser(breaks, is_logseq(vault)).render(markdown, {"reveal": reveal})
    return html


def tasks_of(markdown: str, vault: Vault | None = None) -> list[tuple[str, int]]:
    """Return the name and the line, from 0, of each checkbox, in the order in which they are shown."""
    lines = shown_lines(markdown, vault)
    tokens = _parser(False, is_logseq(vault)).parse("\n".join(line for _, line in lines))
    return [
        (token.meta["task"], lines[token.map[0]][0]) for token in tokens if "task" in token.meta and token.map
    ]


def excerpt(markdown: str, fragment: str) -> str | None:
    """Return the part of a note that `![[note#heading]]` or `![[note#^block]]` stands for."""
    if not fragment:
        return markdown
    if fragment.startswith("^"):
        if block := logseq.block(markdown, fragment[1:]):
            return block
        blocks = re.split(r"\n\n|\n(?=[-*#]+ )", markdown)
        return next((block for block in blocks if block.rstrip().endswith(fragment)), None)
    named = (each for each in Note({}, markdown).sections if slug(each.heading) == slug(fragment))
    return next((markdown[each.start : each.end] for each in named), None)


@cache
def _parser(breaks: bool, is_outline: bool) -> MarkdownIt:
    parser = MarkdownIt("gfm-like", {"tasklists": True, "xhtmlOut": False, "breaks": breaks})
    if is_outline:
        # Logseq indents blocks, and never code.
        parser.disable("code").options["maxNesting"] = 60
    # Or `setup.py` and `README.md` would be links to Paraguay and Moldova.
    parser.linkify.set({"fuzzy_link": False})  # type: ignore[union-attr]
    parser.use(footnote_plugin).use(typed_tags_plugin).use(cjk_emphasis_plugin)
    parser.use(
        dollarmath_plugin, allow_space=False, allow_digits=False, allow_labels=False, double_inline=True
    )
    parser.inline.ruler.before("link", "wiki_link", _wiki_link)
    parser.inline.ruler.push("tag", _tag)
    parser.inline.ruler.push("highlight", _highlight)
    parser.core.ruler.after("block", "blocks", _blocks)
    parser.core.ruler.after("block", "tasks", _name_tasks)
    parser.add_render_rule("own_html", lambda renderer, tokens, index, *_: tokens[index].content)
    parser.add_render_rule("link_close", _link_close)
    parser.add_render_rule("list_item_open", _list_item)
    for kind in ("math_inline", "math_inline_double", "math_block"):
        parser.add_render_rule(kind, _maths)
    return parser


def _emit(state: StateInline, html: str, end: int, silent: bool) -> bool:
    if not silent:
        state.push("own_html", "", 0).content = html
    state.pos = end
    return True


def _wiki_link(state: StateInline, silent: bool) -> bool:
    link = WIKI_LINK.match(state.src, state.pos, state.posMax)
    if not link or state.src.startswith("(", link.end()):  # `[[1]](address)` is an ordinary link.
        return False
    embed, target, label = link.groups()
    address = f"wiki:{quote(target, safe='#')}"
    if not embed:
        shown = label or target.lstrip("#").replace("#", " › ")
        if label and state.env.get("reveal"):
            shown = f"{target} ({label})"
        return _emit(state, f'<a href="{address}">{escape(shown)}</a>', link.end(), silent)
    size = re.fullmatch(r"(\d+)(?:x\d+)?", label or "")
    described = f'width="{size[1]}" alt="{escape(target)}"' if size else f'alt="{escape(label or target)}"'
    return _emit(state, f'<img src="{address}" {described}>', link.end(), silent)


def _tag(state: StateInline, silent: bool) -> bool:
    tag = _TAG.match(state.src, state.pos, state.posMax)
    if not tag or state.linkLevel or (state.pos and not state.src[state.pos - 1].isspace()):
        return False
    return _emit(state, f'<a href="tag:{quote(tag[0])}">{escape(tag[0])}</a>', tag.end(), silent)


def _highlight(state: StateInline, silent: bool) -> bool:
    marked = _HIGHLIGHT.match(state.src, state.pos, state.posMax)
    if not marked or state.src[state.pos - 1 : state.pos].isalnum():  # Not `a==b and c==d`.
        return False
    inner = "" if silent else state.md.renderInline(marked[1])
    return _emit(state, f"<mark>{inner}</mark>", marked.end(), silent)


def _link_close(renderer: Any, tokens: list[Token], index: int, options: Any, env: Any) -> str:
    if not env.get("reveal") or tokens[index].info == "auto":
        return "</a>"
    start = next(at for at in range(index, -1, -1) if tokens[at].type == "link_open")
    target = unquote(" ".join(map(str, tokens[start].attrs.values())))
    label = "".join(token.content for token in tokens[start:index])
    return "</a>" if target == label.removeprefix("@") else f"</a> <small>({escape(target)})</small>"


def _maths(renderer: Any, tokens: list[Token], index: int, *_: Any) -> str:
    display = "" if tokens[index].type == "math_inline" else " display"
    return f'<code class="language-math{display}">{escape(tokens[index].content)}</code>'


def _name_tasks(state: StateCore) -> None:
    """Name each checkbox by its words, so that it is found again after other lines have changed."""
    for token, inline in zip(state.tokens, state.tokens[2:], strict=False):
        if "checked" in token.meta:
            # Logseq's DOING is gone once the task is done.
            words = re.sub(r"^<kbd>[A-Z-]+</kbd> ", "", inline.content.partition("\n")[0].strip())
            token.meta["task"] = blake2b(words.encode(), digest_size=6).hexdigest()


def _list_item(renderer: Any, tokens: list[Token], index: int, options: Any, env: Any) -> str:
    html: str = renderer.renderToken(tokens, index, options, env)
    meta = tokens[index].meta
    if "task" in meta:
        html += f'<input type="checkbox" value="{meta["task"]}"{" checked" if meta["checked"] else ""}> '
    return html


def _blocks(state: StateCore) -> None:
    """Handle callouts and the ids of blocks, and align columns without `style`, which the CSP forbids."""
    quotes: list[Token] = []
    for index, token in enumerate(state.tokens):
        if token.type == "blockquote_open":
            quotes.append(token)
            _callout(state, token, state.tokens[index + 1 : index + 3])
        elif token.type == "blockquote_close":
            token.tag = quotes.pop().tag
        elif style := token.attrs.pop("style", None):
            token.attrs["align"] = str(style).removeprefix("text-align:")
        elif token.type == "inline" and (block := _BLOCK_ID.search(token.content[-60:])):
            token.content = f'<span id="{block[1]}"></span>{token.content.removesuffix(block[0])}'


def _callout(state: StateCore, opening: Token, following: list[Token]) -> None:
    if [token.type for token in following] != ["paragraph_open", "inline"]:
        return
    paragraph, inline = following
    if callout := _CALLOUT.match(inline.content):
        kind, fold, title = callout.groups()
        tone = next((tone for tone, kinds in _TONES.items() if kind.lower() in kinds), "note")
        opening.tag, heading = ("details", "summary") if fold else ("div", "p")
        opening.attrs = {"class": f"callout callout-{tone}"}
        if fold == "+":
            opening.attrs["open"] = ""
        title = state.md.renderInline(title or kind.capitalize())
        paragraph.type, paragraph.content = (
            "html_block",
            f'<{heading} class="callout-title">{title}</{heading}><p>',
        )
        inline.content = inline.content[callout.end() :]
