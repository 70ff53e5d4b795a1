import io
import json
import re
import zipfile
from html import unescape

import pytest
from PIL import Image

from tests.support.agents import html_of, link_in, serving, titles_in
from tests.support.formats import claude, jsonl

DECISION = "# {}\n\n{}\n\n## Status\n\nAccepted\n"
TRAVEL = {"uuid": "A", "creationDate": "2026-03-19T23:30:00Z", "timeZone": "Asia/Tokyo", "text": "Blossom"}


def export():
    photo, archive = io.BytesIO(), io.BytesIO()
    Image.new("RGB", (40, 30), "pink").save(photo, "PNG")
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr(
            "Travel.json", json.dumps({"entries": [TRAVEL | {"photos": [{"md5": "a", "type": "png"}]}]})
        )
        zipped.writestr("photos/a.png", photo.getvalue())
    return archive.getvalue()


FILES = {
    "notes/2026-03-14.md": "# Sowed beans\n",
    "notes/2024/03/14.md": "# Bought seeds\n",
    "notes/2026-03-reflection-1.md": "# Too much water\n\n**Generated**: 2026-03-14 18:00\n",
    "notes/adr/0001-drip.md": DECISION.format("Use drip lines", "Date: 2026-03-14"),
    "notes/adr/0002-undated.md": DECISION.format("Undated", ""),
    "notes/export.zip": export(),
    "notes/talk.jsonl": jsonl(
        claude("user", "Plan the beds", "2026-03-14T22:30:00Z"),
        claude("user", "Back to the beds", "2026-03-17T09:00:00Z"),
    ),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("diary"), FILES) as running:
        yield running


def day(server, date, zone="UTC"):
    return titles_in(html_of(server, "/diary", day=date, zone=zone).partition("On this day")[0])


def test_a_day_joins_diary_reflections_decisions_and_conversations(server):
    assert set(day(server, "2026-03-14")) == {
        "Sowed beans",
        "Too much water",
        "Use drip lines",
        "Plan the beds",
    }


def test_a_conversation_is_on_the_readers_day_and_a_diary_on_its_own(server):
    assert day(server, "2026-03-15", "Europe/Helsinki") == ["Plan the beds"]
    assert "Sowed beans" in day(server, "2026-03-14", "Pacific/Honolulu")
    assert day(server, "2026-03-20", "Pacific/Honolulu") == ["Blossom"]


def test_a_conversation_that_was_taken_up_again_opens_at_that_day(server):
    assert day(server, "2026-03-16") == []
    url = link_in(html_of(server, "/diary", day="2026-03-17", zone="UTC"), "Plan the beds")
    assert "Back to the beds" in html_of(server, url).partition('id="match"')[2][:100]


def test_previous_and_next_skip_empty_days_and_on_this_day_looks_back(server):
    html = html_of(server, "/diary", day="2026-03-14", zone="UTC")
    assert link_in(html, "Previous day") == "/diary?day=2024-03-14"
    assert link_in(html, "Next day") == "/diary?day=2026-03-17"
    assert titles_in(html.partition("On this day")[2]) == ["Bought seeds"]


def test_photos_show_from_within_an_export(server):
    listed = html_of(server, "/diary", day="2026-03-20")
    for html in (listed, html_of(server, link_in(listed, "Blossom"))):
        (url,) = re.findall(r'<img [^>]*src="([^"]*)"', html)
        assert Image.open(io.BytesIO(server.client.get(unescape(url)).content)).height == 30


def test_the_calendar_shows_activity(server):
    html = html_of(server, "/diary", month="2026-03", zone="UTC")
    assert re.findall(r'"(\d+) March, (\d+) in all"', html) == [("14", "4"), ("17", "1"), ("20", "1")]


def test_the_tab_opens_at_the_last_day_that_has_something(server):
    assert titles_in(html_of(server, "/diary")) == ["Blossom"]


@pytest.mark.parametrize("options", [{"day": "2026-02-30"}, {"day": "0001-01-01"}, {"month": "March"}])
def test_a_bad_date_is_named(server, options):
    assert "has to be written like" in html_of(server, "/diary", 400, **options)
