"""Finds the question with which an agent ends its turn."""

import re

from pocketleaf.content.note import without_code_blocks

_TAIL_LENGTH = 4000
# Claude Code's explanatory style ends a message with a box of background.
_INSIGHT = re.compile(r"`★ Insight.*?─`\s*\n.*?`─+`", re.DOTALL)
_CODE_OR_LINK = re.compile(r"`[^`\n]*`|https?://\S*[^\s?]|\"[^\"\n]*\"|“[^”\n]*”|「[^」\n]*」")
_QUESTION_MARK = re.compile(r"\?(?=[\s*_)]|$)|[\uff1f\u061f]")
_LIST_ITEM = re.compile(r"\s*(?:[-*+•]|\**(?:\d+|[A-Z])[.):])\**\s")
_SENTENCE_END = re.compile(r"(?<=[^\d\s][^\s.][.!])\s+(?=[A-Z])|(?<=\u3002)")
# Some commands have the agent print a report as a code block, with its question as the last line.
_PLAIN_QUESTION = re.compile(r"[^\W\d_a-z][\w ,'\uff0c\uff1f-]*[?\uff1f]")
_NOT_PROSE = re.compile(r"\s*(?:[|>]|-{3,}\s*$|$)")


def closing_question(message: str) -> str:
    """Return the question in a message's last paragraph, or above a list of choices that ends it."""
    prose = _INSIGHT.sub("", without_code_blocks(message[-10 * _TAIL_LENGTH :])[-_TAIL_LENGTH:])
    paragraphs = [
        lines
        for paragraph in re.split(r"\n\s*\n", prose)
        if (lines := [line for line in paragraph.splitlines() if not _NOT_PROSE.match(line)])
    ]
    while paragraphs:
        lines = paragraphs.pop()
        if asking := [line for line in lines if _asks(line)]:
            return "\n".join(map(_from_question_on, asking))
        if not _LIST_ITEM.match(lines[0]):
            break
    last_line = message[-_TAIL_LENGTH:].rstrip().removesuffix("```").rstrip().rpartition("\n")[2].strip()
    return last_line if _PLAIN_QUESTION.fullmatch(last_line) else ""


def _from_question_on(line: str) -> str:
    sentences = _SENTENCE_END.split(line.strip())
    first = next((index for index, each in enumerate(sentences) if _asks(each)), 0)
    return " ".join(sentences[first:])


def _asks(text: str) -> bool:
    return _QUESTION_MARK.search(_CODE_OR_LINK.sub("…", text)) is not None
