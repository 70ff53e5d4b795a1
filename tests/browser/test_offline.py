"""The installed app in Chromium, with the server stopped."""

import shutil
from pathlib import Path
from zipfile import ZipFile

import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, ask_worker, button, serious_findings, tap_twice, touch_problems
from tests.support.household import add_person, give, join
from tests.support.server import Server, eventually

CHECKOUT = Path(__file__).resolve().parents[2]
UNREACHABLE = ["net::ERR", "Failed to fetch", "404"]


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    notes = tmp_path_factory.mktemp("offline") / "notes"
    for folder in ("trip", "long"):
        (notes / folder).mkdir(parents=True)
    for name, text in {
        "read #1.md": "# Read\n\nThe heron waits.",
        "unread.md": "Never opened.",
        "pinned.md": "# Pinned\n\nThe gate code is on the map.\n\n![A map](map.png)",
        "trip/ferry.md": "The ferry leaves at noon.",
        **{f"long/{number}.md": f"Chapter {number}\n\n" + "A & B < C. " * 8000 for number in range(9)},
    }.items():
        (notes / name).write_text(text)
    Image.new("RGB", (300, 200), "teal").save(notes / "map.png")
    return notes


@pytest.fixture(scope="module")
def running(notes):
    """From a copy of the app, so that a test can release a new version."""
    for folder in ("server", "static", "templates", "manifest"):
        shutil.copytree(CHECKOUT / folder, notes.parent / "app" / folder)
    flags = ("--writable", "--offline-mb", 1, "--base-path", "/leaf")
    server = Server(
        notes.parent / "server", notes, *flags, env={"PYTHONPATH": str(notes.parent / "app/server")}
    )
    try:
        yield server.start().idle()
    finally:
        server.stop()


@pytest.fixture
def server(running):
    if running.process.poll() is not None:
        running.start()
    return running


@pytest.fixture
def install(device, server):
    def open_app(*kind, client=None, **options):
        page = device(
            server, *kind, signed_in=False, service_workers="allow", expected=UNREACHABLE, **options
        )
        if client:
            sign_in_as(page, server, client)
        else:
            with server.stranger() as own:
                own.post("/sign-in", data={"password": server.password})
                sign_in_as(page, server, own)
        page.goto("")
        eventually(lambda: "Recent" in saved(page))
        return page

    return open_app


def sign_in_as(page, server, client):
    page.context.add_cookies(
        [
            {"name": name, "value": value, "domain": "127.0.0.1", "path": "/leaf"}
            for name, value in client.cookies.items()
        ]
    )


def kept(page):
    return ask_worker(page, "describe") or {"pages": [], "outbox": []}


def saved(page):
    return {one["title"]: one["bytes"] for one in kept(page)["pages"] if one["bytes"]}


def read(page, path):
    page.goto(f"files/notes/{path}")
    title = page.title().removesuffix(" · Pocketleaf")
    eventually(lambda: title in saved(page))


def pin(server, path, pinned=True):
    assert server.client.post(f"/pin/notes/{path}", data={"pinned": str(pinned).lower()}).status_code < 400


def capture(page, text):
    page.goto("capture")
    page.locator("textarea").fill(text)
    page.get_by_role("button", name="Save").tap()
    expect(page.get_by_text("Kept on this device")).to_be_visible()


def test_what_was_read_pinned_and_captured_is_there_without_the_server(server, install, notes):
    pin(server, "pinned.md")
    pin(server, "trip")
    page, desktop = install(), install(DESKTOP)
    read(page, "read%20%231.md?q=heron")
    expect(page.locator("[data-saved-copy]")).to_have_count(0)
    (notes / "trip/ferry.md").write_text("The ferry leaves at one.")
    server.sync()
    for one in (page, desktop):
        assert ask_worker(one, "refresh")
    server.stop()

    for path, text in {
        "": "The heron waits.",
        "files/notes/read%20%231.md": "The heron waits.",
        "files/notes/trip/": "ferry.md",
        "files/notes/trip/ferry.md": "leaves at one",
        "files/notes/pinned.md": "The gate code",
    }.items():
        page.goto(path)
        expect(page.locator("[data-saved-copy]")).to_contain_text("saved copy from")
        expect(page.locator("main")).to_contain_text(text)
    page.wait_for_function("() => document.querySelector('img[alt=\"A map\"]').naturalWidth === 300")

    desktop.goto("files/notes/trip/")
    desktop.get_by_role("link", name="ferry.md").click()
    expect(desktop.locator("#pane [data-saved-copy]")).to_be_visible()

    for text in ("First thought", "Second thought"):
        capture(page, text)
    page.goto("files/notes/unread.md")
    expect(page.get_by_role("heading", name="No connection")).to_be_visible()
    expect(page.locator("[data-part=outbox]")).to_contain_text("Second thought")
    expect(page.locator("[data-part=pinned]")).to_contain_text("pinned.md")
    assert not touch_problems(page) + serious_findings(page)

    server.start()
    page.goto("")
    page.context.new_page().goto("")
    eventually(lambda: not kept(page)["outbox"])
    written = [file.read_text() for file in notes.rglob("*.md")]
    assert [sum(f"{which} thought" in text for text in written) for which in ("First", "Second")] == [1, 1]


def test_a_server_that_hangs_counts_as_away_and_gets_the_capture_once(server, install, notes):
    page = install()
    eventually(lambda: len(saved(page)) > 1)
    page.goto("capture")
    page.locator("textarea").fill("A slow thought")
    process = psutil.Process(server.process.pid)
    process.suspend()
    try:
        page.get_by_role("button", name="Save").tap()
        expect(page.get_by_text("Kept on this device")).to_be_visible()
        page.goto("")
        expect(page.locator("[data-saved-copy]")).to_be_visible()
    finally:
        process.resume()

    expect(page.locator("[data-saved-copy]")).to_contain_text("The connection is back")
    eventually(lambda: not kept(page)["outbox"])
    assert sum("slow thought" in file.read_text() for file in notes.rglob("*.md")) == 1


def test_the_oldest_pages_make_room_and_pins_stay(server, install):
    pin(server, "long/0.md")
    page = install()
    for number in range(1, 9):
        read(page, f"long/{number}.md")
    titles = saved(page)
    pin(server, "long/0.md", pinned=False)

    assert {"Recent", "0.md", "8.md"} <= titles.keys()
    assert "1.md" not in titles
    assert stored_bytes(page) <= 1 << 20


def stored_bytes(page, kinds="copies"):
    return page.evaluate(
        """async (kinds) => {
          let bytes = 0;
          for (const name of (await caches.keys()).filter((name) => name.match(kinds))) {
            for (const kept of await (await caches.open(name)).matchAll()) bytes += (await kept.blob()).size;
          }
          return bytes;
        }""",
        kinds,
    )


def test_signing_out_clears_the_device(server, install):
    page = install()
    page.evaluate("localStorage['leaf:draft'] = 'private'; localStorage.another_app = 'its own'")
    assert stored_bytes(page)

    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Menu").tap()
    page.get_by_role("button", name="Sign out").tap()

    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    eventually(lambda: not stored_bytes(page, "copies|outbox"))
    assert page.evaluate("Object.keys(localStorage)") == ["another_app"]


def test_copies_go_with_the_right_to_read_and_a_capture_stays_its_writers(server, install, notes):
    screen = add_person(server, "member", notes="write")
    with server.stranger() as member:
        page = install(client=join(server, screen, member))
        eventually(lambda: len(saved(page)) > 1)
        read(page, "unread.md")
        server.stop()
        page.context.clear_cookies()
        capture(page, "A private thought")
        server.start()

        # Someone else signs in on the same device.
        sign_in_as(page, server, server.client)
        page.goto("saved")
        ask_worker(page, "refresh")
        assert ("unread.md" in saved(page), kept(page)["outbox"]) == (False, [])

        give(server, screen, notes="read")
        sign_in_as(page, server, member)
        read(page, "unread.md")
        page.goto("saved")
        expect(page.locator("[data-part=problem]")).to_be_visible()
        assert not any("private thought" in file.read_text() for file in notes.rglob("*.md"))

        give(server, screen, notes="write")
        page.get_by_role("button", name="Try again").tap()
        eventually(lambda: any("private thought" in file.read_text() for file in notes.rglob("*.md")))

        give(server, screen, notes="none")
        ask_worker(page, "refresh")
        assert "unread.md" not in saved(page)

        server.client.post(f"{screen}/sign-out")
        ask_worker(page, "refresh")
        assert not stored_bytes(page)


def test_a_new_version_leaves_no_stale_page(server, install, notes):
    page = install()
    read(page, "unread.md")
    server.stop()
    menu = notes.parent / "app/templates/shell/menu.html"
    menu.write_text(menu.read_text() + "<p hidden data-new-release></p>")
    server.start()

    # As when the installed app comes to the front again.
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    expect(page.locator("[data-new-release]")).to_be_attached()
    page.wait_for_load_state()
    eventually(lambda: {"Recent", "unread.md"} <= saved(page).keys())
    version = page.locator("html").get_attribute("data-static").split("/")[-2]
    assert all(name.endswith(version) for name in page.evaluate("caches.keys()"))
    server.stop()
    for path in ("", "files/notes/unread.md"):
        page.goto(path)
        expect(page.locator("[data-new-release]")).to_be_attached()


def copy_has(page, path, text):
    script = "(path) => caches.match(new URL(path, document.baseURI)).then((copy) => copy?.text())"
    return text in (page.evaluate(script, f"/leaf/{path}") or "")


def test_saved_copies_follow_a_tick_a_save_and_a_pin(server, install, notes):
    (notes / "trip/list.md").write_text("- [ ] Tickets")
    (notes / "tea.md").write_text("Green")
    server.sync()
    page = install()
    read(page, "tea.md")
    page.get_by_role("link", name="Edit").tap()
    expect(button(page, "Preview")).to_be_visible()
    page.locator("textarea").fill("Oolong")
    page.keyboard.press("Control+s")
    eventually(lambda: copy_has(page, "files/notes/tea.md/", "Oolong"), seconds=30)
    read(page, "trip/list.md")
    page.get_by_role("checkbox").tap()
    eventually(lambda: copy_has(page, "files/notes/trip/list.md/", "task done"), seconds=30)
    button(page, "More").tap()
    button(page, "Pin").click()
    expect(page.locator("#toast")).to_contain_text("Pinned")
    eventually(lambda: copy_has(page, "files/", "Unpin list.md"), seconds=30)
    server.stop()

    page.goto("files/")
    page.get_by_role("link", name="list.md").tap()

    expect(page.get_by_role("checkbox")).to_be_checked()


def test_a_second_tap_on_save_queues_nothing_and_the_device_is_asked_to_keep_the_first(server, install):
    page = install()
    page.add_init_script("navigator.storage.persist = async () => (sessionStorage.asked = true)")
    eventually(lambda: "Capture" in saved(page))
    server.stop()

    capture(page, "Only once")
    button(page, "Save").click()
    tap_twice(page, "Save")

    expect(page.locator("form[aria-busy]")).to_have_count(0)
    assert [each["text"] for each in kept(page)["outbox"]] == ["Only once"]
    page.wait_for_function("() => sessionStorage.asked")


def test_a_capture_that_an_earlier_release_queued_is_sent_with_its_photo(server, install, notes):
    page = install()
    page.evaluate(
        """async () => {
          const [form, scope] = [new FormData(), document.baseURI];
          form.set("text", "From before the update");
          form.set("to", "notes/earlier");
          form.set("photo", new File(["jpeg"], "image.jpg"));
          await (await caches.open(`outbox ${scope}`)).put(`${scope}capture/anyone/1`, new Response(form));
        }"""
    )
    ask_worker(page, "refresh")
    assert [photo.read_bytes() for photo in notes.glob("earlier/*.jpg")] == [b"jpeg"]


def test_a_file_and_a_zip_pass_the_worker_by(server, install):
    page = install()
    with page.expect_response("**/raw/**") as raw:
        page.goto("raw/notes/map.png")
    assert not raw.value.from_service_worker
    page.goto("")
    with page.expect_download() as download:
        page.evaluate("location.assign('zip/notes/trip')")
    assert "ferry.md" in "".join(ZipFile(download.value.path()).namelist())


def share(page, server, photo=None):
    """Post as the share menu does, from a page that is not the app's."""
    page.goto("offline")
    page.evaluate(
        """(action) => {
            document.body.innerHTML = `<form method="post" enctype="multipart/form-data" action="${action}">
                <input name="title" value="Kingfisher"><input name="url" value="https://example.org/k">
                <input type="file" name="photo"><button>Share</button></form>`;
        }""",
        f"{server.url}/capture/shared",
    )
    if photo:
        page.locator("[name=photo]").set_input_files(photo)
    page.get_by_role("button", name="Share").click()


def test_what_is_shared_while_signed_in_fills_the_form(server, install):
    page = install()
    share(page, server)
    expect(page.locator("textarea")).to_have_value("Kingfisher\n\nhttps://example.org/k")
    assert not kept(page)["outbox"]


@pytest.mark.parametrize("is_online", [True, False])
def test_a_share_without_its_picture_says_so_and_keeps_its_words(server, install, is_online):
    page = install()
    eventually(lambda: "Capture" in saved(page))
    if not is_online:
        server.stop()

    share(page, server, {"name": "bird.jpg", "mimeType": "image/jpeg", "buffer": b""})

    expect(page.get_by_text("A picture of that share did not arrive")).to_be_visible()
    expect(page.locator("textarea")).to_have_value("Kingfisher\n\nhttps://example.org/k")
    assert not kept(page)["outbox"]


@pytest.mark.parametrize("obstacle", ["offline", "signed out"])
def test_what_is_shared_waits_on_the_device_until_it_can_be_saved(server, install, notes, obstacle):
    page = install()
    shutil.rmtree(notes / "Photos", ignore_errors=True)
    if obstacle == "offline":
        server.stop()
    else:
        page.context.clear_cookies()
        ask_worker(page, "clearDevice")

    share(page, server, notes / "map.png")

    if obstacle == "offline":
        expect(page.get_by_text("Kingfisher")).to_be_visible()
        server.start()
    else:
        page.locator("[type=password]").fill(server.password)
        page.get_by_role("button", name="Sign in").tap()
    expect(page.get_by_text("Kingfisher")).to_be_visible()
    ask_worker(page, "refresh")
    assert not (notes / "Photos").exists()
    page.locator("[data-part=retry]").tap()
    eventually(lambda: not kept(page)["outbox"])
    (photo,), (note,) = notes.glob("Photos/*.png"), notes.glob("Photos/*.md")
    assert photo.read_bytes() == (notes / "map.png").read_bytes()
    assert "https://example.org/k" in note.read_text()
