"""A project's card and page, and open lists that keep up with the files."""

from playwright.sync_api import expect

from tests.support.files import write


def test_card_leads_to_the_work_and_the_project_is_renamed(serve, root, device, screen):
    for name in ("CLAUDE.md", "a.py", "b.py"):
        write(root, f"shop/{name}", "pass", age=600)
    page = device(serve(root), screen)
    page.goto("")

    page.get_by_role("link", name="2 files").click()
    expect(page.locator("#list .row")).to_have_count(2)
    page.get_by_role("link", name="The project's page").click()
    page.get_by_role("button", name="More").click()
    page.get_by_role("button", name="Rename").click()
    page.get_by_label("Name", exact=True).fill("Shop front")
    page.keyboard.press("Enter")

    expect(page.get_by_role("heading", level=1)).to_have_text("Shop front")


def test_open_lists_follow_a_rename_a_deletion_and_an_outage(serve, root, device):
    for name in ("one", "two", "three"):
        write(root, f"{name}.md", "A quince.", age=600)
    server = serve(root)
    recent, search = device(server), device(server)
    recent.goto("")
    search.goto("search")
    search.get_by_role("searchbox").fill("quince")
    expect(search.locator("[data-row]")).to_have_count(3)

    (root / "one.md").rename(root / "first.md")
    (root / "two.md").unlink()

    expect(recent.locator("[data-row] strong")).to_have_text(["first", "three"])
    expect(search.locator("[data-row]")).to_have_count(2)
    expect(search.locator("[data-row]", has_text="first")).to_be_visible()
    expect(search.get_by_role("searchbox")).to_be_focused()

    away = root.rename(root.with_name("away"))
    expect(recent.get_by_text("notes is offline")).to_be_visible()
    away.rename(root)
    expect(recent.get_by_text("notes is offline")).to_be_hidden()
