import io
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import pytest
from PIL import PngImagePlugin

from pocketleaf.content.file import HEAD_BYTES
from pocketleaf.content.metadata import papers
from pocketleaf.content.metadata.photos import read_metadata
from tests.support import documents, photos
from tests.support.files import opened
from tests.support.formats import read

TAKEN, TIME = "2024-08-06 14:30:00", datetime(2024, 8, 6, 14, 30)
KINDS = {"jpg": "JPEG", "heic": "HEIF", "avif": "AVIF", "png": "PNG", "webp": "WEBP", "tif": "TIFF"}


@pytest.mark.parametrize("placed", [False, True])
@pytest.mark.parametrize("ending", [*KINDS, "nef"])
def test_photo_has_the_time_on_its_cameras_clock(root, ending, placed):
    kind = KINDS.get(ending)
    content = (
        photos.photo(TAKEN, kind, size=(32, 32), placed=placed) if kind else photos.raw(TAKEN, placed=placed)
    )

    entry = read(root, f"a.{ending}", content).entry

    assert (entry.time, entry.facts.has_place) == (TIME, placed)


@pytest.mark.parametrize("content", [photos.photo(TAKEN), photos.raw(TAKEN)], ids=["JPEG", "RAW"])
def test_date_costs_one_read_of_the_head(root, content):
    file, asked = opened(root, "a.jpg", content + bytes(3_000_001)), []

    def counted(start, end):
        asked.append((start, end))
        return file.content(start, end)

    assert read_metadata(replace(file, content=counted)).time == TIME
    assert asked == [(0, HEAD_BYTES)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("IMG-20240806-WA0001.jpg", datetime(2024, 8, 6)),
        ("PXL_20240806_143000123.jpg", TIME),
        ("Screenshot 2024-08-06 at 14.30.00.jpg", TIME),
        ("IMG20240806143000.jpg", TIME),
        ("IMG_2024.jpg", None),
        ("order 920240806.jpg", None),
        ("a3f20240806c9e1.jpg", None),
        ("IMG_20241350.jpg", None),
    ],
)
def test_photo_without_a_date_takes_the_one_in_its_name(root, name, expected):
    assert read_metadata(opened(root, name, photos.photo(None, size=(8, 8)))).time == expected


@pytest.mark.parametrize(
    "taken", ["0000:00:00 00:00:00", "    :  :     :  :  ", "1970:01:01 00:00:03", "2999:01:01"]
)
def test_clock_that_was_not_set_gives_no_date(root, taken):
    assert read_metadata(opened(root, "a.jpg", photos.photo(taken, size=(8, 8)))).time is None


def test_date_in_xmp_counts_as_it_is_written(root):
    xmp = '<rdf:Description photoshop:DateCreated="2024-08-06T14:30:00+09:00"/>'
    (texts := PngImagePlugin.PngInfo()).add_itxt("XML:com.adobe.xmp", xmp)

    for content in (photos.photo(None, xmp=xmp.encode()), photos.photo(None, "PNG", pnginfo=texts)):
        assert read_metadata(opened(root, "a.jpg", content)).time == TIME


def test_video_has_the_local_time_if_anything_tells_it(root):
    universal = photos.clip("mp4", creation_time="2024-08-06T12:30:00Z")

    assert read(root, "IMG_1.MOV", photos.iphone_clip(TAKEN)).entry.time == TIME
    assert read(root, "VID_20240806_143000.mp4", universal).entry.time == TIME
    assert read(root, "walk.mp4", universal).entry.time == datetime(2024, 8, 6, 12, 30, tzinfo=UTC)
    assert read(root, "plain.mp4", photos.clip("mp4")).entry.time.date() == datetime.now(UTC).date()


def test_pdf_has_the_time_at_which_it_was_made(root):
    from fpdf import FPDF

    (document := FPDF()).set_creation_date(made := TIME.replace(tzinfo=timezone(-timedelta(hours=3.5))))
    document.add_page()

    assert read(root, "a.pdf", bytes(document.output())).entry.time == made


def test_office_file_has_its_own_date_and_not_that_of_a_template(root):
    import docx

    def time_of(**properties):
        document = docx.Document()
        for name, value in properties.items():
            setattr(document.core_properties, name, value)
        document.save(buffer := io.BytesIO())
        return papers.read_office(opened(root, "a.docx", buffer.getvalue())).time

    made, saved = TIME.replace(tzinfo=UTC), datetime(2025, 1, 2, tzinfo=UTC)
    assert [time_of(), time_of(modified=saved), time_of(created=made, modified=saved)] == [None, saved, made]


@pytest.mark.parametrize(
    "content",
    [
        documents.zipped(
            {"meta.xml": b"<m><meta:creation-date>2024-08-06T14:30:00</meta:creation-date></m>"}
        ),
        rb"{\rtf1{\info{\creatim\yr2024\mo8\dy6\hr14\min30}}Text}",
    ],
    ids=["OpenDocument", "RTF"],
)
def test_other_office_files_have_their_dates(root, content):
    assert papers.read_office(opened(root, "a.odt", content)).time == TIME


def test_damaged_photo_never_raises(root):
    chance, file = random.Random(1), opened(root, "a.jpg", b"x")
    for kind in KINDS.values():
        whole = photos.photo(TAKEN, kind, size=(16, 16), placed=True)
        for _ in range(100):
            damaged = bytearray(whole[: chance.randint(20, 2 * len(whole))])
            for _ in range(6):
                damaged[chance.randrange(4, len(damaged))] = chance.choice([0, 1, 255, chance.randrange(256)])
            time = read_metadata(file.with_content(bytes(damaged))).time
            assert time is None or time.year >= 1900
