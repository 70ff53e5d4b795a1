"""Back and reload show how things are now, at the place where the page was left."""

import itertools
import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, button
from tests.support.files import write
from tests.support.household import add_person, give, join
from tests.support.server import eventually

FILLER = "".join(f"Paragraph {number}.\n\n" for number in range(150))
_numbers = itertools.count()


@pytest.fixture(scope="module")
def chromium(chromium):
    """Playwright switches off the cache that keeps whole pages for Back, which people's browsers have."""
    browser = chromium.browser_type.launch(
        executable_path=shutil.which("chromium"), ignore_default_args=["--disable-back-forward-cache"]
    )
    yield browser
    browser.close()


@pytest.fixture
def folder(writable):
    name = f"f{next(_numbers)}"
    write(writable.root, f"{name}/plan.md", f"# Plan\n\nThe otter swims.\n\n{FILLER}- [ ] Pack\n\n{FILLER}")
    writable.sync()
    return f"files/notes/{name}"


def back(page):
    # Playwright's own waits for a load, which a kept page does not have.
    page.evaluate("setTimeout(() => history.back())")


def leave(page):
    page.evaluate("setTimeout(() => location.assign('/memory'))")
    expect(page.locator("#list h1")).to_have_text("Memory")


def as_member(page, server, person):
    with server.stranger() as member:
        cookies = join(server, person, member).cookies.items()
    page.context.add_cookies([{"name": name, "value": value, "url": server.url} for name, value in cookies])
    return page


def test_back_shows_a_save_and_a_new_note(writable, device, folder):
    page = device(writable)
    page.goto(f"{folder}/plan.md")
    for name, edit in (("plan.md", True), ("fresh.md", False)):
        if edit:
            page.get_by_role("link", name="Edit").click()
        else:
            page.goto(f"{folder}/")
            page.evaluate("(url) => location.assign(url)", f"/{folder.replace('files', 'edit')}/{name}")
        expect(button(page, "Preview")).to_be_visible()
        page.locator("textarea").fill("Saved by a key")
        page.keyboard.press("Control+s")
        expect(page.locator("[data-state]")).to_have_text("Saved")

        back(page)

        expect(page.locator("#pane .prose" if edit else "#list")).to_contain_text(
            "by a key" if edit else name
        )


def test_back_and_reload_show_a_tick_at_the_same_place(writable, device, folder, screen):
    page = device(writable, screen)
    page.goto("")
    page.goto(f"{folder}/plan.md?q=otter")
    task = page.get_by_role("checkbox", name="Pack")
    with page.expect_response("**/tick/**"):
        task.click()
    page.wait_for_function("() => history.state?.pane?.top")
    top = task.bounding_box()["y"]

    for come_again in (lambda: leave(page) or back(page), page.reload):
        come_again()
        expect(task).to_be_checked()
        eventually(lambda: abs(task.bounding_box()["y"] - top) < 2, seconds=15)


def test_back_returns_to_a_late_part_of_a_long_file(writable, device, screen):
    write(writable.root, "long.md", "".join(f"Line {number} {'word ' * 200}\n\n" for number in range(700)))
    page = device(writable, screen)
    page.goto("files/notes/long.md")
    line = page.locator("#pane p", has_text="Line 600 ")
    while not line.count():
        with page.expect_response("**/long.md?*"):
            page.locator("[data-more=later] > a").evaluate("(link) => link.click()")
        expect(page.locator(".htmx-request[href]")).to_have_count(0)
    line.scroll_into_view_if_needed()
    page.wait_for_function("() => history.state?.pane?.top > 20000")
    top = line.bounding_box()["y"]

    leave(page)
    back(page)

    eventually(lambda: abs(line.bounding_box()["y"] - top) < 2, seconds=15)


@pytest.mark.parametrize("loss", ["sign-out", "access"])
def test_back_shows_no_page_that_the_person_may_no_longer_see(writable, device, folder, loss, screen):
    person = add_person(writable, f"member {next(_numbers)}", notes="read")
    page = as_member(device(writable, screen, signed_in=False, expected=["404"]), writable, person)
    page.goto(f"{folder}/plan.md")
    page.get_by_role("link", name=folder.rpartition("/")[2], exact=True).first.click()
    page.wait_for_url(f"**/{folder}/*")
    if loss == "access":
        give(writable, person, notes="none")
    else:
        writable.client.post(f"{person}/sign-out")

    back(page)

    expect(page.get_by_role("heading", name="Not here" if loss == "access" else "Sign in")).to_be_visible()


@pytest.mark.parametrize("path", ["search?q=otter", "{folder}/"])
def test_back_from_the_pane_shows_no_list_that_the_person_may_no_longer_see(writable, device, folder, path):
    person = add_person(writable, f"member {next(_numbers)}", notes="read")
    page = as_member(device(writable, DESKTOP, signed_in=False, expected=["404"]), writable, person)
    # A list also asks by itself whether it is out of date, but only every few seconds.
    page.route("**/stale?*", lambda route: route.fulfill(status=204))
    page.goto(path.format(folder=folder))
    page.locator("#list [data-open]").first.click()
    expect(page.locator("#pane")).to_contain_text("otter")
    give(writable, person, notes="none")

    back(page)

    expect(page.locator("#list [data-row]")).to_have_count(0, timeout=10_000)


def test_back_keeps_what_was_typed_into_a_form(writable, device):
    page = device(writable)
    # The first page sets a cookie, after which Chromium does not keep it.
    page.goto("")
    page.wait_for_function("() => document.cookie.includes('pocketleaf_zone')")
    page.goto("people")
    page.locator("main [name=name]").fill("Half a na")

    leave(page)
    back(page)

    expect(page.locator("main [name=name]")).to_be_visible()
    expect(page.locator("main [name=name]")).to_have_value("Half a na")


def test_back_to_the_feed_shows_what_is_new_and_keeps_the_line_of_what_was_seen(writable, device, screen):
    page, name = device(writable, screen), next(_numbers)
    page.goto("")
    write(writable.root, f"first{name}/one.md", f"# The first news {name}")
    writable.sync()
    page.reload()
    page.get_by_role("link", name=f"The first news {name}").click()
    expect(page.locator("#pane h1").first).to_be_visible()
    write(writable.root, f"second{name}/two.md", f"# The second news {name}")
    writable.sync()

    back(page)

    expect(page.locator("#list")).to_contain_text(
        re.compile(f"second news {name}.*first news {name}.*Seen before", re.DOTALL)
    )
