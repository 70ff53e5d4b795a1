"""Word documents as HTML."""

import zipfile
from typing import Any

import mammoth

from pocketleaf.content.decoders import member_address, refuse_locked_office_file
from pocketleaf.content.file import File
from pocketleaf.errors import Unreadable

READS = "a Word document"
MAX_XML_BYTES = 50 << 20

_STYLES = """
p.Title => h1:fresh
p[style-name='Title'] => h1:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
u => u
highlight => mark
"""


def html(file: File) -> str:
    """Pictures are named by their paths in the document, which is a zip archive."""
    refuse_locked_office_file(file)
    parts = zipfile.ZipFile(file.open()).infolist()
    if sum(part.file_size for part in parts if part.filename.endswith(".xml")) > MAX_XML_BYTES:
        raise Unreadable(f"Its text unpacks to more than {MAX_XML_BYTES >> 20} MB, the limit for a document.")
    result = mammoth.convert_to_html(
        file.open(),
        style_map=_STYLES,
        include_embedded_style_map=False,
        external_file_access=False,
        convert_image=mammoth.images.img_element(_picture),
    )
    return str(result.value)


def _picture(image: Any) -> dict[str, str]:
    with image.open() as stream:
        return {"src": member_address(stream.name)}
