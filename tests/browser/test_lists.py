"""Long lists, and lists that change while they are read."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.support.files import write


def fill(root):
    for number in range(400):
        write(root, f"many/note{number}.md", f"Text {number}", age=3600 + 60 * number)


def scroll_to_row(page, number):
    rows = page.locator("#list [data-row]")
    while (count := rows.count()) <= number:
        rows.last.scroll_into_view_if_needed()
        rows.nth(count).wait_for()
    rows.nth(number).evaluate("row => row.scrollIntoView({ block: 'center' })")
    return rows.nth(number)


@pytest.mark.parametrize("path", ["files/notes/many/", ""], ids=["folder", "feed"])
def test_back_returns_to_the_same_row(served, device, screen, path):
    page = device(served, screen)
    page.goto(path)
    row = scroll_to_row(page, 300)
    link, top = row.get_attribute("href"), row.bounding_box()["y"]

    row.click()
    expect(page.locator("#pane .preview")).to_contain_text("Text")
    page.go_back()

    page.wait_for_function(
        """([link, top]) =>
            Math.abs(document.querySelector(`[href='${link}']`)?.getBoundingClientRect().y - top) < 2""",
        arg=[link, top],
    )
    expect(page.locator(f"[href='{link}']")).to_be_in_viewport()


def test_way_up_from_a_file_opens_at_its_row(served, device):
    page = device(served)
    page.goto("files/notes/many/note250.md")

    page.get_by_role("link", name="Back").tap()

    expect(page.get_by_text("note250.md")).to_be_in_viewport()


def test_change_announces_itself_without_moving_the_page(served, device):
    page = device(served)
    page.goto("")
    row = scroll_to_row(page, 10)
    before = row.bounding_box()

    write(served.root, "fresh.md", "# Fresh news")
    pill = page.get_by_role("link", name="1 new change")
    expect(pill).to_be_visible()
    assert row.bounding_box() == before

    pill.tap()
    expect(page.get_by_text("Fresh news")).to_be_in_viewport()
    expect(page.get_by_text("Seen before")).to_be_in_viewport()


def test_today_is_the_phones_today(serve, root, device):
    # The zone where it is just past midnight now, so that 90 minutes ago was yesterday.
    ahead = (12 - datetime.now(UTC).hour) % 24 - 12
    write(root, "late.md", "Before midnight", age=90 * 60)
    page = device(serve(root), timezone_id=f"Etc/GMT{-ahead:+d}")

    page.goto("")

    expect(page.locator("#list h2")).to_have_text("Yesterday")


def test_a_page_whose_times_are_right_is_drawn_before_the_zone_is_looked_up(serve, root, device):
    page = device(serve(root, env={"TZ": "UTC"}))
    page.add_init_script("requestAnimationFrame(() => { window.early = document.cookie; })")

    page.goto("")

    page.wait_for_function("() => document.cookie.includes('pocketleaf_zone=UTC')")
    assert "pocketleaf_zone" not in page.evaluate("early")
    assert page.locator("html").get_attribute("style") is None


def test_a_list_is_whole_in_the_first_frame(serve, root, device):
    for number in range(300):
        write(root, f"{number}.txt", "seeds")
    page = device(serve(root))
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
    page.add_init_script(
        "requestAnimationFrame(() => { window.first = [document.querySelectorAll('[data-row]').length]; })"
    )

    page.goto("files/notes/?rows=300")

    assert page.wait_for_function("() => window.first").json_value() == [300]


def test_empty_feed_fills_by_itself(serve, root, device):
    page = device(serve(root))
    page.goto("")
    expect(page.get_by_text("Nothing here yet")).to_be_visible()

    write(root, "first.md", "Hello")

    expect(page.locator("[data-row]")).to_have_count(1)
