"""From sign-in to feed, search, preview, folder and Back, on a phone and on a desktop."""

import re

from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE, serious_findings
from tests.support.files import write
from tests.support.server import PASSWORD

FILLER = "A paragraph that says little.\n\n" * 80


def fill(root):
    write(root, "Home/roof.md", f"# Roof repair\n\n{FILLER}Order the zinc flashing.\n", age=100)
    write(root, "Home/garden.md", "# Garden\n\nSee [the roof](roof.md).", age=200)
    write(root, "Home/tools.py", "def hammer(): ...", age=300)


def press(page, locator):
    locator.tap() if page.viewport_size == PHONE["viewport"] else locator.click()


def test_whole_journey(served, device, screen):
    page = device(served, screen, signed_in=False)
    pane = page.locator("#pane")

    page.goto("")
    assert not serious_findings(page)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, page.get_by_role("button", name="Sign in"))
    expect(page.locator("[data-row]").first).to_contain_text("Roof repair")
    assert not serious_findings(page)

    press(page, page.get_by_role("link", name="Search", exact=True))
    page.get_by_role("searchbox").press_sequentially("zinc fla")
    expect(page.locator("#results mark")).to_have_text(["zinc", re.compile("fla")])
    assert not serious_findings(page)

    press(page, page.locator("#results [data-row]"))
    expect(pane.locator("#match")).to_be_in_viewport()
    assert not serious_findings(page)

    press(page, pane.get_by_role("link", name="Next file"))
    expect(pane.get_by_role("heading", name="Garden", exact=True)).to_be_visible()
    press(page, pane.get_by_role("link", name="Home", exact=True))
    expect(page.locator("#list [data-row] strong")).to_have_text(["roof.md", "garden.md", "tools.py"])
    assert not serious_findings(page)

    press(page, page.get_by_role("link", name="Name", exact=True))
    expect(page.locator("#list [data-row] strong")).to_have_text(["garden.md", "roof.md", "tools.py"])

    press(page, page.get_by_role("link", name="Back"))
    expect(pane.get_by_role("heading", name="Garden", exact=True)).to_be_visible()
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("zinc fla")
    expect(page.locator("#results [data-row]")).to_be_visible()


def test_desktop_keeps_the_list_beside_the_pane(served, device):
    page = device(served, DESKTOP)
    page.goto("")
    loads = []
    page.on("load", loads.append)

    page.keyboard.press("j")
    expect(page.locator("#pane")).to_contain_text("zinc flashing")
    page.keyboard.press("j")
    expect(page.locator("#list [data-row][aria-current]")).to_contain_text("Garden")
    expect(page).to_have_title("garden.md · Pocketleaf")
    page.go_back()
    expect(page.locator("#pane")).to_contain_text("zinc flashing")
    assert not loads

    page.reload()
    expect(page.locator("#list h1")).to_have_text("Recent")
    expect(page.locator("#pane")).to_contain_text("zinc flashing")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_be_visible()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_a_slow_file_never_replaces_the_one_that_was_opened_after_it(served, device):
    page = device(served, DESKTOP)
    page.goto("")
    page.route("**/roof.md", lambda route: None)

    with page.expect_event("requestfailed"):
        page.get_by_role("link", name="Roof repair").click()
        page.get_by_role("link", name="Garden").click()

    expect(page).to_have_title("garden.md · Pocketleaf")
    expect(page.locator("#toast")).to_be_empty()


def test_an_error_in_the_pane_gets_the_whole_window(served, device):
    page = device(served, DESKTOP, expected=["404"])
    page.goto("")
    row = page.get_by_role("link", name="Garden")
    row.evaluate("row => (row.href += '.gone')")

    row.click()

    expect(page.get_by_role("heading", name="Not here")).to_be_visible()


def test_searching_and_reading_work_without_script(served, device):
    page = device(served, java_script_enabled=False)

    page.goto("search")
    page.get_by_role("searchbox").fill("hammer")
    page.keyboard.press("Enter")
    page.locator("[data-row]").tap()

    expect(page.locator("#match")).to_have_text("hammer")


def test_page_opened_by_itself_has_a_way_back(served, device):
    page = device(served, expected=["404"])
    for path, lands in (("files/notes/Home/roof.md", "Home"), ("files/notes/gone.md", "Files")):
        tab = page.context.new_page()
        tab.goto(path)
        tab.get_by_role("link", name="Back").tap()

        expect(tab.locator("#list h1")).to_have_text(lands)


def test_copy_works_without_the_clipboard_api(served, device):
    page = device(served)
    page.add_init_script("delete Navigator.prototype.clipboard")
    page.goto("files/notes/Home/garden.md")

    page.get_by_role("button", name="More").tap()
    page.get_by_role("button", name="Copy link").tap()

    expect(page.locator("#toast")).to_have_text("Copied")
    page.goto("search")
    page.get_by_role("searchbox").press("Control+v")
    expect(page.get_by_role("searchbox")).to_have_value(f"{served.url}/files/notes/Home/garden.md")
