"""Any other file: one entry, with its text if it has any."""

from pocketleaf.content.file import MAX_TEXT_BYTES, File
from pocketleaf.content.gist import gist
from pocketleaf.content.text import one_line
from pocketleaf.formats.format import Format, Notice, Reading
from pocketleaf.model import Kind

# Never text, so not worth a read from a slow source.
_MEDIA = frozenset(
    ".jpg .jpeg .png .gif .webp .avif .heic .heif .bmp .ico .tif .tiff .mp3 .m4a .flac .ogg .opus .wav "  # noqa: SIM905
    ".mp4 .m4v .mov .mkv .webm .avi .iso .dmg .woff .woff2 .ttf .otf".split()
)
_PROSE = frozenset({".txt", ".text", ".rst", ".org", ".adoc"})
PARTIAL = Notice(f"Search looks in the first {MAX_TEXT_BYTES >> 20} MB of this file only.")


def read(file: File) -> Reading:
    text = "" if file.location.suffix in _MEDIA else file.text or ""
    kind = Kind.NOTE if text and file.location.suffix == ".txt" else Kind.FILE
    is_prose = file.location.suffix in _PROSE or file.location.name.isupper()
    yield file.entry(kind=kind, text=text, snippet=one_line(text) if is_prose else gist(text))
    if text and file.text_is_partial:
        yield PARTIAL


FORMAT = Format("plain", lambda file: True, read)
