"""Uploads from a browser: in pieces, over a bad line, across a reload, and onto names that are taken."""

import os
import random

from playwright.sync_api import expect

from tests.support import documents
from tests.support.browser import DESKTOP, button, touch_problems
from tests.support.disk import fill, on_disk
from tests.support.server import eventually

PIECES = "**/api/v1/uploads/*"
FILM = random.Random(1).randbytes(3_000_000)


def open_folder(page, server, name):
    (server.root / name).mkdir(exist_ok=True)
    page.goto(f"files/notes/{name}/")
    return server.root / name


def record_pieces(page):
    """Return the list to which each piece's offset is added."""
    pieces = []
    page.on(
        "request", lambda sent: sent.method == "PATCH" and pieces.append(int(sent.headers["upload-offset"]))
    )
    return pieces


def hold_after_first_piece(page):
    def handle(route):
        if route.request.headers.get("upload-offset", "0") == "0":
            route.continue_()

    page.route(PIECES, handle)


def test_an_upload_is_retried_and_replaces_nothing_unasked(device, writable, tmp_path):
    fill(tmp_path, {"plan.md": b"new", "50% a#b é.txt": b"other", "empty.txt": b""})
    fill(writable.root, {"retried/plan.md": b"old"})
    os.utime(tmp_path / "plan.md", (1_560_000_000, 1_560_000_000))
    writable.client.post("/pin/notes/retried/plan.md", data={"pinned": "true"})
    page = device(writable, expected=["409", "ERR_FAILED"])
    folder = open_folder(page, writable, "retried")
    page.route(PIECES, lambda route: route.abort(), times=1)

    page.locator("[name=files]").set_input_files(list(tmp_path.iterdir()))
    expect(button(page, "Replace")).to_be_visible()
    assert on_disk(folder) == on_disk(tmp_path) | {"plan.md": b"old"}
    assert touch_problems(page) == []

    button(page, "Replace").click()
    expect(page.locator("#toast")).to_contain_text("Uploaded 3 files")
    expect(page.locator(".item")).to_have_count(3)
    assert on_disk(folder) == on_disk(tmp_path)
    assert (folder / "plan.md").stat().st_mtime == 1_560_000_000
    assert "Unpin plan.md" in writable.client.get("/files/").text


def test_four_files_of_one_name_need_one_answer(device, writable):
    page = device(writable, expected=["409"])
    folder = open_folder(page, writable, "photos")
    photos = [
        {"name": "image.jpg", "mimeType": "image/jpeg", "buffer": b"photo %d" % each} for each in range(4)
    ]
    page.route("**/rendition/**", lambda route: route.fulfill(body=""))

    page.locator("[name=files]").set_input_files(photos)
    button(page, "Keep both").click()

    expect(page.locator("#toast")).to_contain_text("Uploaded 4 files")
    assert sorted(on_disk(folder).values()) == [photo["buffer"] for photo in photos]
    assert sorted(on_disk(folder)) == ["image (2).jpg", "image (3).jpg", "image (4).jpg", "image.jpg"]


def test_a_captured_photo_arrives_whole(device, writable):
    page, photo = device(writable), documents.picture("JPEG", (40, 30))
    page.goto("capture?kind=photo")

    page.locator("[name=photo]").set_input_files(
        {"name": "meter.jpg", "mimeType": "image/jpeg", "buffer": photo}
    )
    button(page, "Save").click()

    page.wait_for_url("**/files/**.jpg")
    assert writable.client.get(page.url.replace("/files/", "/raw/")).content == photo


def test_a_cut_upload_goes_on_after_a_reload(device, writable, tmp_path):
    fill(tmp_path, {"film.bin": FILM})
    page = device(writable)
    folder, pieces = open_folder(page, writable, "reloaded"), record_pieces(page)
    page.on("dialog", lambda dialog: dialog.accept())
    hold_after_first_piece(page)
    with page.expect_request(lambda sent: sent.headers.get("upload-offset", "0") != "0"):
        page.locator("[name=files]").set_input_files(tmp_path / "film.bin")
    page.wait_for_function("() => dispatchEvent(new Event('beforeunload', { cancelable: true }))")
    assert on_disk(folder) == {}

    with page.expect_request(lambda sent: sent.method == "HEAD"):
        page.reload()
    page.unroute(PIECES)

    expect(page.locator("#toast")).to_contain_text("Uploaded 1 file")
    assert on_disk(folder) == {"film.bin": FILM}
    assert pieces.count(0) == 1


def test_a_file_that_the_device_could_not_keep_goes_on_when_it_is_chosen_again(device, writable, tmp_path):
    fill(tmp_path, {"film.bin": FILM})
    page = device(writable)
    page.add_init_script("indexedDB.open = () => { throw new Error('Storage is off.') }")
    folder, pieces = open_folder(page, writable, "chosen again"), record_pieces(page)
    page.on("dialog", lambda dialog: dialog.accept())
    hold_after_first_piece(page)
    with page.expect_request(lambda sent: sent.headers.get("upload-offset", "0") != "0"):
        page.locator("[name=files]").set_input_files(tmp_path / "film.bin")

    page.goto("diary")
    page.unroute(PIECES)
    with page.expect_file_chooser() as chooser:
        button(page, "Choose again").click()
    chooser.value.set_files(tmp_path / "film.bin")

    expect(page.locator("#toast")).to_contain_text("Uploaded 1 file")
    assert on_disk(folder) == {"film.bin": FILM}
    assert pieces.count(0) == 1


def test_pieces_shrink_until_a_proxy_lets_them_pass(device, writable, tmp_path):
    fill(tmp_path, {"film.bin": FILM[:200_000]})
    page = device(writable, expected=["413", "500", "504"])
    # The proxy is told each piece's size, as Chromium does not show the body of a file.
    page.add_init_script("""const { send } = XMLHttpRequest.prototype;
        XMLHttpRequest.prototype.send = function (body) {
          this.setRequestHeader("Size", body?.size ?? 0);
          send.call(this, body);
        }""")
    # The pauses before the first two retries are skipped.
    page.add_init_script("""const later = setTimeout;
        window.setTimeout = (act, delay) => later(act, [500, 2000].includes(delay) ? 0 : delay);""")
    folder, refusals = open_folder(page, writable, "proxied"), [504, 500]

    def proxy(route):
        if int(route.request.headers["size"]) > 50_000:
            route.fulfill(status=refusals.pop() if refusals else 413, body="<html>")
        else:
            route.continue_()

    page.route(PIECES, proxy)
    page.locator("[name=files]").set_input_files(tmp_path / "film.bin")

    expect(page.locator("#toast")).to_contain_text("Uploaded 1 file")
    assert on_disk(folder) == on_disk(tmp_path)


def test_cancel_leaves_nothing_on_the_server(device, writable, tmp_path):
    fill(tmp_path, {"film.bin": FILM})
    page = device(writable)
    folder = open_folder(page, writable, "cancelled")
    hold_after_first_piece(page)
    with page.expect_request(lambda sent: sent.headers.get("upload-offset", "0") != "0") as piece:
        page.locator("[name=files]").set_input_files(tmp_path / "film.bin")
    waiting = writable.data_dir / "uploads" / piece.value.url.rpartition("/")[2]
    assert waiting.exists()

    with page.expect_response(lambda answer: answer.request.method == "DELETE"):
        button(page, "Cancel").click()

    eventually(lambda: not waiting.exists())
    assert on_disk(folder) == {}


def test_a_folder_is_chosen_or_dropped(device, writable, tmp_path):
    for name in ("chosen", "dropped"):
        fill(tmp_path / name, {"a.md": b"a", "deep/b.md": b"b"})
    (tmp_path / "dropped/empty").mkdir()
    page = device(writable, DESKTOP)
    folder = open_folder(page, writable, "folders")

    page.locator("[name=folder]").set_input_files(tmp_path / "chosen")
    page.locator(".item .size").click()
    browser = page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(tmp_path / "dropped")], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": step, "x": 400, "y": 400, "data": dragged})
    expect(page.locator("#list").get_by_text("dropped")).to_be_visible()
    # An upload ends at any moment, so it must not change what Delete would take.
    expect(page.locator(".selected strong")).to_have_text(["chosen"])

    assert on_disk(folder / "chosen") == on_disk(folder / "dropped") == on_disk(tmp_path / "chosen")
    assert (folder / "dropped/empty").is_dir()
