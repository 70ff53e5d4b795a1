"""Reads when a PDF or an office file was made. Only the few ranges that hold this are fetched."""

import re
import zipfile
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from pocketleaf.content.dates import in_utc, parse_date
from pocketleaf.content.decoding import Decoder
from pocketleaf.content.file import HEAD_BYTES, File
from pocketleaf.content.metadata import Metadata, first_plausible
from pocketleaf.content.metadata.containers import OLD_OFFICE
from pocketleaf.content.metadata.photos import xmp_time
from pocketleaf.errors import Unreadable

# Where Office Open XML and OpenDocument keep their properties, with the names of "created" and "last saved".
_PROPERTIES = {"docProps/core.xml": (b"created", b"modified"), "meta.xml": (b"creation-date", b"date")}
_PDF_TIME = re.compile(r"(?:D:)?(\d{8})(\d{6}|\d{4})?(?:(Z)|([+-]\d\d)'?(\d\d)?)?")
_RTF_TIME = re.compile(
    rb"\\creatim\s*\\yr(\d{4})\s*\\mo(\d\d?)\s*\\dy(\d\d?)(?:\s*\\hr(\d\d?)\s*\\min(\d\d?))?"
)


def read_pdf(file: File) -> Metadata:
    created, changed = _parsed(_pdf_times, file) or (None, None)
    if not first_plausible(created):
        tail = file.read(max(file.size - HEAD_BYTES, HEAD_BYTES), file.size)
        created = xmp_time(file.head + tail, b"CreateDate")
    return Metadata(first_plausible(created, changed))


def read_office(file: File) -> Metadata:
    """Read any file of Word, Excel, PowerPoint or LibreOffice. Its first bytes tell which kind it is."""
    if file.head.startswith(b"PK"):
        return Metadata(first_plausible(*_parsed(_zipped_times, file)))
    if file.head.startswith(OLD_OFFICE):
        return Metadata(first_plausible(*map(in_utc, _parsed(_summary_times, file))))
    found = _RTF_TIME.search(file.head)
    written = "{}-{:02}-{:02}T{:02}:{:02}".format(*map(int, found.groups(b"0"))) if found else ""
    return Metadata(first_plausible(parse_date(written)))


def _parsed(read: Callable[[File], list[str]], file: File) -> list[datetime | None]:
    with suppress(Unreadable):  # Reading its text reports that.
        return list(map(parse_date, read(file)))
    return []


@Decoder("a PDF")
def _pdf_times(file: File) -> list[str]:
    import pypdfium2

    def in_iso_form(text: str) -> str:
        if not (found := _PDF_TIME.match(text)):
            return text
        day, clock, utc, hours, minutes = found.groups("")
        return f"{day}T{clock or '00'}{utc}{hours}{minutes}"

    with pypdfium2.PdfDocument(file.open()) as document:
        return [in_iso_form(document.get_metadata_value(name)) for name in ("CreationDate", "ModDate")]


@Decoder("an office file")
def _zipped_times(file: File) -> list[str]:
    with zipfile.ZipFile(file.open()) as package:
        for path in _PROPERTIES.keys() & package.namelist():
            xml = package.open(path).read(16 * HEAD_BYTES)
            found = (re.search(rb"<\w+:%b(?:\s[^>]*)?>([^<]+)" % name, xml) for name in _PROPERTIES[path])
            return [each[1].decode() for each in found if each]
    return []


@Decoder("an office file")
def _summary_times(file: File) -> list[str]:
    import olefile

    summary = olefile.OleFileIO(file.open()).get_metadata()
    return [time.isoformat() for time in (summary.create_time, summary.last_saved_time) if time]
