"""Files whose words only a decoder can read: PDFs, office files, books, mail, notebooks and the like.

A page, sheet or chapter is a part of its own. Its key, such as `page=3`, is the option that opens it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from pocketleaf.content import decoding, documents
from pocketleaf.content.file import MAX_TEXT_BYTES, File
from pocketleaf.content.html import html_to_text
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.errors import Unreadable
from pocketleaf.formats import plain
from pocketleaf.formats.format import Format, Notice, Reading
from pocketleaf.model import Entry

# Of a file in parts, the entry for the whole holds this much, so that words on two pages find a short one.
OPENING_LENGTH = 30_000
ROWS = {"workbook": 10_000, "database": 500}

# If one is damaged, its words are still there to be found.
_STORED_AS_TEXT = (".eml", ".html", ".htm", ".xhtml", ".ipynb", ".svg")
_PARTIAL = Notice("This file is long, so search looks only in its beginning.")


def _pdf(file: File) -> Reading:
    found = decoding.run("pdf.texts", file)
    pages = [documents.without_hyphen_marks(text).replace("\r\n", "\n") for text in found["pages"]]
    yield _whole(file, "\n\n".join(pages)[:OPENING_LENGTH], _counted(found["count"], "page"))
    if len(pages) > 1:
        yield from _parts(
            file, "page", {number: (f"page {number}", text) for number, text in enumerate(pages, 1)}
        )
    if len(pages) < found["count"]:
        yield Notice(f"Search looks in the first {len(pages):,} of its {found['count']:,} pages.")
    elif not any(map(str.strip, pages)):
        yield Notice("Its pages are pictures, so search finds it only by its name.")


def _book(file: File) -> Reading:
    book = decoding.run("book.contents", file)
    chapters = enumerate(zip(book["chapters"].values(), decoding.run("book.texts", file), strict=True), 1)
    yield _whole(file, f"{book['title']}\n{book['author']}", title=book["title"])
    yield from _parts(file, "chapter", {n: (title or f"part {n}", text) for n, (title, text) in chapters})


def _tables(file: File) -> Reading:
    decoder = "workbook" if file.location.suffix in documents.SPREADSHEET_SUFFIXES else "database"
    sheets, room, cut = {}, MAX_TEXT_BYTES, False
    for name in decoding.run(f"{decoder}.sheets", file):
        page = decoding.run(f"{decoder}.rows", file, sheet=name, start=0, count=ROWS[decoder])
        text = "\n".join("\t".join(row) for row in ([page["title"]], page["header"], *page["rows"])).strip()
        sheets[name] = (name, mask(text[:room]))  # Programs keep their keys in databases.
        room -= len(text)
        cut = cut or page["more"] or room <= 0
        if room <= 0:
            break
    yield _whole(
        file,
        "\n".join(text for _, text in sheets.values())[:1000] if len(sheets) == 1 else " · ".join(sheets),
    )
    yield from _parts(file, "sheet", sheets)
    if cut:
        yield _PARTIAL


def _office(file: File) -> Reading:
    decoder = documents.OFFICE_DECODERS[file.location.suffix]
    return _text(file, html_to_text(decoding.run(f"{decoder}.html", file)))


def _page(file: File) -> Reading:
    return _text(file, decoding.run("web_page.text", file))


def _notebook(file: File) -> Reading:
    return _text(file, decoding.run("notebook.text", file))


def _mail(file: File) -> Reading:
    message = decoding.run("mail.read", file, as_text=True)
    headers, time = message["headers"], None
    with suppress(KeyError, ValueError):
        time = parsedate_to_datetime(headers.pop("Date"))
    names = [path.partition("/")[2] for path in message["attachments"]]
    text = "\n".join([message["body"], *headers.values(), *names])
    yield _whole(file, text, title=one_line(headers.get("Subject", "")), time=time)


def _archive(file: File) -> Reading:
    return _text(file, "\n".join(decoding.run("archive.paths", file)))


def _media(file: File) -> Reading:
    found = decoding.run("media.facts", file)
    words = filter(None, map(found["tags"].get, ("title", "artist", "album", "genre", "comment")))
    yield _whole(file, " · ".join(words), documents.clock(found["seconds"]) if found["seconds"] else "")


def _text(file: File, text: str) -> Reading:
    yield _whole(file, text[:MAX_TEXT_BYTES])
    if len(text) > MAX_TEXT_BYTES:
        yield _PARTIAL


def _whole(file: File, text: str, extent: str = "", **known: Any) -> Entry:
    return file.entry(
        text=text, snippet=one_line(text), facts={"extent": extent} if extent else None, **known
    )


def _parts(file: File, option: str, parts: Mapping[Any, Sequence[str]]) -> Iterator[Entry]:
    for value, (place, text) in parts.items():
        if text.strip():
            facts = {"place": place}
            yield file.entry(
                key=f"{option}={value}", text=text, snippet=one_line(text), facts=facts, part=True
            )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


_READERS: dict[str, Callable[[File], Reading]] = {
    ".pdf": _pdf,
    ".epub": _book,
    ".ipynb": _notebook,
    ".eml": _mail,
    **dict.fromkeys((".html", ".htm", ".xhtml", ".svg"), _page),
    **dict.fromkeys(documents.OFFICE_DECODERS, _office),
    **dict.fromkeys(documents.SPREADSHEET_SUFFIXES | documents.DATABASE_SUFFIXES, _tables),
    **dict.fromkeys(documents.ARCHIVE_SUFFIXES, _archive),
    **dict.fromkeys(documents.AUDIO_SUFFIXES | documents.VIDEO_SUFFIXES, _media),
}


def recognises(file: File) -> bool:
    suffix = file.location.suffix
    if suffix in documents.DATABASE_SUFFIXES:
        return file.head.startswith(documents.SQLITE_SIGNATURE)
    return suffix in _READERS and file.size > 0


def read(file: File) -> Reading:
    try:
        yield from _READERS[file.location.suffix](file)
    except Unreadable:
        if file.location.suffix not in _STORED_AS_TEXT:
            raise
        yield from plain.read(file)


FORMAT = Format("document", recognises, read)
