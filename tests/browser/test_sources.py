"""Adding, trying and removing a server, and reading from one that sleeps."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import SMALL_PHONE, serious_findings, touch_problems
from tests.support.files import write
from tests.support.servers import kinds


@pytest.fixture
def nas(tmp_path):
    with kinds.RcloneWebdav(tmp_path / "nas") as nas:
        write(nas.folder, "farm/plan.md", "# Harvest\n\nPick the quinces.", age=100)
        yield nas


def test_server_is_tried_added_read_while_asleep_and_removed(serve, root, nas, device):
    server = serve(root)
    page = device(server, SMALL_PHONE)
    page.goto("files/")
    for name in ("Manage sources", "Add a server", "WebDAV"):
        page.get_by_role("link", name=name).click()
    page.get_by_label("Address").fill(nas.table("farm")["url"].replace("webdav://", "http://"))
    page.get_by_label("Username").fill(kinds.USERNAME)
    page.get_by_label("Password").fill("a wrong one")
    page.get_by_role("button", name="Test").click()
    expect(page.get_by_role("alert")).to_contain_text("refused the login")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    assert touch_problems(page) + serious_findings(page) == []

    page.get_by_label("Password").fill(kinds.PASSWORD)
    page.get_by_label("Password").press("Enter")
    expect(page.locator("#outcome")).to_contain_text("It works. The folder holds plan.md")
    page.get_by_role("button", name="Add", exact=True).click()
    card = page.get_by_role("region", name="farm")
    expect(card).to_contain_text("Online")
    expect(card).to_contain_text("1 file")
    assert touch_problems(page) + serious_findings(page) == []

    server.idle()
    with nas.process.frozen():
        page.goto("files/farm/")
        expect(page.locator("#list")).to_contain_text("farm is slow to answer")
        page.goto("files/farm/plan.md")
        expect(page.locator("#pane")).to_contain_text("Saved copy")
        expect(page.locator("#pane")).to_contain_text("Pick the quinces.")
        assert touch_problems(page) == []
    expect(page.locator("#pane")).not_to_contain_text("Saved copy")

    page.goto("sources")
    with nas.process.stopped():
        card.get_by_role("button", name="Scan now").click()
        expect(card).to_contain_text("refused the connection")
    card.get_by_role("button", name="Remove", exact=True).click()
    # The screen keeps refreshing, which must not close the question.
    with page.expect_response("**/sources"):
        pass
    page.get_by_role("button", name="Remove farm").click()
    expect(card).to_have_count(0)
