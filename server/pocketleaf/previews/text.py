"""Plain text that is meant to be read: wrapped, in the reading font, with its addresses as links."""

import re
from html import escape

from pocketleaf.previews import code
from pocketleaf.previews.markup.prose import Prose
from pocketleaf.previews.preview import Preview, View, Viewing
from pocketleaf.previews.window import open_window

WINDOW_BYTES = 96 * 1024

_ADDRESS = re.compile(r"""(https?://[^\s<>"]*[^\s<>"'.,;:!?)\]])""")


def text_html(text: str) -> str:
    pieces = _ADDRESS.split(text)
    linked = (
        f'<a href="{piece}">{piece}</a>' if index % 2 else piece
        for index, piece in enumerate(map(escape, pieces))
    )
    return f'<p class="plain">{"".join(linked)}</p>'


def show(viewing: Viewing) -> View:
    window = open_window(viewing, WINDOW_BYTES)
    if "\x1b[" in window.text:  # Saved from a terminal.
        return code.show(viewing)
    prose = Prose(viewing)
    return prose.view("previews/document.html", html=prose.html(text_html(window.text)), window=window)


PREVIEW = Preview({".txt", ".text"}, show)
