"""The main journeys in WebKit, with a service worker."""

import random

from PIL import Image

from tests.support import documents
from tests.support.disk import on_disk
from tests.support.files import write
from tests.support.household import add_person, link_in
from tests.support.server import PASSWORD, eventually

FILLER = "A paragraph that says little.\n\n" * 80
IN_VIEW = "const { top } = arguments[0].getBoundingClientRect(); return top > 0 && top < innerHeight"


def photo(folder, name):
    """Return a picture of noise, which is larger than a browser keeps in one piece."""
    Image.frombytes("RGB", (400, 300), random.Random(name).randbytes(360_000)).save(folder / name)
    return folder / name


def test_feed_search_open_and_back(server, launch):
    write(server.root, "Home/roof.md", f"# Roof repair\n\n{FILLER}Order the zinc flashing.\n")
    write(server.root, "Home/lease.pdf", documents.pdf("The landlord"))
    server.sync()
    browser = launch()
    browser.find("[data-row]")

    browser.tap("Search", ".tabs a")
    browser.find("#q").send_keys("zinc fla")
    browser.tap("zinc", "#results [data-row]")
    browser.until(IN_VIEW, browser.find("#match"))
    browser.tap("Back")
    browser.find("#results [data-row]", "Roof repair")
    assert browser.find("#q").get_property("value") == "zinc fla"

    browser.open("files/notes/Home/lease.pdf")
    browser.until("return document.querySelector('[data-page] img, img[data-page]').naturalWidth")
    assert browser.run("return document.documentElement.scrollWidth <= innerWidth")


def test_a_wide_window_goes_back_through_its_searches_to_the_place_in_a_note(server, launch):
    write(server.root, "fruit/apples.md", f"# Apples\n\n{FILLER}")
    write(server.root, "fruit/pears.md", "# Pears")
    server.sync()
    browser, at_place = launch(), "return document.getElementById('pane').scrollTop === 1500"
    browser.driver.set_window_size(1300, 900)
    browser.open("search?q=apples")
    browser.tap("Apples", "#results [data-row]")
    browser.find("#pane .prose")
    # The note first goes to its match, a frame after it has come.
    browser.until(
        "document.getElementById('pane').scrollTo(0, 1500); return history.state.pane?.top === 1500"
    )
    browser.driver.refresh()
    browser.until(at_place)
    browser.fill("#q", "pears")
    browser.tap("Pears", "#results [data-row]")
    browser.find("#pane h1", "pears.md")

    browser.run("history.back()")
    browser.until(at_place)
    browser.run("history.back()")

    browser.find("#results [data-row]", "Apples")
    assert browser.find("#q").get_property("value") == "apples"


def test_a_memory_is_corrected_and_that_is_undone(server, launch):
    file = server.root / "agent/MEMORY.md"
    write(server.root, "agent/MEMORY.md", "# Memory\n\n- Prefers tabs.\n")
    server.sync().client.post("/api/v1/review/keep").raise_for_status()
    file.write_text(appended := file.read_text() + "- Deploys run on Fridays.\n")
    server.sync()
    browser = launch()

    browser.tap("1 file to review")
    browser.tap("Correct", "#pane button:not([aria-disabled])")
    browser.fill(".correction [name=text]", "Deploys run on any weekday.")
    browser.tap("Save", ".correction button")
    browser.find("h2", "All caught up")
    assert file.read_text().endswith("- Deploys run on any weekday.\n")

    browser.tap("Undo", "button:not([aria-disabled])")
    browser.find("#pane ins", "Fridays")
    assert file.read_text() == appended


def test_edit_tick_upload_and_back(server, launch, tmp_path):
    write(server.root, "trip/plan.md", "- [ ] Pack\n\nLeave on Monday.")
    folder, picture = server.root / "trip", photo(tmp_path, "ferry.png")
    browser = launch()
    browser.open("files/notes/trip/")
    browser.until("return document.querySelector('.activities') !== null")

    browser.choose("[name=files]", picture)
    browser.find("#toast", "Uploaded 1 file")
    # Its row moves the others down.
    browser.find("[data-row]", "ferry.png")
    browser.tap("plan.md", "[data-row]")
    browser.tap("Edit")
    browser.find("[data-preview]")
    browser.find("textarea").send_keys(" Or later.")
    browser.tap("Save", "button")
    browser.find("#pane .prose", "Or later.")
    browser.tap("Pack", ".tick")
    saved = {"plan.md": b"- [x] Pack\n\nLeave on Monday. Or later.", "ferry.png": picture.read_bytes()}
    eventually(lambda: on_disk(folder) == saved)

    browser.tap("trip", "#pane h1 ~ * a")
    browser.find("#list h1", "trip")
    browser.run("history.back()")
    browser.find(".tick[aria-checked=true]")
    browser.run("history.back()")
    browser.find("[data-row]", "ferry.png")


def test_sheets_work_without_popovers_as_before_ios_17(server, launch):
    write(server.root, "old/first.md", "Text")
    browser = launch("--features=-PopoverAttribute")
    browser.open("files/notes/old/")
    browser.until("return document.querySelector('.activities') && document.adoptedStyleSheets.length")
    assert not browser.run("return CSS.supports('selector(:popover-open)')")
    browser.tap("More")
    browser.tap("Close", ".sheet button")

    browser.tap("Actions for first.md")
    browser.tap("Rename", ".dialog button")
    browser.fill(".dialog input", "second.md")
    browser.tap("Rename", ".dialog button")

    browser.find("[data-row]", "second.md")
    assert not browser.run(
        "return [...document.querySelectorAll('.sheet')].some((each) => each.offsetHeight)"
    )


def test_back_shows_no_page_of_someone_who_was_signed_out(server, launch):
    browser, screen = launch(), add_person(server, "member", notes="read")
    browser.open(link_in(server.client.post(f"{screen}/link")))
    browser.find("#password").send_keys(PASSWORD)
    browser.tap("Save and open")
    browser.find("#list h1", "Recent")
    browser.open("files/notes/about.md")
    browser.open("diary")
    server.client.post(f"{screen}/sign-out")

    browser.run("history.back()")

    browser.find("h1", "Sign in")


def capture(browser, text, *pictures):
    browser.open("capture?kind=photo")
    browser.find("textarea[placeholder^='A few']").send_keys(text)
    for picture in pictures:
        browser.choose("[name=photo]", picture)
        browser.find(".chosen-photos button", picture.name)
    browser.tap("Save", "button")


def photos_in(server):
    return [file.read_bytes() for file in server.root.glob("Photos/*.png")]


def test_a_capture_with_photos(server, launch, tmp_path):
    browser, pictures = launch(), [photo(tmp_path, name) for name in ("gate.png", "path.png")]

    capture(browser, "The garden gate", *pictures)

    browser.find("#pane .prose", "The garden gate")
    assert [photos_in(server).count(picture.read_bytes()) for picture in pictures] == [1, 1]


def test_reading_and_capturing_offline(server, launch, tmp_path):
    write(server.root, "walk/heron.md", "The heron waits.\n\n- [ ] Count them\n\n![A map](map.png)")
    photo(server.root / "walk", "map.png")
    server.sync()
    browser, picture = launch(), photo(tmp_path, "heron é.png")
    browser.open("files/notes/walk/heron.md")
    browser.tap("More")
    browser.tap("Pin", "[data-action=pin]")
    browser.find("#toast", "Pinned")
    browser.tap("Count them", ".tick")
    eventually(lambda: "[x]" in (server.root / "walk/heron.md").read_text())
    browser.until_saved("files/notes/walk/heron.md/", "task done")
    browser.until_saved("files/", "heron.md")
    browser.until_saved("capture/", "Save")
    server.stop()

    browser.open("files/")
    browser.find("[data-saved-copy]")
    browser.tap("heron.md", "#list [data-row]")
    browser.find(".tick[aria-checked=true]")
    browser.until("return document.querySelector('img[alt=\"A map\"]').naturalWidth")
    capture(browser, "Seen at the weir", picture)
    browser.find("#toast", "Kept on this device")
    browser.tap("Save", "button")
    browser.open("files/notes/about.md")
    browser.find("[data-part=outbox]", "Seen at the weir (1 photo)")
    assert browser.run("return document.querySelector('.captures').children.length") == 1

    server.start()
    browser.open("")
    browser.find("#toast", "Your offline capture was saved.")
    assert photos_in(server).count(picture.read_bytes()) == 1
    assert "![](Photo" in (server.root / "Photos/Seen at the weir.md").read_text()


def test_a_page_works_that_the_server_answers_before_the_service_worker_is_ready(server, launch):
    write(server.root, "early/plan.md", "- [ ] Pack")
    browser = launch()
    # Unpacking a large message keeps the worker busy, as starting does on a phone.
    keep_busy_and_open = """
      navigator.serviceWorker.controller.postMessage(["describe", Array.from({ length: 5e5 }, () => ({}))]);
      setTimeout(() => location.assign(arguments[0]), 20);
    """
    for number in range(3):
        browser.run(keep_busy_and_open, f"/files/notes/early/plan.md?{number}")
        browser.until(f"return location.search === '?{number}'")
        browser.find(".tick", "Pack")
