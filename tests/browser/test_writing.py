"""Editing, capturing and managing files, as a person does it on a phone."""

import itertools

import pytest
from playwright.sync_api import expect

from tests.support.browser import SMALL_PHONE, button, serious_findings, touch_problems
from tests.support.disk import fill, on_disk
from tests.support.server import PASSWORD, eventually

_numbers = itertools.count()


@pytest.fixture
def server(writable):
    return writable


@pytest.fixture
def folder(server):
    folder = server.root / f"f{next(_numbers)}"
    fill(
        folder,
        {"plan.md": b"# Plan\r\n\r\nLeave on Monday.\r\n\r\n- [ ] Pack\r\n- [ ] Call\r\n- [ ] Pack\r\n"},
    )
    return folder


def open_editor(page, folder):
    page.goto(f"edit/notes/{folder.name}/plan.md")
    expect(button(page, "Preview")).to_be_visible()
    return page.locator("textarea")


def save(page):
    button(page, "Save").click()
    expect(page.get_by_role("link", name="Edit")).to_be_visible()
    page.wait_for_load_state("networkidle")  # Chromium can hang if it is closed while it goes back.


def test_edit_preview_save_and_read(device, server, folder):
    before = (folder / "plan.md").read_bytes()
    page = device(server)
    page.goto(f"files/notes/{folder.name}/plan.md")
    page.get_by_role("link", name="Edit").click()
    expect(button(page, "Preview")).to_be_visible()
    text = page.locator("textarea")
    text.fill(text.input_value().replace("Monday", "**Friday**").rstrip())
    text.press("Enter")
    text.press_sequentially("Go")

    button(page, "Preview").click()
    expect(page.locator(".prose strong")).to_have_text("Friday")
    save(page)

    expect(page.locator("#pane .prose strong")).to_have_text("Friday")
    assert (folder / "plan.md").read_bytes() == before.replace(b"Monday", b"**Friday**") + b"- [ ] Go\r\n"


def test_a_task_ticks_though_an_agent_has_added_lines(device, server, folder):
    page, file = device(server), folder / "plan.md"
    page.goto(f"files/notes/{folder.name}/plan.md")
    file.write_bytes(before := b"- [ ] New\r\n\r\n" + file.read_bytes())

    page.get_by_role("checkbox", name="Pack").last.click()

    eventually(lambda: file.read_bytes() == before.removesuffix(b"[ ] Pack\r\n") + b"[x] Pack\r\n")
    assert touch_problems(page) == []


def test_a_conflict_shows_both_texts_and_combines_them(device, server, folder):
    page, file = device(server, SMALL_PHONE, expected=["409"]), folder / "plan.md"
    text = open_editor(page, folder)
    text.fill(text.input_value().replace("Monday", "Friday"))
    file.write_bytes(theirs := file.read_bytes() + b"- [ ] From the agent\r\n")

    button(page, "Save").click()
    expect(page.locator(".theirs")).to_contain_text("From the agent")
    expect(page.locator(".mine mark")).to_contain_text("Friday")
    assert file.read_bytes() == theirs
    assert touch_problems(page) + serious_findings(page) == []

    button(page, "Combine both").click()
    save(page)
    expect(page.locator("#pane .prose")).to_contain_text("From the agent")
    assert file.read_bytes() == theirs.replace(b"Monday", b"Friday")


def test_a_draft_survives_a_reload_a_lost_connection_and_an_expired_sign_in(device, server, folder):
    page = device(server, expected=["401", "ERR_INTERNET_DISCONNECTED"])
    open_editor(page, folder).fill("Typed on the bus\n")
    page.goto(f"files/notes/{folder.name}/plan.md")
    page.get_by_role("link", name="Go on editing").click()
    page.wait_for_url("**/edit/**")
    page.reload()
    expect(page.locator("textarea")).to_have_value("Typed on the bus\n")

    page.context.set_offline(True)
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Not saved. Pocketleaf can't be reached.")
    page.context.set_offline(False)

    page.context.clear_cookies()
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Not saved. You are signed out.")
    page.get_by_role("link", name="Sign in").click()
    page.locator("[type=password]").fill(PASSWORD)
    page.locator("[type=password]").press("Enter")
    expect(page.locator("textarea")).to_have_value("Typed on the bus\n")

    save(page)
    expect(page.locator("#pane .prose")).to_contain_text("Typed on the bus")
    assert (folder / "plan.md").read_bytes() == b"Typed on the bus\r\n"
    assert page.evaluate("Object.keys(localStorage).filter((key) => key.startsWith('leaf:draft'))") == []


def test_capture_is_one_tap_away_and_keeps_its_draft(device, server):
    page = device(server)
    page.goto("")
    page.get_by_role("link", name="Capture").click()
    expect(page.locator("textarea")).to_have_attribute("placeholder", "The first line is its title")
    page.locator("textarea").fill("Buy oat milk")
    page.reload()
    expect(page.locator("textarea")).to_have_value("Buy oat milk")
    assert touch_problems(page) + serious_findings(page) == []

    button(page, "Save").click()

    expect(page.locator("#pane .prose")).to_contain_text("Buy oat milk")
    assert (server.root / "Inbox/Buy oat milk.md").read_bytes() == b"Buy oat milk\n"


def test_rename_pin_delete_and_undo(device, server, folder):
    page, data = device(server), (folder / "plan.md").read_bytes()
    page.goto(f"files/notes/{folder.name}/")

    def choose(name, action):
        page.wait_for_load_state("networkidle")
        button(page, f"Actions for {name}").click()
        button(page, action).click()

    choose("plan.md", "Rename")
    page.keyboard.type("trip #1")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("Renamed to trip #1.md")
    choose("trip #1.md", "Pin")
    expect(page.locator("#toast")).to_contain_text("Pinned")
    choose("trip #1.md", "Move to the trash")
    expect(page.get_by_text("This folder is empty")).to_be_visible()
    assert on_disk(folder) == {}

    button(page, "Undo").click()
    expect(page.locator("#toast")).to_contain_text("Undone")
    assert on_disk(folder) == {"trip #1.md": data}
    assert touch_problems(page) + serious_findings(page) == []
    page.goto("files/")
    expect(page.locator("[data-row]").first).to_contain_text("trip #1.md")


def test_many_are_selected_and_moved_to_another_source(device, server, folder):
    fill(folder, {"a.md": b"a", "b/c.md": b"c"})
    page = device(server)
    page.goto(f"select/notes/{folder.name}", wait_until="networkidle")
    button(page, "All").click()
    page.get_by_role("checkbox", name="plan.md").uncheck()

    button(page, "Move").click()
    button(page, "archive").click()
    expect(button(page, "Up from archive")).to_be_visible()
    assert touch_problems(page) == []
    button(page, "Move here").click()

    expect(page.locator("#toast")).to_contain_text("Moved 2 items")
    assert list(on_disk(folder)) == ["plan.md"]
    assert on_disk(server.root.parent / "archive") == {"old.md": b"Old\n", "a.md": b"a", "b/c.md": b"c"}
