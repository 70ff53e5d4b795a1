"""Checkboxes, each named by its words, so that it is found again after other lines have changed."""

from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import Any

from markdown_it.token import Token


def tasks_in(tokens: Sequence[Token]) -> Iterator[tuple[str, int]]:
    """Each one's name, and its line from 0."""
    for token in tokens:
        if "task" in token.meta and token.map:
            yield token.meta["task"], token.map[0]


def name_tasks(state: Any) -> None:
    for token, inline in zip(state.tokens, state.tokens[2:], strict=False):
        if "checked" in token.meta:
            words = inline.content.partition("\n")[0].strip()
            token.meta["task"] = blake2b(words.encode(errors="replace"), digest_size=6).hexdigest()


def render_item(renderer: Any, tokens: list[Token], index: int, options: Any, env: Any) -> str:
    html: str = renderer.renderToken(tokens, index, options, env)
    meta = tokens[index].meta
    if "task" in meta:
        html += f'<input type="checkbox" value="{meta["task"]}"{" checked" * meta["checked"]}> '
    return html
