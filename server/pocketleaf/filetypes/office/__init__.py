"""Word and OpenDocument texts and presentations are reflowed for a small screen, without their layout."""

from collections.abc import Callable

from pocketleaf.content.file import File
from pocketleaf.content.metadata import papers
from pocketleaf.filetypes import archive, code
from pocketleaf.filetypes.filetype import DOCUMENT, FileType
from pocketleaf.filetypes.office import open_document, powerpoint, word
from pocketleaf.rendering.sanitise import html_to_text
from pocketleaf.rendering.view import View, ViewRequest


def _office_type(endings: str, read_html: Callable[[File], str]) -> FileType:
    def show(request: ViewRequest) -> View:
        from pocketleaf.rendering.prose import show_document

        return show_document(request, read_html(request.file))

    return FileType(
        endings,
        DOCUMENT,
        show,
        lambda file: html_to_text(read_html(file)),
        version=3,
        read_member=archive.read_member,
        read_metadata=papers.read_office,
    )


TYPES = (
    _office_type(".docx .docm .dotx .dotm", word.read_html),
    _office_type(".pptx .pptm .ppsx .ppsm .potx", powerpoint.read_html),
    _office_type(".odt .ott .odp .otp .odg", open_document.read_html),
    FileType(".doc .rtf", DOCUMENT, code.show),
)
