"""Real files of each type, written by libraries other than those that read them."""

import io
import json
import sqlite3
import tarfile
import zipfile
from base64 import b64encode
from contextlib import closing
from email.message import EmailMessage

from PIL import Image, ImageDraw, ImageFont

RED, BLUE = (220, 20, 20), (20, 20, 220)


def _saved(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def picture(kind="PNG", size=(120, 60), *, orientation=None):
    """As stored, its left half is red and its right half blue."""
    import pillow_heif

    pillow_heif.register_heif_opener()
    image = Image.new("RGB", size, RED)
    image.paste(BLUE, (size[0] // 2, 0, *size))
    exif = Image.Exif()
    exif.update({0x010F: "Apple", 0x0110: "iPhone 15", 0x0112: orientation or 1})
    exif.get_ifd(0x8769)[0x9003] = "2026:03:07 18:04:59"
    return _saved(lambda buffer: image.save(buffer, kind, exif=exif.tobytes()))


def pdf(*pages, password=None):
    from fpdf import FPDF

    document = FPDF()
    document.set_font("helvetica", size=18)
    if password:
        document.set_encryption(owner_password=password, user_password=password)
    for number, text in enumerate(pages, 1):
        document.add_page()
        document.start_section(f"Section {number}")
        document.multi_cell(0, 10, text)
    return bytes(document.output())


def printed(*lines, size=(1240, 400), ink="black", paper="white"):
    """A picture of some lines of text. The first is at the top left, and they are 100 pixels apart."""
    image = Image.new("RGB", size, paper)
    for number, line in enumerate(lines):
        ImageDraw.Draw(image).text((100, 60 + 100 * number), line, ink, ImageFont.load_default(40))
    return image


def encoded(image, kind="PNG", **options):
    return _saved(lambda buffer: image.save(buffer, kind, **options))


def tiff(first, *others, **options):
    return encoded(first, "TIFF", save_all=True, append_images=others, **options)


def docx(*paragraphs, link=None):
    from docx import Document
    from docx.opc.constants import RELATIONSHIP_TYPE
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    document = Document()
    document.add_heading("Lease", 1)
    for text in paragraphs:
        document.add_paragraph(text)
    document.add_table(1, 2).cell(0, 1).text = "Deposit"
    document.add_picture(io.BytesIO(picture()))
    if link:
        paragraph, anchor = document.add_paragraph(), OxmlElement("w:hyperlink")
        anchor.set(qn("r:id"), document.part.relate_to(link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
        anchor.append(paragraph.add_run("the link")._r)
        paragraph._p.append(anchor)
    return _saved(document.save)


def pptx(*titles):
    from pptx import Presentation

    deck = Presentation()
    for title in titles:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = title
        slide.shapes.add_picture(io.BytesIO(picture()), 0, 0)
        slide.notes_slide.notes_text_frame.text = "Speak slowly"
    return _saved(deck.save)


def odt(text):
    from odf.opendocument import OpenDocumentText
    from odf.text import H, P

    document = OpenDocumentText()
    document.text.addElement(H(outlinelevel=1, text="Lease"))
    document.text.addElement(P(text=text))
    return _saved(document.write)


def xlsx(**sheets):
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return _saved(book.save)


def ods(rows):
    from odf.opendocument import OpenDocumentSpreadsheet
    from odf.table import Table, TableCell, TableRow
    from odf.text import P

    book, table = OpenDocumentSpreadsheet(), Table(name="Sheet")
    for row in rows:
        table.addElement(line := TableRow())
        for value in row:
            line.addElement(cell := TableCell(valuetype="string"))
            cell.addElement(P(text=value))
    book.spreadsheet.addElement(table)
    return _saved(book.write)


def database(script):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(script)
        return connection.serialize()


def zipped(members):
    def save(buffer):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return _saved(save)


def tarred(members, compression="gz"):
    def save(buffer):
        with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
            for name, content in members.items():
                info = tarfile.TarInfo(name)
                info.size = len(content)
                archive.addfile(info, io.BytesIO(content))

    return _saved(save)


def epub(*chapters, extra=None):
    numbers = range(1, len(chapters) + 1)
    items = "".join(f'<item id="c{n}" href="text/{n}.xhtml"/>' for n in numbers)
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{}</body></html>'.format
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book/book.opf"/></container>',
            "book/book.opf": '<package xmlns:dc="http://purl.org/dc/elements/1.1/">'
            "<metadata><dc:title>The Orchard</dc:title></metadata>"
            f'<manifest><item id="nav" href="nav.xhtml" properties="nav"/>{items}</manifest>'
            f"<spine>{spine}</spine></package>",
            "book/nav.xhtml": page("".join(f'<a href="text/{n}.xhtml">Chapter {n}</a>' for n in numbers)),
            "book/map.png": picture(),
            **{f"book/text/{n}.xhtml": page(html) for n, html in enumerate(chapters, 1)},
            **(extra or {}),
        }
    )


def notebook(markdown="# Harvest", code="print(total)", outputs=None):
    shown = [{"output_type": "display_data", "data": data} for data in outputs or ()] or [
        {"output_type": "stream", "name": "stdout", "text": ["10%\r100%\n", "42 kilos\n"]},
        {"output_type": "display_data", "data": {"image/png": b64encode(picture()).decode()}},
        {"output_type": "error", "traceback": ["\x1b[0;31mKeyError\x1b[0m: 'plum'"]},
    ]
    cells = [
        {"cell_type": "markdown", "source": markdown},
        {"cell_type": "code", "source": code, "outputs": shown},
    ]
    return json.dumps({"nbformat": 4, "metadata": {}, "cells": cells})


def mail(html, subject="Boiler service für März", attachments=None):
    message = EmailMessage()
    message["Subject"], message["From"] = subject, "Workshop <desk@example.org>"
    message["Date"] = "Sat, 07 Mar 2026 09:30:00 +0100"
    message.set_content("The plain version")
    message.add_alternative(html, subtype="html", charset="iso-8859-1")
    message.get_payload(1).add_related(picture(), "image", "png", cid="<logo>")
    for name, content in (attachments or {}).items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return bytes(message)


def film(container="webm", codec="libvpx", seconds=2):
    import av

    def save(buffer):
        with av.open(buffer, "w", container) as output:
            stream = output.add_stream(codec, rate=5, width=128, height=64, gop_size=5)
            frame = av.VideoFrame.from_image(Image.open(io.BytesIO(picture(size=(128, 64)))))
            for frame.pts in range(5 * seconds):
                output.mux(stream.encode(frame))
            output.mux(stream.encode())

    return _saved(save)


def sound(seconds=1.0, **tags):
    import av

    def save(buffer):
        with av.open(buffer, "w", "mp3") as output:
            output.metadata.update(tags)
            stream = output.add_stream("mp3", rate=8000, layout="mono")
            frame = av.AudioFrame("s16p", "mono", int(8000 * seconds))
            frame.planes[0].update(bytes(frame.planes[0].buffer_size))
            frame.sample_rate = 8000
            output.mux(stream.encode(frame) + stream.encode())

    return _saved(save)
