"""This module gives a file's media type by its ending, the same on every system.

Python's own table lacks common types, and a container has no /etc/mime.types to add them.
"""

import mimetypes
from functools import cache

_OFFICE = "application/vnd.openxmlformats-officedocument"
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument"
_ADDED = {
    "audio/mp4": ".m4a .m4b",
    "audio/flac": ".flac",
    "audio/ogg": ".ogg .oga .opus",
    "audio/x-ms-wma": ".wma",
    "video/mp4": ".m4v",
    "video/x-matroska": ".mkv",
    "video/ogg": ".ogv",
    "video/x-ms-wmv": ".wmv",
    "image/jpeg": ".jfif",
    "image/heif": ".hif",
    "image/webp": ".webp",
    "image/jxl": ".jxl",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
    "application/vnd.ms-excel.sheet.macroEnabled.12": ".xlsm",
    "application/vnd.ms-excel.sheet.binary.macroEnabled.12": ".xlsb",
    f"{_OPEN_DOCUMENT}.text": ".odt",
    f"{_OPEN_DOCUMENT}.spreadsheet": ".ods",
    f"{_OPEN_DOCUMENT}.presentation": ".odp",
    "application/epub+zip": ".epub",
    "application/vnd.comicbook+zip": ".cbz",
    "application/x-7z-compressed": ".7z",
    "application/vnd.rar": ".rar",
    "application/vnd.android.package-archive": ".apk",
    "application/vnd.apple.pkpass": ".pkpass",
    "application/vnd.sqlite3": ".sqlite .sqlite3",
    "application/geo+json": ".geojson",
    "application/gpx+xml": ".gpx",
    "application/xhtml+xml": ".xhtml",
    "font/woff2": ".woff2",
    "font/woff": ".woff",
    "font/ttf": ".ttf",
    "font/otf": ".otf",
    "text/calendar": ".ics",
    "text/markdown": ".md .markdown",
    "text/plain": ".log .text .rst .org .diff .patch .sql",
}


@cache
def _table() -> mimetypes.MimeTypes:
    table = mimetypes.MimeTypes()
    for media_type, endings in _ADDED.items():
        for ending in endings.split():
            table.add_type(media_type, ending)
    return table


def media_type_of(name: str) -> str | None:
    """Return the type of a file's bytes, or None if it is unknown. That of `a.txt.gz` is not text."""
    media_type, packed = _table().guess_type(f"file.{name.rpartition('.')[2]}", strict=False)
    return media_type if "." in name and not packed else None


def ending_of(media_type: str) -> str:
    return _table().guess_extension(media_type) or ""
