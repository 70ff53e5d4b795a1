"""An Obsidian Base is a query over a vault's notes. Only Obsidian can run it, so it is shown as a card."""

from pocketleaf.content.file import File
from pocketleaf.filetypes.filetype import FileType, Label
from pocketleaf.rendering import base_card
from pocketleaf.rendering.view import View, ViewRequest


def show(request: ViewRequest) -> View:
    file = request.file
    html = base_card.card(
        file.location.stem, base_card.views_of(file.text or ""), file.location, request.vault
    )
    return View("previews/document.html", {"html": html})


def search_text(file: File) -> str:
    return " · ".join(base_card.views_of(file.text or ""))


TYPES = (FileType(".base", Label("Base", "Bases", "table"), show, search_text, view_name="Base"),)
