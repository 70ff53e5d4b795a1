"""The line that stands for source code, a configuration or a log in a list."""

import re
from itertools import islice

from pocketleaf.content.text import one_line

_LOOKED_AT = 6000
# A first line of code that is shorter than this says too little alone.
_TELLING_LENGTH = 40

_COMMENT = re.compile(r'(?:/\*[*!]?|//[/!]?|<!--|"""|\'\'\'|[#;%*]+(?=\s|$)|--(?=\s|$))')
_COMMENT_END = re.compile(r'(?:\*/|-->|"""|\'\'\')$')
_LEGAL = re.compile(r"copyright|\blicen[sc]ed?\b|\bwarrant(?:y|ies)\b", re.IGNORECASE)
_PREAMBLE = re.compile(
    r"""\#!|<\?|<!doctype|\#\s*(?:include|ifn?def|pragma|endif)\b|\#define\ \w+$|['"]use\ \w+['"]|set\ -
    |(?:import|package|using|use|require|namespace)\ |from\ \S+\ import\ |.*\brequire\(|\}\ from\b
    |.*(?:-\*-|\beslint[-\ ]|\bnoqa\b)|[\w$]+(?:\ as\ \w+)?,$""",
    re.IGNORECASE | re.VERBOSE,
)
_DEFINITION = re.compile(r"^(?:(?:export|default|async|pub|public) )*(?:class|def|function|fn|func) .*", re.M)
_WORD = re.compile(r"\w")


def gist(code: str) -> str:
    """Its opening comment, or first definition, or first line after the licence and the imports."""
    code = code[:_LOOKED_AT]
    for block in re.split(r"\n[ \t]*\n", code):
        lines = [line for line in map(str.strip, block.split("\n")) if not _PREAMBLE.match(line)]
        comment, rest = _split(lines)
        if _WORD.search(comment) and not _LEGAL.search(comment):
            return one_line(comment)
        if first := list(islice(filter(_WORD.search, rest), 2)):
            if definition := _DEFINITION.search(code):
                return one_line(definition[0].rstrip(" {(:"))
            return one_line(first[0] if len(first[0]) >= _TELLING_LENGTH else " · ".join(first))
    return one_line(code.lstrip().partition("\n")[0])


def _split(lines: list[str]) -> tuple[str, list[str]]:
    """The words of the comment that the lines start with, and the lines after it."""
    words: list[str] = []
    is_open = False
    for number, line in enumerate(lines):
        mark = _COMMENT.match(line)
        if line and not (mark or is_open):
            return " ".join(words), lines[number:]
        text = line[mark.end() :] if mark else line
        closes = _COMMENT_END.search(line if is_open else text)
        is_open = not closes and (is_open or line.startswith(("/*", "<!--", '"""', "'''")))
        words.append(_COMMENT_END.sub("", text).strip(" */#=-"))
    return " ".join(words), []
