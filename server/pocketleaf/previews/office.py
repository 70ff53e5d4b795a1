"""Word and OpenDocument texts and presentations, reflowed for a small screen."""

from pocketleaf.content import decoding
from pocketleaf.content.documents import OFFICE_DECODERS
from pocketleaf.previews.markup.long_html import long_html
from pocketleaf.previews.preview import Preview, View, Viewing


def show(viewing: Viewing) -> View:
    decoder = OFFICE_DECODERS[viewing.file.location.suffix]
    return long_html(viewing, decoding.run(f"{decoder}.html", viewing.file))


PREVIEW = Preview(OFFICE_DECODERS, show, unpacked_by="archive")
