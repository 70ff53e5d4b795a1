import io
import os
import re
import shutil
import time
from html import unescape

from PIL import Image

from pocketleaf.content.page_words import PageWords
from pocketleaf.ocr import store
from pocketleaf.ocr.store import OcrStore, file_key
from tests.support.documents import encoded, printed, tiff
from tests.support.files import opened, write
from tests.support.remains import files_holding
from tests.support.server import command, eventually


def counting_tesseract(folder):
    """Return the variables that put a wrapper before Tesseract, and a function that counts its readings."""
    log = write(folder, "runs")
    script = f'#!/bin/sh\necho "$@" >>{log}\nexec {shutil.which("tesseract")} "$@"\n'
    write(folder, "tesseract", script).chmod(0o755)
    return {"PATH": f"{folder}:{os.environ['PATH']}"}, lambda: log.read_text().count("stdin")


def test_scans_are_found_and_marked_read_once_and_erased(serve, root, tmp_path):
    write(root, "letter.pdf", encoded(printed("Dear Zorblat Quuxington", "your greenhouse is ready"), "PDF"))
    write(root, "fax.tif", tiff(printed("Cover sheet"), printed("Order of tulips")))
    write(root, "shot.png", encoded(printed("Wireless settings", "password=Xk29fmQ7w4Tz")))
    write(root, "broken.jpg", b"\xff\xd8\xff not a photo")
    env, runs = counting_tesseract(tmp_path / "bin")
    server = serve(root, "--ocr", env=env)

    def found(query):
        return sorted(server.paths("search", q=query))

    assert server.api("status")["ocr"] == {"waiting": 0, "error": None}
    assert (found("greenhouse"), found("tulips"), found("wireless")) == (
        ["letter.pdf"],
        ["fax.tif"],
        ["shot.png"],
    )
    assert files_holding(server.data_dir, "Xk29fm") == []
    for name, word in (("letter.pdf", "greenhouse"), ("fax.tif", "tulips"), ("shot.png", "wireless")):
        page = server.client.get(f"/files/notes/{name}", params={"q": word}).text
        source = unescape(re.search(r'<img src="([^"]*marks=[^"]*)"', page)[1])
        picture = Image.open(io.BytesIO(server.client.get(source).content)).convert("RGB")
        assert sum(count for count, (red, _, blue) in picture.getcolors(1 << 24) if red - blue > 100) > 1000
        assert 'id="match"' in page

    before = runs()
    shutil.copy(root / "letter.pdf", root / "copy.pdf")
    (root / "shot.png").rename(root / "moved.png")
    write(root, "fax.tif", b"II*\0 damaged")
    server.sync()
    assert (found("greenhouse"), found("wireless"), found("tulips")) == (
        ["copy.pdf", "letter.pdf"],
        ["moved.png"],
        [],
    )

    server.client.post(
        "/api/v1/erase", json={"text": "Zorblat Quuxington", "confirm": True}
    ).raise_for_status()
    server.idle().stop()
    assert files_holding(server.data_dir, "zorblat") == []
    shutil.rmtree(server.data_dir / "cache")
    server.start().idle()
    assert (found("greenhouse"), found("zorblat"), runs()) == (["copy.pdf", "letter.pdf"], [], before)


def test_other_languages_or_a_damaged_store_have_a_scan_read_again(root, tmp_path):
    write(root, "a.png", encoded(printed("Rechnung vom Montag")))
    env, runs = counting_tesseract(tmp_path / "bin")
    data = tmp_path / "data"

    def index(*more):
        before = runs()
        assert command("index", root, "--data-dir", data, "--ocr", *more, env=env).returncode == 0
        return runs() > before

    assert (index(), index("--ocr-languages", "deu")) == (True, True)
    assert "-l deu" in (tmp_path / "bin/runs").read_text()
    write(data, "ocr/words.db", "damaged" * 1000)
    assert index("--ocr-languages", "deu", "--rebuild")
    assert "a.png" in command("search", "rechnung", "--data-dir", data).stdout


def test_what_is_missing_is_named_and_holds_nothing_up(serve, root, tmp_path):
    write(root, "a.png", encoded(printed("Rechnung")))
    server = serve(root, "--ocr", "--ocr-languages", "eng,xyz")
    assert "no data for xyz" in eventually(lambda: server.api("status")["ocr"]["error"])
    assert "tesseract-ocr-xyz" in server.client.get("/search?q=rechnung").text

    result = command("doctor", "--ocr", "--data-dir", tmp_path / "other", env={"PATH": str(tmp_path)})
    assert (result.returncode, "tesseract is not installed" in result.stdout) == (1, True)


def test_words_go_with_their_source_at_once_and_with_their_file_after_a_while(tmp_path, monkeypatch):
    words = OcrStore(tmp_path / "ocr")
    words.create()
    files = [opened(tmp_path / source, f"{name}.png", name) for source, name in ("ax", "ay", "by", "bz")]
    for file in files:
        words.add_page(words.add(file), 1, "eng", PageWords((f"only{file.location.stem}",), ((0, 0, 1, 1),)))

    def kept():
        return [name for name in "xyz" if files_holding(tmp_path / "ocr", f"only{name}")]

    words.forget_source("a")
    assert kept() == ["y", "z"]
    last = file_key("z.png", files[3].node.version, 1)
    words.keep_only(lambda source, key: key == last)
    assert kept() == ["y", "z"]
    monkeypatch.setattr(store, "UNUSED_SECONDS", 0.01)
    time.sleep(0.02)
    words.keep_only(lambda source, key: key == last)
    assert kept() == ["z"]
