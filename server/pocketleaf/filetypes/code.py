"""Source code, logs and any other text are shown as numbered lines."""

import re
from itertools import islice

from markupsafe import Markup

from pocketleaf.content.text import one_line
from pocketleaf.filetypes.filetype import CODE, DATA, TEXT, FileType
from pocketleaf.rendering.matches import Marker
from pocketleaf.rendering.text_chunks import read_chunk
from pocketleaf.rendering.view import View, ViewRequest

CODE_CHUNK_BYTES = 96 * 1024
LOG_CHUNK_BYTES = 16 * 1024

_SUMMARISED_LENGTH = 6000
# A first line of code that is shorter than this says too little alone.
_MIN_SUMMARY_LENGTH = 40

_LOG_NAME = re.compile(r"(\.(log|out|err)|(^|[_-])log|^syslog|^messages)([.-][\d-]+)?$", re.IGNORECASE)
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


def has_name_of_log(name: str) -> bool:
    return bool(_LOG_NAME.search(name))


def show(request: ViewRequest) -> View:
    from pocketleaf.rendering.ansi import ansi_lines
    from pocketleaf.rendering.highlight import highlight_lines, lexer_for_file

    name = request.file.location.name
    is_log = has_name_of_log(name)
    chunk = read_chunk(request, LOG_CHUNK_BYTES if is_log else CODE_CHUNK_BYTES, at_end=is_log)
    text = chunk.text.removesuffix("\n")
    lines = ansi_lines(text) if is_log or "\x1b[" in text else highlight_lines(text, lexer_for_file(name))
    marker = Marker(request.find)
    html = marker.html(_numbered(lines, chunk.first_line))
    at_end = is_log and chunk.end == request.file.size
    data = {
        "html": html,
        "chunk": chunk,
        "is_log": is_log,
        "can_follow": at_end,
        "opens_at_end": at_end and not marker.found and "start" not in request.options,
    }
    return View("previews/code.html", data)


def _numbered(lines: list[str], first: int | None) -> Markup:
    if first is None:
        return Markup("".join(f'<span class="line">{line}\n</span>' for line in lines))
    numbered = enumerate(lines, first)
    return Markup(
        "".join(f'<span class="line" id="L{n}" data-n="{n}">{line}\n</span>' for n, line in numbered)
    )


def summarise(code: str) -> str:
    """Return the opening comment, or first definition, or first line after the licence and the imports."""
    code = code[:_SUMMARISED_LENGTH]
    for block in re.split(r"\n[ \t]*\n", code):
        lines = [line for line in map(str.strip, block.split("\n")) if not _PREAMBLE.match(line)]
        comment, rest = _split_comment(lines)
        if _WORD.search(comment) and not _LEGAL.search(comment):
            return one_line(comment)
        if first := list(islice(filter(_WORD.search, rest), 2)):
            if definition := _DEFINITION.search(code):
                return one_line(definition[0].rstrip(" {(:"))
            return one_line(first[0] if len(first[0]) >= _MIN_SUMMARY_LENGTH else " · ".join(first))
    return one_line(code.lstrip().partition("\n")[0])


def _split_comment(lines: list[str]) -> tuple[str, list[str]]:
    """Return the words of the comment that the lines start with, and the lines after it."""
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


UNKNOWN = FileType("", None, show)
TYPES = (
    FileType(
        ".py .js .mjs .ts .tsx .jsx .go .rs .c .h .cpp .hpp .java .kt .swift .rb .php .sh .sql .css .lua .cs "
        ".diff .patch",
        CODE,
        show,
    ),
    FileType(".log", TEXT, show),
    FileType(".rst", TEXT, show, is_prose=True),
    FileType(".org .adoc", None, show, is_prose=True),
    FileType(".xml .ini", DATA, show),
    FileType(".iso .dmg .woff .woff2 .ttf .otf", None, show, never_text=True),
)
