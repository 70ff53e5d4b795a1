"""Pictures, tables and text can be seen as they are, and a swipe leads to what lies beside."""

import io

import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from tests.support import documents
from tests.support.browser import SMALL_PHONE
from tests.support.files import write
from tests.support.laptops import turn

WORDS = "Some words that would rather have a line for themselves"
NOTE = f"""![ink](ink.png) ![drawn](ink.svg) ![The map](gone.png)

| One | Two | Three |
| --- | --- | --- |
| {WORDS} | {WORDS} | Last |

שלום עולם

- פריט

Between.

- [{WORDS}, and so they go on](https://example.com)
"""


def fill(root):
    ink = Image.new("RGBA", (200, 100))
    ImageDraw.Draw(ink).line((0, 0, 200, 100), "black", 4)
    ink.save(root / "ink.png")
    write(
        root,
        "ink.svg",
        '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="99"><path d="M0 0h9v9z"/></svg>',
    )
    write(root, "note.md", NOTE)
    write(root, "uneven.csv", f"Responsibility,Two\nMe,{WORDS * 4}\n")
    write(root, "three.csv", f"One,Two,Three\n{WORDS},{WORDS},Last\n")
    for age, name in enumerate(("a.png", "b.webm", "c.png"), 1):
        write(
            root, f"trip/{name}", documents.film() if "webm" in name else documents.picture(), age=age * 100
        )
    write(root, "trip.zip", documents.zipped({f"day/{n}.png": documents.picture() for n in (1, 2, 10)}))
    write(root, "projects/-x/talk.jsonl", turn("Go", "/x") + turn(f"```\n{WORDS}\n```", "/x", "assistant"))


def brightness(locator):
    return Image.open(io.BytesIO(locator.screenshot())).convert("L").resize((1, 1)).getpixel((0, 0))


def swipe_left(page, y):
    touch = page.context.new_cdp_session(page)
    for kind, points in (("touchStart", [300]), ("touchMove", [200]), ("touchMove", [100]), ("touchEnd", [])):
        touch.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x in points]}
        )


def test_transparent_pictures_show_in_the_dark_and_a_missing_one_is_named(served, device):
    page = device(served, color_scheme="dark", expected=["404"])
    page.goto("files/notes/note.md")

    expect(page.locator(".held-image")).to_have_text("The map is missing")
    assert all(150 < brightness(each) < 220 for each in page.locator(".prose img").all())
    page.goto("files/notes/ink.png")
    assert brightness(page.locator(".photo img")) > 150


@pytest.mark.parametrize("name", ["note.md", "three.csv"])
def test_three_columns_fit_a_phone(served, device, name):
    page = device(served, expected=["404"])
    page.goto(f"files/notes/{name}")

    assert page.locator(".scroller, .data-table").evaluate("(box) => box.scrollWidth <= box.clientWidth")


def test_a_word_stays_whole_beside_a_long_column(served, device):
    page = device(served, SMALL_PHONE)
    page.goto("files/notes/uneven.csv")

    assert page.locator(".data-table th").first.bounding_box()["height"] < 50


def test_text_starts_at_its_own_side_and_a_bullet_at_the_first_line(served, device):
    page = device(served, expected=["404"])
    page.goto("files/notes/note.md")
    left_of = """(block) => {
        const all = new Range();
        all.selectNodeContents(block);
        return all.getBoundingClientRect().left;
    }"""
    link = page.locator("li .lone")
    # A word beside the link stands on the line that the bullet is on.
    link.evaluate("(link) => { link.style.maxWidth = '60%'; link.before(document.createElement('b')) }")
    page.locator("li > b").evaluate("(word) => word.append('x')")

    assert min(page.get_by_text(words).evaluate(left_of) for words in ("שלום עולם", "פריט")) > 200
    assert page.locator("li > b").bounding_box()["y"] < link.bounding_box()["y"] + 20


def test_nothing_covers_code_in_a_message_and_download_fits_a_small_phone(served, device):
    page = device(served, SMALL_PHONE)
    page.goto("files/notes/projects/-x/talk.jsonl?start=0")
    code, copy = (page.locator(each).bounding_box() for each in (".message pre", ".copy-code"))
    assert code["x"] + code["width"] <= copy["x"]

    page.goto("files/notes/ink.png")
    download = page.locator(".bar [download]")
    assert download.evaluate("(link) => link.scrollWidth <= link.clientWidth")
    assert download.locator("svg").bounding_box()["x"] >= download.bounding_box()["x"] + 4


def test_a_swipe_anywhere_passes_a_film_whose_tile_shows_that_it_is_one(served, device):
    page = device(served)
    page.goto("files/notes/trip/?view=grid")
    expect(page.locator(".tile.film")).to_have_count(1)

    page.goto("files/notes/trip/a.png")
    for name, y in (("b.webm", 700), ("c.png", 170)):
        swipe_left(page, y)
        page.wait_for_url(f"**/{name}")


def test_within_an_archive_a_swipe_and_download_mean_its_files(served, device):
    page = device(served)
    page.goto("files/notes/trip.zip?member=day/2.png")

    swipe_left(page, 700)

    expect(page.locator(".member-bar b")).to_have_text("10.png")
    with page.expect_download() as download:
        page.locator(".bar [download]").click()
    assert download.value.suggested_filename == "10.png"


def test_many_tasks_are_laid_out_only_a_few_times(writable, device):
    write(writable.root, "tasks.md", "- [ ] A task\n" * 1000)
    page = device(writable)
    metrics = page.context.new_cdp_session(page)
    metrics.send("Performance.enable")

    page.goto("files/notes/tasks.md")

    expect(page.locator(".tick")).to_have_count(1000)
    counts = {each["name"]: each["value"] for each in metrics.send("Performance.getMetrics")["metrics"]}
    assert counts["LayoutCount"] < 100
