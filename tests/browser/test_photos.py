"""Grids of photos, on a made-up share of a NAS."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.support import nas
from tests.support.browser import DESKTOP, PHONE, serious_findings, touch_problems
from tests.support.household import link_in

ALBUM = f"files/notes/{quote(nas.ALBUM)}/"


@pytest.fixture(scope="module")
def server(writable):
    nas.fill(writable.root)
    return writable.sync()


def test_guest_jumps_to_a_month_and_steps_through_an_album(server, device):
    page = device(server, PHONE, signed_in=False)
    page.goto(link_in(server.client.post(f"/shares/new/notes/{nas.ALBUM}", data={"hours": 1})))
    assert not touch_problems(page)

    page.get_by_role("button", name="July 2024").tap()
    page.get_by_role("link", name="August 2024").tap()
    expect(page.locator(".month")).to_have_text(["August 2024", "September 2024"])
    page.locator(".tile").first.tap()
    expect(page.locator("h1")).to_have_text("DSC_0200.JPG")
    page.wait_for_load_state("networkidle")
    page.keyboard.press("ArrowRight")

    expect(page.locator("h1")).to_have_text("IMG_0010.JPG")


def test_tile_is_renamed_deleted_and_brought_back_with_all_its_files(server, device):
    def files(stem):
        return sorted(path.name for path in (server.root / nas.ALBUM).glob(f"{stem}.*"))

    page = device(server, DESKTOP)
    page.goto(ALBUM)
    assert not serious_findings(page)
    page.locator("[data-item$='DSC_0200.JPG'] .tile").click(modifiers=["Control"])
    expect(page.locator("[data-count]")).to_have_text("3 selected")

    page.keyboard.press("F2")
    page.get_by_role("textbox").fill("Hills.JPG")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("Renamed")
    assert files("Hills") == ["Hills.ARW", "Hills.ARW.xmp", "Hills.JPG"]

    expect(page.locator("[data-item$='Hills.JPG']")).to_have_attribute(
        "data-companions", "Hills.ARW/Hills.ARW.xmp"
    )
    expect(page.locator("[data-count]")).to_have_text("3 selected")
    # A picture that is still on its way when its file goes is a 404.
    expect(page.locator("[data-item$='Hills.JPG'] img")).not_to_have_js_property("naturalWidth", 0)
    page.keyboard.press("Delete")
    expect(page.locator("#toast")).to_contain_text("In the trash: 3 items")
    assert not files("Hills")

    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#toast")).to_contain_text("Undone")
    assert len(files("Hills")) == 3
