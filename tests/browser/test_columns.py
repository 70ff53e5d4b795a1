"""On a desktop, the list and the pane: their widths, and where Back and reload lead."""

from playwright.sync_api import expect

from tests.support import documents
from tests.support.browser import DESKTOP, button, wait_for_text
from tests.support.files import write

_CUT_OFF = """() => [...document.querySelectorAll(".chip, .tab span, .selection-bar button")]
  .filter((each) => {
    const own = each.getBoundingClientRect();
    const column = each.closest("#list, #pane, .tabs").getBoundingClientRect();
    const isShortened = each.clientWidth > 1 && each.scrollWidth > each.clientWidth;
    return own.width && (own.right > column.right || own.left < column.left || isShortened);
  })
  .map((each) => each.textContent)"""


def fill(root):
    write(root, "apples.md", "# Apples\n\n" + "".join(f"Apple number {number}.\n\n" for number in range(200)))
    write(root, "pears.md", "# Pears")
    write(root, "lease.pdf", documents.pdf("The landlord", "The tenant"))
    # Ignored files are listed but not read, which keeps this quick.
    for number in range(3060):
        write(root, f"node_modules/file{number}.txt", "Text", age=3600 + number)


def width(page, selector):
    return page.locator(selector).bounding_box()["width"]


def wait_until_at(page, selector, top):
    page.wait_for_function(
        "([row, top]) => Math.abs(document.querySelector(row)?.getBoundingClientRect().y - top) < 2",
        arg=[selector, top],
    )


def test_a_list_has_the_window_until_something_opens(served, device):
    page = device(served, DESKTOP)
    room = DESKTOP["viewport"]["width"] - 240
    for path in ("", "memory/health", "files/notes/?view=grid", "files/notes/"):
        page.goto(path)
        assert width(page, "#list") >= room - 1

    page.get_by_text("pears.md").click()
    expect(page.locator("#pane h1").first).to_have_text("pears.md")
    usual = width(page, "#pane")
    page.get_by_role("separator").press("ArrowLeft")
    assert width(page, "#pane") > usual + 30
    button(page, "Widen").click()
    assert width(page, "#pane") >= room - 1
    page.get_by_role("link", name="Close the preview").click()

    page.wait_for_url("**/files/notes/")
    assert width(page, "#list") >= room - 1
    page.go_back()
    expect(page.locator("#pane h1").first).to_have_text("pears.md")


def test_no_chip_or_tab_is_cut_off_beside_a_pane(demo, device):
    page = device(demo, {"viewport": {"width": 1000, "height": 700}})
    for path in ("", "memory", "search?q=the", "files/notes/Home/"):
        page.goto(path)
        page.locator("#list [data-open]").first.click()
        expect(page.locator("#pane h1").first).to_be_visible()
        assert (path, page.evaluate(_CUT_OFF)) == (path, [])


def test_back_shows_each_search_and_the_place_in_a_note(served, device):
    page = device(served, DESKTOP)
    results, pane = page.locator("#results [data-row]"), page.locator("#pane")
    page.goto("search?q=apples")
    results.first.click()
    expect(pane).to_contain_text("Apple number 199")
    pane.get_by_text("Apple number 120.").scroll_into_view_if_needed()
    top = pane.evaluate("(pane) => pane.scrollTop")

    page.locator("#q").fill("landlord")
    results.filter(has_text="lease").click()
    pane.get_by_role("link", name="Text").click()
    expect(pane.locator(".plain").first).to_contain_text("The landlord")
    expect(results).to_contain_text(["lease"])

    page.go_back()
    page.go_back()
    page.wait_for_function("(top) => document.getElementById('pane').scrollTop === top", arg=top)
    page.go_back()
    expect(results).to_contain_text(["Apples"])
    expect(page.locator("#q")).to_have_value("apples")
    expect(pane).to_be_hidden()


def test_a_reload_keeps_the_place_in_the_list_beside_a_file(served, device):
    page, link = device(served, DESKTOP), "#list [href$='/file70.txt']"
    page.goto("files/notes/node_modules/file1.txt")
    page.locator("#list [data-row]").last.scroll_into_view_if_needed()
    page.locator(link).scroll_into_view_if_needed()
    page.wait_for_function("() => history.state.row?.match(/file[4-7][0-9].txt/)")
    top = page.locator(link).bounding_box()["y"]

    page.reload()

    wait_until_at(page, link, top)


def test_back_keeps_a_row_beyond_3000(served, device):
    page = device(served, DESKTOP)
    page.goto("files/notes/node_modules/")
    page.keyboard.press("End")
    link = "#list [href$='/file3030.txt']"
    # Playwright's own selectors take seconds on so many rows.
    wait_for_text(page, "#list [data-row]:focus", "file3059.txt")
    box = page.evaluate(
        """(link) => {
          document.querySelector(link).scrollIntoView({ block: "center" });
          return document.querySelector(link).getBoundingClientRect().toJSON();
        }""",
        link,
    )
    page.mouse.click(box["x"] + 20, box["y"] + 20)
    wait_for_text(page, "#pane .preview", "Text")

    page.goto("diary")
    page.go_back()
    wait_until_at(page, link, box["y"])
