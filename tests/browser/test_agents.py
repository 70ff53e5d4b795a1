import pytest
from playwright.sync_api import expect

from tests.support.agents import serving
from tests.support.browser import PHONE, SMALL_PHONE, serious_findings, touch_problems
from tests.support.formats import long_talk

PROJECT = "files/agents/.claude/projects/-home-demo-garden-api"
SCREENS = [
    "memory?type=episodic",
    "memory/health?project=garden-api",
    "diary",
    f"{PROJECT}/demo-deploys.jsonl",
    f"{PROJECT}/memory/deploy_routine.md",
    "files/agents/household/memories.json?entry=m3",
]


@pytest.mark.parametrize(("kind", "scheme"), [(PHONE, "light"), (SMALL_PHONE, "dark")], ids=["390", "320"])
def test_the_screens_fit_a_phone(device, demo, kind, scheme):
    page = device(demo, kind, color_scheme=scheme)
    for path in SCREENS:
        page.goto(path)
        page.evaluate("document.querySelectorAll('details').forEach((fold) => fold.open = true)")
        # Seven days do not fit 320 px at 48 px each.
        problems = [found for found in touch_problems(page) if kind is PHONE or " x 52: <a" not in found]
        assert problems == [], path
        if kind is PHONE:
            assert serious_findings(page) == [], path


def test_from_a_memory_to_the_message_that_wrote_it(device, demo, screen):
    page = device(demo, screen)
    page.goto("memory")
    page.locator("#list .card", has_text="Deploy routine").click()
    page.locator("#pane .card", has_text="Move deploys to a branch").first.click()
    expect(page.locator(".memory-write.matched ins")).to_have_text("Deploys run from release, any weekday.")
    expect(page.locator(".memory-write.matched")).to_be_in_viewport()


def test_a_hit_deep_in_a_conversation_is_in_view_and_earlier_pages_join_it(device, tmp_path):
    with serving(tmp_path, {"talks/long.jsonl": long_talk(200)}) as server:
        page = device(server)
        page.goto("search?q=a150a")
        page.locator("#list .card").click()
        expect(page.locator("mark", has_text="a150a")).to_be_in_viewport()
        expect(page.locator("#match")).to_be_in_viewport()

        page.get_by_role("link", name="Show earlier").click()
        expect(page.get_by_text("q135q")).to_have_count(1)
        expect(page.get_by_text("q150q")).to_have_count(1)
        page.close()
