from playwright.sync_api import expect

from tests.support.browser import PHONE, serious_findings, touch_problems
from tests.support.files import write
from tests.support.tools import Agent


def test_a_conflict_is_replaced_in_review_undone_and_merged_in_health(serve, device, tmp_path):
    old = write(tmp_path, "notes/memories/nas.md", "The NAS is at 192.168.1.20.\n", age=86400)
    server = serve(tmp_path / "notes", "--writable")
    agent = Agent(server)
    agent.remember("The NAS is at 192.168.1.30.")
    page = device(server, PHONE)

    page.goto("")
    page.get_by_text("1 file to review, 1 conflict").click()
    expect(page.locator(".pair mark")).to_have_text(["192.168.1.20", "192.168.1.30"])
    assert touch_problems(page) == []
    assert serious_findings(page) == []
    page.get_by_role("button", name="Replace it").click()
    expect(page.locator(".pair")).to_have_count(0)
    assert not old.exists()

    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".pair")).to_have_count(1)
    page.goto("memory/health")
    assert touch_problems(page) == []
    page.get_by_role("button", name="Merge").click()
    page.get_by_label("What holds").fill("The NAS moved to 192.168.1.30.")
    page.get_by_role("button", name="Save").click()

    expect(page.get_by_text("Nothing to fix")).to_be_visible()
    assert agent.texts("NAS") == ["The NAS moved to 192.168.1.30."]
