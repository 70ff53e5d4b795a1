"""Source code, logs and any other text, as numbered lines."""

import re

from markupsafe import Markup

from pocketleaf.previews.markup.ansi import ansi_lines
from pocketleaf.previews.markup.highlight import highlight_lines, lexer_for_file
from pocketleaf.previews.markup.matches import Marker
from pocketleaf.previews.preview import Preview, View, Viewing
from pocketleaf.previews.window import open_window

CODE_WINDOW_BYTES = 96 * 1024
LOG_WINDOW_BYTES = 16 * 1024

_LOG_NAME = re.compile(r"(\.(log|out|err)|(^|[_-])log|^syslog|^messages)([.-][\d-]+)?$", re.IGNORECASE)


def show(viewing: Viewing) -> View:
    name = viewing.file.location.name
    is_log = bool(_LOG_NAME.search(name))
    window = open_window(viewing, LOG_WINDOW_BYTES if is_log else CODE_WINDOW_BYTES, at_end=is_log)
    text = window.text.removesuffix("\n")
    lines = ansi_lines(text) if is_log or "\x1b[" in text else highlight_lines(text, lexer_for_file(name))
    marker = Marker(viewing.find)
    html = marker.html(_numbered(lines, window.first_line))
    at_end = is_log and window.end == viewing.file.size
    data = {
        "html": html,
        "window": window,
        "is_log": is_log,
        "can_follow": at_end,
        "opens_at_end": at_end and not marker.found and "start" not in viewing.options,
    }
    return View("previews/code.html", data)


def _numbered(lines: list[str], first: int | None) -> Markup:
    if first is None:
        return Markup("".join(f'<span class="line">{line}\n</span>' for line in lines))
    numbered = enumerate(lines, first)
    return Markup(
        "".join(f'<span class="line" id="L{n}" data-n="{n}">{line}\n</span>' for n, line in numbered)
    )


PREVIEW = Preview((), show)
