"""What every screen is held to."""

import pytest

from tests.support.browser import SMALL_PHONE, serious_findings, touch_problems

_VALVES = "files/agents/.claude/projects/-home-demo-garden-api/demo-valves.jsonl"
SCREENS = [
    "",
    "search",
    "search?q=watering",
    "search?q=zzyzx",
    "diary",
    "files/",
    "files/notes/Home/",
    "files/notes/Home/moving-plan.md",
    "files/garden-api/garden/watering.py",
    f"{_VALVES}?all=files",
    f"{_VALVES}?changes=/home/demo/garden-api/garden/valves.py",
    f"{_VALVES}?find=valve",
    "archive",
    "erase",
    "install",
    "pair",
    "offline",
    "nothing-here",
]


@pytest.mark.parametrize("path", SCREENS)
def test_screen_suits_a_thumb_and_is_accessible_in_the_dark(demo, device, path):
    page = device(demo, SMALL_PHONE, color_scheme="dark", reduced_motion="reduce", expected=["404"])
    page.goto(path)

    assert not touch_problems(page)
    assert not serious_findings(page)
    for opener in page.locator("header [popovertarget]").all():
        opener.tap()
        assert not touch_problems(page)
        page.keyboard.press("Escape")


def test_a_note_follows_the_browsers_text_size(demo, device):
    page = device(demo)
    page.goto("files/notes/Home/moving-plan.md")
    size = "parseFloat(getComputedStyle(document.querySelector('.prose')).fontSize)"
    usual = page.evaluate(size)

    page.evaluate("document.documentElement.style.fontSize = '200%'")

    assert page.evaluate(size) == 2 * usual


def test_first_screen_is_light(serve, root, device):
    page = device(serve(root))
    requests = []
    page.on("requestfinished", lambda request: "/news" in request.url or requests.append(request))

    page.goto("")

    sizes = [request.sizes() for request in requests]
    assert len(requests) <= 5
    # The rest of the 50 KB is for a feed's rows.
    assert sum(size["responseBodySize"] + size["responseHeadersSize"] for size in sizes) <= 44_000
