"""Damaged, locked, mislabelled and exploding files."""

import logging
import random
import struct
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import pytest

from pocketleaf.content import decoding
from pocketleaf.content.decoding import DecoderPool
from pocketleaf.errors import Offline, Unreadable
from pocketleaf.filetypes import archive, data_tree, pdf
from tests.support import documents
from tests.support.files import opened
from tests.support.previews import html_of, view_of

MAKERS = {
    "a.pdf": lambda: documents.pdf("One"),
    "a.heic": lambda: documents.picture("HEIF"),
    "a.jpg": lambda: documents.picture("JPEG"),
    "a.docx": documents.docx,
    "a.pptx": lambda: documents.pptx("One"),
    "a.xlsx": lambda: documents.xlsx(A=[["a"]]),
    "a.epub": lambda: documents.epub("<p>One</p>"),
    "a.zip": lambda: documents.zipped({"a": "b", "c": "d"}),
    "a.tgz": lambda: documents.tarred({"a": b"b", "c": b"d"}),
    "a.db": lambda: documents.database("CREATE TABLE t(a); INSERT INTO t VALUES (1)"),
    "a.webm": documents.film,
}


def huge_png(side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    small = documents.picture()
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


def locked_zip():
    content = bytearray(documents.zipped({"a.txt": "x"}))
    content[content.index(b"PK\1\2") + 8] |= 1
    return bytes(content)


@cache
def zip_bomb():
    return documents.zipped({"word/document.xml": bytes(101 << 20)})


@pytest.mark.parametrize("name", MAKERS)
def test_a_file_that_is_cut_off_says_that_it_is_damaged(root, name):
    html = html_of(root, name, MAKERS[name]()[:28])
    assert "It is damaged" in html
    assert f'href="/raw/notes/{name}?download=1"' in html


@pytest.mark.parametrize("name", MAKERS)
def test_no_damage_gets_past_the_decoder(root, name, caplog):
    whole, chance = MAKERS[name](), random.Random(name)
    for _ in range(8):
        content = bytearray(whole)
        for _ in range(5):
            content[chance.randrange(len(content))] = chance.randrange(256)
        assert 'class="preview"' in html_of(root, name, bytes(content))
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]


@pytest.mark.parametrize(
    ("name", "make", "options", "cause"),
    [
        ("locked.pdf", lambda: documents.pdf("x", password="secret"), {}, "protected by a password"),
        (
            "locked.docx",
            lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(999),
            {},
            "protected by a password",
        ),
        ("locked.zip", locked_zip, {"member": "a.txt"}, "protected by a password"),
        (
            "locked.epub",
            lambda: documents.epub("x", extra={"META-INF/encryption.xml": '<a URI="book/text/1.xhtml"/>'}),
            {},
            "copy protection",
        ),
        ("photo.pdf", documents.picture, {}, "not a PDF. It begins like a .png file."),
        ("pdf.jpg", lambda: documents.pdf("x"), {}, "not a picture. It begins like a .pdf file."),
        ("list.mp4", lambda: "#EXTM3U\n#EXTINF:1,\nother.ts\n", {}, "not video or audio"),
        ("huge.png", lambda: huge_png(60_000), {}, "more than 250 megapixels"),
        ("bomb.zip", zip_bomb, {"member": "word/document.xml"}, "unpacks to more than 100 MB"),
        ("bomb.docx", zip_bomb, {}, "unpacks to more than 50 MB"),
        ("deep.zip", locked_zip, {"member": "a//b//c//d"}, "more than 3 levels"),
    ],
)
def test_the_page_names_the_cause(root, name, make, options, cause):
    assert cause in view_of(root, name, make(), **options).data["cause"]


@pytest.mark.parametrize(
    ("limits", "cause"),
    [({"seconds": 0.6}, "more than the 0.6 seconds"), ({"memory": 120 << 20}, "more memory")],
)
def test_a_decoder_is_stopped_at_its_limit_and_the_next_file_is_read(root, limits, cause, monkeypatch):
    monkeypatch.setattr(decoding, "_pool", pool := DecoderPool(**limits))
    heavy = opened(root, "heavy.json", "[" + "[[1]]," * 5_000_000 + "0]")
    with pytest.raises(Unreadable, match=cause):
        data_tree.read_branch(heavy, [], 0)
    assert archive.search_text(opened(root, "a.zip", documents.zipped({"a": "b"}))).text == "a"
    pool.processes.close()


def test_a_stalled_source_leaves_decoders_for_the_others(tmp_path):
    content, reading, go_on = documents.zipped({"a": "b"}), threading.Semaphore(0), threading.Event()

    def stall(start, end):
        reading.release()
        go_on.wait()
        yield content[start:end]

    slow = replace(opened(tmp_path / "slow", "a.zip", content), content=stall)
    with ThreadPoolExecutor(decoding.MAX_PROCESSES + 1) as threads:
        waiting = [threads.submit(archive.search_text, slow) for _ in range(decoding.MAX_PROCESSES)]
        try:
            assert all(reading.acquire(timeout=60) for _ in range(decoding.MAX_PROCESSES_PER_SOURCE))
            assert (
                threads.submit(archive.search_text, opened(tmp_path / "b", "a.zip", content)).result(60).text
                == "a"
            )
        finally:
            go_on.set()
        assert {each.result().text for each in waiting} == {"a"}


def test_a_source_that_fails_is_not_blamed_on_the_file(root):
    file = opened(root, "a.pdf", documents.pdf("x"))
    root.rename(root.with_name("unmounted"))
    with pytest.raises(Offline):
        pdf.read_texts(file)


def test_a_photo_that_is_cut_off_after_its_header_says_so(root):
    whole = documents.picture("JPEG", (900, 900))
    assert "It is damaged" in view_of(root, "a.jpg", whole[: len(whole) // 2]).data["cause"]
    assert view_of(root, "b.jpg", whole + b"a phone's extras").data["size"] == (900, 900)


@pytest.mark.parametrize(("name", "options"), [("a.md", {}), ("a.html", {"view": "reader"})])
def test_endless_nesting_is_flattened(root, name, options):
    html = html_of(root, name, "<div>" * 20_000 + "deep", **options)
    assert "deep" in html
    assert html.count("<div>") == 500
