"""Writing in a vault: completion, a link to nothing, drafts, and the offer to update links."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, serious_findings, touch_problems
from tests.support.disk import fill
from tests.support.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("vault")
    notes = {
        ".obsidian/app.json": b"{}",
        "Places/Kyoto.md": b'---\nloc: "[[Japan]]"\n---\n#travel\n\n![[Trips.base]]\n',
        "Places/Kyiv.md": b"Chestnuts\n",
        "Trips.base": b"views:\n  - name: All\n",
        "Lisbon.md": b"Trams\n",
        "Plan.md": b"[[Lisbon]] or [[Kyiv]]\n",
    }
    fill(home / "notes", notes)
    server = Server(home, home / "notes", "--writable")
    server.root = home / "notes"
    try:
        yield server.start().idle()
    finally:
        server.stop()


def test_the_editor_completes_links_and_tags_by_keyboard(device, server):
    page = device(server, DESKTOP)
    page.goto("edit/notes/Typed.md")
    field, chosen = page.locator("textarea"), page.get_by_role("option", selected=True)

    field.press_sequentially("To [[ky")
    expect(page.get_by_role("option")).to_have_count(2)
    expect(chosen).to_contain_text("Kyiv")
    field.press("ArrowDown")
    field.press("Enter")
    field.press_sequentially(" #tr")
    expect(chosen).to_contain_text("#travel")
    field.press("Tab")
    field.press_sequentially("[[Lis")
    expect(chosen).to_contain_text("Lisbon")
    field.press("Escape")
    field.press("Enter")
    expect(field).to_have_value("To [[Kyoto]] #travel [[Lis\n")


def test_a_link_to_nothing_makes_a_note_whose_draft_is_listed_and_follows_a_move(device, server):
    page = device(server)
    page.goto("files/notes/Places/Kyoto.md")
    assert not touch_problems(page)
    page.get_by_role("link", name="Japan").tap()
    page.wait_for_url("**/edit/notes/Japan.md")
    page.get_by_role("button", name="Link to a note").tap()
    page.get_by_role("option", name="Lisbon").wait_for()
    assert not serious_findings(page)
    page.get_by_role("option", name="Lisbon").tap()
    expect(page.locator("textarea")).to_have_value("[[Lisbon]]")
    page.goto("edit/notes/Trips.base")
    page.locator("textarea").fill("views: []\n")

    server.client.post("/api/v1/move", json={"from": "notes/Trips.base", "to": "notes/Tours.base"})
    page.goto("files")
    expect(page.locator("[data-drafts] strong")).to_have_text(["Tours.base", "Japan.md"])
    page.locator("[data-drafts] a").first.tap()
    expect(page.locator("textarea")).to_have_value("views: []\n")


def test_recent_offers_to_update_links_after_another_program_renamed_a_note(device, server):
    (server.root / "Places/Kyiv.md").rename(server.root / "Places/Kyjiw.md")
    server.sync()
    page = device(server)
    page.goto("")

    expect(page.locator(".link-offer")).to_contain_text("Kyiv.md was renamed to Kyjiw.md")
    assert not touch_problems(page)
    page.get_by_role("button", name="Update links").tap()
    expect(page.locator("#toast")).to_contain_text("1 link updated")
    assert (server.root / "Plan.md").read_text() == "[[Lisbon]] or [[Kyjiw]]\n"
    page.get_by_role("button", name="Undo").tap()
    expect(page.locator("#toast")).to_contain_text("Undone")
    assert (server.root / "Plan.md").read_text() == "[[Lisbon]] or [[Kyiv]]\n"
