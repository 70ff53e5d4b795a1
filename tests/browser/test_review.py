import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE, SMALL_PHONE, serious_findings, touch_problems
from tests.support.files import write
from tests.support.server import Server, eventually

MEMORY = "# Memory\r\n\r\n- Prefers tabs.\r\n"
ROUTINE = "agents/.claude/projects/-home-demo-garden-api/memory/deploy_routine.md"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    write(folder / "notes", "README.txt", "Made up.")
    server = Server(folder, folder / "notes", "--writable", "--base-path", "/leaf")
    try:
        yield server.start().idle(), folder / "notes"
    finally:
        server.stop()


@pytest.fixture
def memory(served, request):
    """The server, and an index that nothing waits in."""
    server, root = served
    file = root / re.sub(r"\W", "_", request.node.name) / "MEMORY.md"
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(MEMORY.encode())
    server.sync().client.post("/api/v1/review/keep").raise_for_status()
    return server, file


def append(server, file, *lines):
    with file.open("ab") as opened:
        opened.write("".join(f"- {line}\r\n" for line in lines).encode())
    eventually(lambda: server.api("review")["total"] == len(lines))


def button(page, name):
    return page.locator("#pane").get_by_role("button", name=name, exact=True)


def test_from_an_agents_append_to_a_corrected_file_and_back_through_undo(device, memory, screen):
    server, file = memory
    append(server, file, "Deploys run on Fridays.")
    appended = file.read_bytes()
    page = device(server, screen)

    page.goto("")
    expect(page.locator(".card", has_text="+1").first.locator("ins")).to_have_text("Deploys run on Fridays.")
    expect(page.locator(".tab-memory .count")).to_contain_text("1")
    page.get_by_text("1 file to review").click()
    button(page, "Correct").click()
    expect(page.get_by_label("What it should say")).to_be_focused()
    page.get_by_label("What it should say").fill("Deploys run on any weekday.")
    button(page, "Save").click()

    expect(page.get_by_text("All caught up")).to_be_visible()
    expect(page.locator(".tab-memory .count")).to_have_count(0)
    assert file.read_bytes() == (MEMORY + "- Deploys run on any weekday.\r\n").encode()

    button(page, "Undo").click()
    expect(page.locator("#pane ins")).to_have_text("Deploys run on Fridays.")
    assert file.read_bytes() == appended

    button(page, "Keep").click()
    expect(page.get_by_text("All caught up")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("heading", name="Recent")).to_be_visible()
    expect(page.get_by_text("file to review")).to_have_count(0)


def test_a_late_correction_is_asked_again_and_its_words_are_kept(device, memory):
    server, file = memory
    append(server, file, "Lives in Oslo.")
    page = device(server, PHONE, expected=["409"])
    page.goto("review")
    button(page, "Correct").click()
    page.get_by_label("What it should say").fill("Lives in Bergen.")
    page.reload()
    button(page, "Correct").click()
    file.write_bytes((MEMORY + "- Lives in Oslo since May.\r\n").encode())

    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("has changed since it was shown")
    expect(page.locator("#pane ins")).to_have_text("Lives in Oslo since May.")

    button(page, "Correct").click()
    button(page, "Save").click()
    expect(page.get_by_text("All caught up")).to_be_visible()
    assert file.read_bytes() == (MEMORY + "- Lives in Bergen.\r\n").encode()


def test_a_decision_while_signed_out_says_so_and_keeps_the_words(device, memory):
    server, file = memory
    append(server, file, "Lives in Oslo.")
    page = device(server, PHONE)
    page.goto("review")
    button(page, "Correct").click()
    page.get_by_label("What it should say").fill("Lives in Bergen.")
    page.context.clear_cookies()

    button(page, "Save").click()

    expect(page.get_by_role("alert")).to_contain_text("You are signed out")
    expect(page.get_by_label("What it should say")).to_have_value("Lives in Bergen.")
    assert b"Bergen" not in file.read_bytes()


@pytest.mark.flaky(reruns=1, reason="A busy machine can put more than 350 ms between the two taps.")
def test_a_double_tap_decides_once_and_keep_all_takes_the_rest(device, memory):
    server, file = memory
    for name in ("a", "b", "c"):
        write(file.parent, f"{name}/CLAUDE.md", f"- Mind {name}.\n")
    page = device(server.sync(), PHONE)
    page.goto("review")

    button(page, "Reject").dblclick()
    expect(page.get_by_text("File 1 of 2")).to_be_visible()
    button(page, "More").click()
    button(page, "Keep all 2 unread").click()

    expect(page.get_by_text("Kept 2 files")).to_be_visible()
    assert len(list(file.parent.glob("*/CLAUDE.md"))) == 2


def test_one_hunk_is_corrected_from_its_menu_and_the_rest_is_kept(device, memory):
    server, file = memory
    file.write_bytes(
        MEMORY.replace("- Prefers", "- Lives in Oslo.\r\n- Prefers").encode() + b"- Has a cat.\r\n"
    )
    page = device(server.sync(), PHONE)
    page.goto("review")

    button(page, "Decide on this change").first.click()
    page.get_by_role("dialog", name="Only this change").get_by_role("button", name="Correct").click()
    page.get_by_role("dialog", name="Correct").get_by_label("What it should say").fill("Lives in Bergen.")
    button(page, "Save").click()
    expect(page.locator("#pane ins")).to_have_text(["Has a cat."])

    eventually(lambda: page.keyboard.press("y") or page.get_by_text("All caught up").is_visible())
    assert file.read_bytes() == b"# Memory\r\n\r\n- Lives in Bergen.\r\n- Prefers tabs.\r\n- Has a cat.\r\n"


def test_the_editor_says_when_an_index_grows_past_what_the_agent_loads(device, memory):
    server, file = memory
    page = device(server, PHONE)
    page.goto(f"edit/notes/{file.parent.name}/MEMORY.md")
    warning = page.get_by_text("never sees line 201")
    expect(page.get_by_role("button", name="Preview")).to_be_visible()
    expect(warning).to_be_hidden()

    page.get_by_label("Text of MEMORY.md").fill("- A line.\n" * 201)

    expect(warning).to_be_visible()


def test_a_deleted_file_is_restored_from_its_history_without_script(device, memory):
    server, file = memory
    file.unlink()
    server.sync()
    page = device(server, DESKTOP, java_script_enabled=False)

    page.goto("review/decisions")
    page.locator(".card", has_text="MEMORY.md").first.click()
    page.locator(".card", has_text="Deleted").click()
    button(page, "Restore the file").click()

    expect(page.locator(".decided")).to_contain_text("Restored")
    assert (file.read_bytes(), server.api("review")["total"]) == (MEMORY.encode(), 0)


@pytest.mark.parametrize(("kind", "scheme"), [(PHONE, "light"), (SMALL_PHONE, "dark")], ids=["390", "320"])
def test_the_screens_fit_a_phone(device, demo, kind, scheme):
    page = device(demo, kind, color_scheme=scheme)

    def check():
        assert (touch_problems(page), serious_findings(page)) == ([], []), page.url

    for path in ("review/all", f"history/{ROUTINE}"):
        page.goto(path)
        check()
    page.locator(".card").nth(1).click()
    expect(button(page, "Restore this version")).to_be_visible()
    check()
    page.goto("review/all")
    page.locator(".card", has_text="Deploy routine").click()
    page.get_by_text("Where it came from").click()
    expect(page.locator(".bubble.asked")).to_contain_text("We moved to a release branch")
    check()
    button(page, "Correct").click()
    check()
