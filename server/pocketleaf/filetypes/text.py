"""Plain text that is meant to be read is wrapped, in the reading font, with its addresses as links."""

from pocketleaf.filetypes import code
from pocketleaf.filetypes.filetype import TEXT, FileType
from pocketleaf.rendering.text_chunks import read_chunk
from pocketleaf.rendering.view import View, ViewRequest

CHUNK_BYTES = 96 * 1024


def show(request: ViewRequest) -> View:
    from pocketleaf.rendering.prose import Prose

    chunk = read_chunk(request, CHUNK_BYTES)
    if "\x1b[" in chunk.text:  # Saved from a terminal.
        return code.show(request)
    prose = Prose(request)
    return prose.view("previews/document.html", html=prose.plain(chunk.text), chunk=chunk)


TYPES = (FileType(".txt .text", TEXT, show, is_prose=True),)
