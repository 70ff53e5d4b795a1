"""Selecting and filing in a folder, with a mouse, by keyboard alone and by touch."""

import zipfile

from playwright.sync_api import expect

from tests.support.browser import DESKTOP, button, serious_findings, touch_problems, wait_for_text
from tests.support.disk import fill, on_disk
from tests.support.household import add_person, join

PLACES = ("Tax", "Insurance", "Médecin", "Car")


def make(server, name, files):
    fill(server.root / name, files)
    return server.root / name


def inbox(server, name):
    """Make twenty documents and four folders to file them in, and return where each document belongs."""
    files = {f"Inbox/scan {number:02}.txt": b"Document %d" % number for number in range(20)}
    make(server, name, files | {f"Papers/{place} {name}/index.txt": b"" for place in PLACES})
    server.sync()
    return {f"scan {number:02}.txt": f"{PLACES[number % 4]} {name}" for number in range(20)}


def filed(server, name):
    found = (path.split("/") for path in on_disk(server.root / name))
    return {parts[-1]: parts[-2] for parts in found if parts[-1] != "index.txt"}


def row(page, name):
    return page.locator(".item").filter(has=page.locator("strong").get_by_text(name, exact=True))


def selected(page):
    return page.locator(".item.selected strong")


def toast(page):
    return page.locator("#toast")


def test_twenty_documents_are_filed_by_keyboard_alone(device, writable):
    wanted = inbox(writable, "keys")
    page = device(writable, DESKTOP)
    page.goto("")
    page.context.add_cookies([{"name": "pocketleaf_sort", "value": "name", "url": writable.url}])
    keys = page.keyboard

    keys.press("Control+k")
    keys.type("keys inbox")
    keys.press("Enter")
    page.wait_for_url("**/keys/Inbox/")
    keys.press("ArrowDown")
    keys.press("Space")
    for number, (name, place) in enumerate(wanted.items()):
        wait_for_text(page, "#pane .preview", f"Document {number}")
        keys.press("m")
        keys.type(f"keys {place[:3].replace('é', 'e')}")
        keys.press("Enter")
        wait_for_text(page, "#toast", f"Moved {name} to {place}")

    expect(page.get_by_text("This folder is empty")).to_be_visible()
    expect(page.locator("#pane")).to_be_hidden()
    assert filed(writable, "keys") == wanted
    keys.press("Control+z")
    keys.press("Control+z")
    expect(page.locator(".item strong")).to_have_text(["scan 18.txt", "scan 19.txt"])


def test_twenty_documents_are_filed_by_touch(device, writable):
    wanted = inbox(writable, "touch")
    page = device(writable)
    page.goto("files/notes/touch/Inbox/")

    for place in dict.fromkeys(wanted.values()):
        first, *others = (name for name in wanted if wanted[name] == place)
        button(page, "Select").tap()
        for name in others:
            row(page, name).tap()
        button(page, "Move").tap()
        page.get_by_placeholder("Find a folder").fill(place)
        page.wait_for_function("() => document.querySelectorAll('.place').length === 1")
        assert touch_problems(page) == []
        button(page, f"Move: notes/touch/Papers/{place}").tap()
        wait_for_text(page, "#toast", f"Moved 4 items to {place}")
        # The one that was overlooked goes to the most recent place.
        page.wait_for_timeout(400)  # A quicker tap on the same spot would be a double tap.
        button(page, f"Actions for {first}").tap()
        expect(button(page, "Undo")).to_be_attached()  # The toast has covered no row for good.
        button(page, "Move").tap()
        page.locator(".place [data-here]").first.tap()
        wait_for_text(page, "#toast", f"Moved {first} to {place}")

    assert filed(writable, "touch") == wanted


def test_cut_and_paste_by_touch(device, writable):
    folder = make(writable, "pasted", {"a.txt": b"a", "b.txt": b"b", "into/c.txt": b"c"})
    page = device(writable)
    page.goto("files/notes/pasted/")

    button(page, "Actions for a.txt").tap()
    page.locator(".dialog").get_by_role("button", name="Select").tap()
    row(page, "b.txt").tap()
    assert touch_problems(page) + serious_findings(page) == []
    button(page, "More actions").tap()
    button(page, "Cut").tap()
    row(page, "into").tap()
    page.wait_for_url("**/into/")
    button(page, "Paste 2 items").tap()

    expect(page.locator(".item")).to_have_count(3)
    assert sorted(on_disk(folder)) == ["into/a.txt", "into/b.txt", "into/c.txt"]
    page.go_back()
    expect(page.locator(".item strong")).to_have_text(["into"])


def test_the_mouse_selects_sorts_drags_and_opens_a_menu(device, writable):
    folder = make(
        writable,
        "mouse",
        {f"{name}.txt": b"x" * size for size, name in enumerate("abcde")} | {"sub/z.txt": b""},
    )
    page = device(writable, DESKTOP)
    page.goto("files/notes/mouse/?sort=name")

    row(page, "a.txt").locator(".size").click()
    row(page, "c.txt").locator("a").click(modifiers=["Shift"])
    row(page, "e.txt").locator("a").click(modifiers=["Control"])
    row(page, "b.txt").locator(".time").click(modifiers=["Control"])
    expect(selected(page)).to_have_text(["a.txt", "c.txt", "e.txt"])
    assert serious_findings(page) == []
    page.get_by_role("columnheader", name="Name").get_by_role("link").click()
    expect(page.get_by_role("columnheader", name="Name")).to_have_attribute("aria-sort", "descending")
    expect(selected(page)).to_have_text(["e.txt", "c.txt", "a.txt"])

    row(page, "c.txt").drag_to(row(page, "sub"))
    expect(toast(page)).to_contain_text("Moved 3 items to sub")
    row(page, "b.txt").drag_to(page.locator(".folder-tree").get_by_role("link", name="sub"))
    expect(toast(page)).to_contain_text("Moved b.txt to sub")
    row(page, "d.txt").click(button="right")
    button(page, "Move to the trash").click()
    expect(page.locator(".item strong")).to_have_text(["sub"])
    assert sorted(on_disk(folder)) == [f"sub/{name}.txt" for name in "abcez"]

    row(page, "sub").locator(".time").dblclick()
    expect(page.locator(".folder-tree [aria-current]")).to_have_text("sub")
    expect(page.locator(".item")).to_have_count(5)
    page.go_back()
    expect(page.locator(".item strong")).to_have_text(["sub"])


def test_keys_rename_delete_copy_and_paste(device, writable):
    folder = make(writable, "more keys", {"a.txt": b"a", "b.txt": b"b", "c.txt": b"c", "sub/a.txt": b"other"})
    page = device(writable, DESKTOP, expected=["409"])
    page.goto("files/notes/more keys/?sort=name")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("End", "F2", "d", "Enter")
    expect(selected(page)).to_have_text(["d.txt"])
    press("Delete")
    expect(toast(page)).to_contain_text("In the trash: d.txt")
    expect(row(page, "b.txt").locator("a")).to_be_focused()
    press("Control+c", "Control+v")
    expect(selected(page)).to_have_text(["b (2).txt"])
    press("ArrowUp", "ArrowUp", "Shift+ArrowDown", "Control+x", "Home", "Enter")
    expect(page.locator("#list h1")).to_have_text("sub")
    press("Control+v")
    expect(button(page, "Keep both")).to_be_focused()
    press("Enter")
    expect(toast(page)).to_contain_text("Moved 2 items to sub")
    assert on_disk(folder) == {
        "b (2).txt": b"b",
        "sub/a.txt": b"other",
        "sub/a (2).txt": b"a",
        "sub/b.txt": b"b",
    }

    press("Control+z")
    expect(toast(page)).to_contain_text("Undone")
    assert on_disk(folder) == {"a.txt": b"a", "b.txt": b"b", "b (2).txt": b"b", "sub/a.txt": b"other"}
    press("Backspace")
    expect(row(page, "sub").locator("a")).to_be_focused()
    press("Shift+F10")
    expect(button(page, "Rename")).to_be_visible()
    press("Escape", "?")
    expect(page.locator("#keys")).to_contain_text("F2")


def test_with_nothing_selected_a_key_acts_on_the_open_file(device, writable):
    make(writable, "opened", {"a.md": b"a", "b.md": b"b"})
    page = device(writable, DESKTOP)
    page.goto("files/notes/opened/b.md", wait_until="networkidle")

    page.keyboard.press("F2")

    expect(page.locator(".dialog input:focus")).to_have_value("b.md")


def test_a_renamed_folder_takes_its_open_file_along(device, writable):
    make(writable, "Trip", {"days/plan.md": b"Leave on Monday."})
    page = device(writable, DESKTOP)
    page.goto("files/notes/Trip/days/plan.md")

    page.locator("#list").get_by_role("button", name="More", exact=True).click()
    button(page, "Rename").click()
    page.keyboard.type("v1.2")
    page.keyboard.press("Enter")

    page.wait_for_url("**/Trip/v1.2/plan.md")
    expect(page.locator("#list h1")).to_have_text("v1.2")
    expect(page.locator("#pane .crumbs")).to_contain_text("v1.2")
    expect(page.locator(".folder-tree [aria-current]")).to_have_text("v1.2")
    button(page, "Undo").click()
    page.wait_for_url("**/Trip/days/plan.md")
    expect(page.locator("#pane .preview")).to_contain_text("Leave on Monday.")


def test_a_reader_downloads_all_of_a_large_folder_or_a_part(device, writable):
    names = [f"page {number}.bin" for number in range(510)]
    make(writable, "large", dict.fromkeys(names, b"x"))
    page = device(writable, DESKTOP, signed_in=False)
    with writable.stranger() as reader:
        cookies = join(writable, add_person(writable, "reader", notes="read"), reader).cookies
    page.context.add_cookies(
        [{"name": name, "value": cookies[name], "url": writable.url} for name in cookies]
    )
    page.goto("files/notes/large/?sort=name")

    def download():
        with page.expect_download() as started:
            button(page, "Download").click()
        return sorted(zipfile.ZipFile(started.value.path()).namelist())

    page.keyboard.press("Control+a")
    expect(page.get_by_text("510 selected")).to_be_visible()
    row(page, "page 0.bin").locator(".size").click(modifiers=["Control"])
    expect(button(page, "Trash")).to_have_count(0)
    assert download() == sorted(f"large/{name}" for name in names[1:])

    page.keyboard.press("Home")
    page.keyboard.press("Shift+ArrowDown")
    assert download() == ["large/page 0.bin", "large/page 1.bin"]


def test_a_long_move_shows_its_progress_and_is_stopped(device, writable):
    folder = make(writable, "stopped", {f"{number}.txt": b"x" for number in range(5)} | {"sub/z.txt": b""})
    page = device(writable, DESKTOP)
    page.goto("files/notes/stopped/?sort=name")
    held = []
    page.route("**/move/**/2.txt", lambda route: held.append(route))
    page.route("**/operations/**", lambda route: route.fulfill(json={"progress": {}}))

    for key in ("End", "Shift+Home", "Shift+ArrowDown", "m", "s", "u", "b"):
        page.keyboard.press(key)
    button(page, "Move: notes/stopped/sub").click()
    expect(page.get_by_role("region", name="Progress")).to_contain_text("Moving 3 of 5")
    button(page, "Stop").click()
    held[0].continue_()

    expect(toast(page)).to_contain_text("Stopped. Moved 3 of 5")
    assert sorted(path for path in on_disk(folder) if "/" not in path) == ["3.txt", "4.txt"]


def test_a_copy_that_a_proxy_cuts_off_is_still_reported(device, writable):
    folder = make(writable, "cut off", {"a.txt": b"a"})
    page = device(writable, DESKTOP, expected=["504"])
    page.goto("files/notes/cut off/")
    page.route("**/copy/**", lambda route: route.fetch() and route.fulfill(status=504, body="<html>"))

    for key in ("Home", "Control+c", "Control+v"):
        page.keyboard.press(key)

    expect(toast(page)).to_contain_text("Copied a.txt to cut off")
    assert sorted(on_disk(folder)) == ["a (2).txt", "a.txt"]
