"""A Jupyter notebook is shown with the outputs that were saved in it. Nothing is run."""

import json
from base64 import b64decode
from dataclasses import replace
from functools import lru_cache
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from pocketleaf.content.decoding import Decoder
from pocketleaf.content.file import File
from pocketleaf.content.text import clean
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes.filetype import CODE, FileType
from pocketleaf.rendering import seeking
from pocketleaf.rendering.sanitise import html_to_text
from pocketleaf.rendering.view import View, ViewRequest, member_address

PAGE_PIECES = 120
MAX_BYTES = 100 << 20
MAX_OUTPUT_LENGTH = 20_000
MAX_HTML_LENGTH = 200_000

_IMAGES = {"image/png": "png", "image/jpeg": "jpg", "image/gif": "gif", "image/svg+xml": "svg"}

_decoder = Decoder("a Jupyter notebook")


def show(request: ViewRequest) -> View:
    from pocketleaf.rendering.ansi import ansi_lines
    from pocketleaf.rendering.code_blocks import code_block
    from pocketleaf.rendering.prose import Prose

    language, pieces = _read_pieces(request.file)
    start = request.number("skip")
    if start is None:
        start = (
            (seeking.find_match(request, lambda _: enumerate(text for _, text in pieces)) or 0)
            // PAGE_PIECES
            * PAGE_PIECES
        )
    prose = Prose(request)

    def render(kind: str, text: str) -> Markup:
        match kind:
            case "markdown":
                return prose.markdown(text)
            case "code":
                return prose.marker.html(Markup(code_block(text, language)))
            case "output":
                lines = Markup("\n".join(ansi_lines(text.rstrip("\n"))))
                return Markup('<pre class="output">{}</pre>').format(prose.marker.html(lines))
        return Markup('<div class="output">{}</div>').format(prose.html(text))

    shown = [render(*piece) for piece in pieces[start:][:PAGE_PIECES]]
    more = start + PAGE_PIECES < len(pieces)
    view = prose.view("previews/notebook.html", html=Markup().join(shown))
    pager = request.pager("Blocks", start, len(shown), PAGE_PIECES, more=more)
    return replace(
        view, pager=pager, matches=seeking.match_links(request, start, start + len(shown)) if pager else None
    )


@_decoder
def _read_pieces(file: File) -> tuple[str, list[tuple[str, str]]]:
    """Return the language, and the kind (markdown, code, output or html) and text of each cell and output."""
    return _parse(file)[:2]


@_decoder
def _read_text(file: File) -> str:
    return "\n\n".join(html_to_text(piece) if kind == "html" else piece for kind, piece in _parse(file)[1])


@_decoder
def _read_picture(file: File, path: str) -> bytes | None:
    text = _parse(file)[2].get(path)
    if text is None:
        return None
    return text.encode() if text.lstrip().startswith("<") else b64decode(text)


@lru_cache(maxsize=1)
def _parse(file: File) -> tuple[str, list[tuple[str, str]], dict[str, str]]:
    notebook = clean(json.loads(file.read_all(MAX_BYTES)))
    if "worksheets" in notebook:
        raise Unreadable("It is in the notebook format from before 2015.")
    pieces: list[tuple[str, str]] = []
    images: dict[str, str] = {}
    for cell in notebook["cells"]:
        source = "".join(cell.get("source", ""))
        for name, data in (cell.get("attachments") or {}).items():
            path = _keep_image(data, images)
            for spelling in (name, quote(name)):
                source = source.replace(f"attachment:{spelling}", member_address(path))
        if source.strip():
            pieces.append(({"markdown": "markdown", "code": "code"}.get(cell["cell_type"], "output"), source))
        pieces += (_output(output, images) for output in cell.get("outputs", ()))
    about = notebook.get("metadata", {})
    language = about.get("language_info", {}).get("name") or about.get("kernelspec", {}).get("language")
    return str(language or "python"), [piece for piece in pieces if piece[1]], images


def _output(output: dict[str, Any], images: dict[str, str]) -> tuple[str, str]:
    data = output.get("data", {})
    if path := _keep_image(data, images):
        return "html", f'<img src="{member_address(path)}" alt="Output">'
    html = "".join(data.get("text/html", ""))
    # A widget or chart that a script draws would be a blank, so its plain text is shown instead.
    if html and len(html) < MAX_HTML_LENGTH and ("<script" not in html or "<table" in html):
        return "html", html
    if markdown := data.get("text/markdown") or data.get("text/latex"):
        return "markdown", "".join(markdown)
    text = "".join(output.get("text") or data.get("text/plain") or "\n".join(output.get("traceback", ())))
    # A progress bar draws over its own line.
    text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    if len(text) > MAX_OUTPUT_LENGTH:
        half = MAX_OUTPUT_LENGTH // 2
        text = f"{text[:half]}\n… {len(text) - 2 * half:,} characters left out …\n{text[-half:]}"
    return "output", text


def _keep_image(data: dict[str, Any], images: dict[str, str]) -> str:
    for media_type, suffix in _IMAGES.items():
        if media_type in data:
            path = f"{len(images) + 1}.{suffix}"
            images[path] = "".join(data[media_type])
            return path
    return ""


TYPES = (FileType(".ipynb", CODE, show, _read_text, read_member=_read_picture, view_name="Notebook"),)
