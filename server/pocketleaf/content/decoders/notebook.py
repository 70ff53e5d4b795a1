"""A Jupyter notebook as a list of pieces: its cells and their outputs."""

import json
from base64 import b64decode
from functools import lru_cache
from typing import Any
from urllib.parse import quote

from pocketleaf.content.decoders import member_address, whole
from pocketleaf.content.file import File
from pocketleaf.content.html import html_to_text
from pocketleaf.errors import Unreadable

READS = "a Jupyter notebook"
MAX_BYTES = 100 << 20
MAX_OUTPUT_LENGTH = 20_000
MAX_HTML_LENGTH = 200_000

_IMAGES = {"image/png": "png", "image/jpeg": "jpg", "image/gif": "gif", "image/svg+xml": "svg"}


def read(file: File) -> dict[str, Any]:
    """A piece is a kind (markdown, code, output or html) and its text."""
    language, pieces, _ = _parse(file)
    return {"language": language, "pieces": pieces}


def text(file: File) -> str:
    return "\n\n".join(html_to_text(piece) if kind == "html" else piece for kind, piece in _parse(file)[1])


def member(file: File, path: str) -> bytes | None:
    text = _parse(file)[2].get(path)
    if text is None:
        return None
    return text.encode() if text.lstrip().startswith("<") else b64decode(text)


@lru_cache(maxsize=1)
def _parse(file: File) -> tuple[str, list[tuple[str, str]], dict[str, str]]:
    notebook = json.loads(whole(file, MAX_BYTES))
    if "worksheets" in notebook:
        raise Unreadable("It is in the notebook format from before 2015.")
    pieces: list[tuple[str, str]] = []
    images: dict[str, str] = {}
    for cell in notebook["cells"]:
        source = _joined(cell.get("source", ""))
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
    html = _joined(data.get("text/html", ""))
    # A widget or chart that a script draws would be a blank, so its plain text is shown instead.
    if html and len(html) < MAX_HTML_LENGTH and ("<script" not in html or "<table" in html):
        return "html", html
    if markdown := data.get("text/markdown") or data.get("text/latex"):
        return "markdown", _joined(markdown)
    text = _joined(output.get("text") or data.get("text/plain") or "\n".join(output.get("traceback", ())))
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
            images[path] = _joined(data[media_type])
            return path
    return ""


def _joined(lines: str | list[str]) -> str:
    return "".join(lines).encode(errors="replace").decode()
