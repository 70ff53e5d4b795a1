import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from pocketleaf.catalog import timeline
from pocketleaf.library.feed import FeedFilter, folded
from pocketleaf.web.display import times
from tests.support.files import write
from tests.support.pages import next_page, row_links, words
from tests.support.servers.following import following

HOUR = 3600


def fill(root):
    write(root, "first.md", "# First\n\nA line of content.", age=60)
    for number in range(200):
        write(root, f"project/part{number % 7}/file{number}.py", "pass", age=HOUR + number / 100)
    write(root, "beside.md", "Saved during the checkout.", age=HOUR + 1)
    for number in range(70):
        write(root, f"old/note{number}.md", "text", age=(50 + number) * HOUR)


def whole_list(served, url):
    pages = []
    while url:
        pages.append(served.client.get(url, headers={"HX-Request-Type": "partial"}).text)
        url = next_page(pages[-1])
    return "".join(pages)


def test_burst_is_one_row_that_opens_to_all_of_it(served):
    feed = served.client.get("/").text
    first, burst, beside, *_ = row_links(feed)

    assert "First A line of content." in words(feed)
    assert "200 changes in project" in words(feed)
    assert (first, beside) == ("/files/notes/first.md", "/files/notes/beside.md")
    assert len(set(row_links(whole_list(served, burst)))) == 200


def test_a_whole_copy_is_counted_only_so_far(tmp_path, root, monkeypatch):
    monkeypatch.setattr(timeline, "MAX_SUMMED", 20)
    monkeypatch.setattr(timeline, "MAX_COUNTED", 10)
    paths = (
        [f"big/{n % 2}/{n}.txt" for n in range(30)] + [f"small/deep/{n}.txt" for n in range(8)] + ["a.txt"]
    )
    for number, path in enumerate(paths):
        write(root, path, age=HOUR + number)
    with following(tmp_path / "data", notes={"url": str(root)}) as running:
        running.settle()
        big, small, single = folded(running.access, FeedFilter(), None, 50).items

    assert (big.location.path, big.tally.count, big.tally.has_more) == ("big", 10, True)
    assert round(big.tally.newest - big.tally.oldest) == 29
    assert (small.location.path, small.tally.count, small.tally.has_more) == ("small/deep", 8, False)
    assert single.location.path == "a.txt"


def test_paging_repeats_no_row_and_no_day(served):
    feed = whole_list(served, "/")
    days = re.findall(r'<h2 class="heading">(.*?)</h2>', feed)

    assert row_links(feed)[3:] == [f"/files/notes/old/note{number}.md" for number in range(70)]
    assert len(days) == len(set(days)) >= 4


def test_line_marks_what_was_seen_and_stays_on_a_reload(serve, root):
    write(root, "earlier.md", "# Earlier", age=HOUR)
    server = serve(root)
    assert "Seen before" not in server.client.get("/").text

    write(root, "later.md", "# Later")
    server.sync()

    for _ in range(2):
        assert re.search("Later.*Seen before.*Earlier", words(server.client.get("/").text))


def test_today_is_the_readers_today():
    saved = datetime(2026, 6, 1, 21, 30, tzinfo=UTC)
    now = datetime(2026, 6, 1, 22, 30, tzinfo=UTC)

    assert times.day_name(saved, now) == "Today"
    assert times.day_name(saved, now.astimezone(ZoneInfo("Europe/Berlin"))) == "Yesterday"


@pytest.mark.parametrize("zone", ["Nowhere/Land", "../../etc/passwd", "America", "", "x" * 500])
def test_unknown_zone_is_the_servers(served, zone):
    cookies = "; ".join(f"{name}={value}" for name, value in served.client.cookies.items())

    assert served.client.get("/", headers={"Cookie": f"{cookies}; pocketleaf_zone={zone}"}).status_code == 200
