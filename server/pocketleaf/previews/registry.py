"""Which preview shows which file. A preview is one file and one name in `PREVIEWS`."""

from functools import cache
from importlib import import_module

from pocketleaf.content.documents import VIDEO_SUFFIXES
from pocketleaf.content.file import File
from pocketleaf.model import Location
from pocketleaf.previews.preview import Preview

PREVIEWS = (
    "archive",
    "book",
    "database",
    "html",
    "image",
    "mail",
    "markdown",
    "media",
    "notebook",
    "office",
    "pdf",
    "spreadsheet",
    "table",
    "text",
    "tree",
)


def preview_of(file: File) -> Preview:
    """What no preview claims is shown as code, if it is text at all."""
    signed = (each for each in map(load, PREVIEWS) if each.signature and file.head.startswith(each.signature))
    return _by_suffix().get(file.location.suffix) or next(signed, None) or load("code")


def has_thumbnail(location: Location) -> bool:
    """By the name alone, so that a list opens no file."""
    preview = _by_suffix().get(location.suffix)
    return bool(preview and preview.drawn_by)


def is_picture(location: Location) -> bool:
    """Whether its thumbnail says more than its name."""
    return location.suffix in VIDEO_SUFFIXES or location.suffix in load("image").suffixes


def load(name: str) -> Preview:
    preview: Preview = import_module(f"{__package__}.{name}").PREVIEW
    return preview


@cache
def _by_suffix() -> dict[str, Preview]:
    return {suffix: preview for preview in map(load, PREVIEWS) for suffix in preview.suffixes}
