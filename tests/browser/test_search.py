from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE, SMALL_PHONE, serious_findings, touch_problems
from tests.support.server import Server, eventually

FILLER = "Nothing of note happens in this paragraph.\n\n" * 60
FILES = {
    "Trips/rome.md": "---\ntags: [travel]\ndate: 2020-05-01\n---\n# Rome\n\nTrain, train and train.",
    "Trips/oslo.md": "---\ntags: [travel]\ndate: 2021-05-01\n---\n# Oslo\n\nWe may well go there by train.",
    "long.md": f"A ferry.\n\n{FILLER}Book the night ferry to Hull.\n\n{FILLER}The last ferry.",
    "model.py": "def train(model): ...",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    for path, text in FILES.items():
        (folder / "notes" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "notes" / path).write_text(text)
    server = Server(folder, folder / "notes")
    try:
        yield server.start().idle()
    finally:
        server.stop()


def titles(page):
    return page.locator("#results .card > strong")


def choose(page, name):
    page.get_by_role("button", name="Filter, sort and save").click()
    page.locator("#filters").get_by_role("link", name=name).click()


@pytest.mark.parametrize("script", [True, False], ids=["script", "no script"])
def test_filters_and_order_are_chosen_by_taps(device, server, script):
    page = device(server, java_script_enabled=script)
    page.goto("search?q=train")
    expect(titles(page)).to_have_count(3)

    choose(page, "#travel 2")
    expect(titles(page)).to_have_text(["Rome", "Oslo"])
    choose(page, "Newest first")
    expect(titles(page)).to_have_text(["Oslo", "Rome"])

    page.get_by_role("searchbox").fill("mode")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing matches with these filters")).to_be_visible()
    page.get_by_role("link", name="Remove: #travel").click()
    expect(titles(page)).to_have_text(["model.py"])


def test_typed_filter_is_a_chip_too_and_a_typo_is_told(device, server):
    page = device(server, SMALL_PHONE, color_scheme="dark")
    page.goto("search?q=ext:py+trian")
    expect(page.get_by_text("Showing results for")).to_contain_text("ext:py train")
    assert (touch_problems(page), serious_findings(page)) == ([], [])

    page.get_by_role("link", name="Remove: .py").click()

    expect(titles(page)).to_have_count(3)


def test_empty_screen_offers_saved_and_recent_searches_and_tags(device, server):
    page = device(server)
    page.goto("search?q=train&kind=note")
    page.get_by_role("button", name="Filter, sort and save").click()
    with page.expect_navigation():
        page.get_by_role("button", name="Save this search").click()
    page.goto("search?q=oslo")
    titles(page).first.click()
    eventually(lambda: "<span>oslo</span>" in server.client.get("/search").text)

    page.goto("search")
    expect(page.get_by_role("link", name="#travel 2")).to_be_visible()
    assert (touch_problems(page), serious_findings(page)) == ([], [])
    page.get_by_role("button", name="Clear recent searches").click()
    expect(page.get_by_role("link", name="oslo")).to_have_count(0)
    page.get_by_role("link", name="kind:note train").click()
    expect(titles(page)).to_have_text(["Rome", "Oslo"])

    page.goto("search")
    page.get_by_role("button", name="Remove the saved search").click()
    expect(page.get_by_role("heading", name="Saved")).to_have_count(0)


@pytest.mark.parametrize("kind", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_hit_opens_at_its_passage_and_steps_through_the_matches(device, server, kind):
    page = device(server, kind)
    page.goto("search?q=ferry+hull")
    titles(page).first.click()
    place, current = page.locator(".matches output"), page.locator("mark.current")

    expect(place).to_have_text("2 of 4")
    expect(current).to_be_in_viewport()
    for name, expected in (("Next", 3), ("Next", 4), ("Next", 1), ("Previous", 4)):
        page.get_by_role("button", name=f"{name} match").click()
        expect(place).to_have_text(f"{expected} of 4")
        expect(current).to_be_in_viewport()


def test_what_was_typed_stays_text(server):
    typed = '<b id=x>"&amp; train'
    server.client.post("/search/saved", data={"q": typed, "back": "https://example.org/"})

    for path in ("/search", f"/search?q={quote(typed)}&filter={quote('tag:<b>')}"):
        page = server.client.get(path).raise_for_status().text
        assert "<b id=x>" not in page
        assert "&lt;b id=x&gt;" in page
    assert (
        server.client.post("/search/saved", data={"q": typed, "remove": 1}).headers["location"] == "/search"
    )
    assert server.client.post("/search/saved", data={"q": "x" * 501}).status_code == 400
