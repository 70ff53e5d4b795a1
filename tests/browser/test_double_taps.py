"""On a slow line, what a script sends shows that it is on its way, and a double tap does it once."""

import itertools

import pytest
from playwright.sync_api import expect

from tests.support.browser import button, slow, tap_twice
from tests.support.disk import fill, on_disk
from tests.support.server import eventually

_numbers = itertools.count()
# Notes each change that is sent, and whether the page showed it.
_RECORD = """
  const { fetch: original } = window;
  window.fetch = (url, options) => {
    const { pathname } = new URL(url, location);
    if (options?.method && options.method !== "GET") queueMicrotask(() => {
      const isShown = getComputedStyle(document.body, "::after").position === "fixed";
      sessionStorage.sent = `${sessionStorage.sent ?? ""} ${isShown ? pathname.split("/")[1] : "unseen"}`;
    });
    return original(url, options);
  };
"""


@pytest.fixture
def folder(writable):
    folder = writable.root / f"f{next(_numbers)}"
    fill(folder, {"plan.md": b"- [ ] Pack\n", "inner/other.md": b"Other\n"})
    fill(folder, {f"filler{number}.md": b"" for number in range(12)})
    return folder


@pytest.fixture
def page(writable, device):
    page = slow(device(writable, expected=["409"]))
    page.add_init_script(_RECORD)
    return page


def sent(page):
    return page.evaluate("sessionStorage.sent").split()


def test_capture_editor_and_tick(writable, page, folder):
    page.goto("capture")
    page.locator("textarea").fill("- [ ] Twice")
    tap_twice(page, "Save")
    page.get_by_role("link", name="Edit").click()
    expect(button(page, "Preview")).to_be_visible()
    page.locator("textarea").fill("- [ ] Once")
    tap_twice(page, "Save")
    with page.expect_response("**/tick/**"):
        tap_twice(page, page.get_by_role("checkbox", name="Once"))

    expect(page.locator(".sending")).to_have_count(0)
    assert on_disk(writable.root / "Inbox") == {"Twice.md": b"- [x] Once\n"}
    assert sent(page) == ["capture", "edit", "tick"]


def test_rename_pin_move_delete_and_undo(page, folder):
    page.goto(f"files/notes/{folder.name}/")
    address = page.url

    def choose(name, action):
        page.wait_for_load_state("networkidle")
        button(page, f"Actions for {name}").click()
        tap_twice(page, action)

    def done(message):
        expect(page.locator("#toast")).to_contain_text(message)
        assert page.url == address

    button(page, "Actions for plan.md").click()
    button(page, "Rename").click()
    page.get_by_role("textbox", name="Name").fill("trip.md")
    tap_twice(page, "Rename")
    done("Renamed to trip.md")
    choose("trip.md", "Pin")
    done("Pinned")
    choose("trip.md", "Move to the trash")
    done("In the trash")
    tap_twice(page, "Undo")
    done("Undone")
    button(page, "Actions for trip.md").click()
    button(page, "Move").click()
    tap_twice(page, f"Move: notes/{folder.name}/inner")
    done("Moved trip.md to inner")

    assert on_disk(folder / "inner") == {"other.md": b"Other\n", "trip.md": b"- [ ] Pack\n"}
    assert sent(page) == ["rename", "pin", "api", "api", "move"]


@pytest.mark.parametrize(("choice", "names"), [("Replace", 1), ("Keep both", 2)])
def test_an_uploads_choice_is_not_followed_by_cancel(page, folder, choice, names):
    page.goto(f"files/notes/{folder.name}/")
    page.locator("[name=files]").set_input_files({"name": "plan.md", "mimeType": "", "buffer": b"New"})

    tap_twice(page, choice)

    expect(page.locator("#toast")).to_contain_text("Uploaded 1 file")
    plans = [file.read_bytes() for file in folder.glob("plan*")]
    assert (len(plans), plans.count(b"New")) == (names, 1)


def test_two_touches_on_restore_restore_one_thing(writable, page, folder):
    for name in ("plan.md", "inner"):
        writable.client.delete(f"/api/v1/files/notes/{folder.name}/{name}").raise_for_status()
    page.goto("trash")
    box = button(page, "Restore").first.bounding_box()

    with page.expect_navigation():
        for _ in range(2):
            page.touchscreen.tap(box["x"] + 20, box["y"] + 20)

    expect(page.locator("main")).not_to_contain_text("Not here")
    assert eventually(lambda: len([*folder.glob("plan*"), *folder.glob("inner*")])) == 1
