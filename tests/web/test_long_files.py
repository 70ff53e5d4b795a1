"""A long text file is searched whole, and a result opens at its place."""

import json
import tarfile

import pytest

from pocketleaf.content import text_parts
from pocketleaf.formats import format_of
from pocketleaf.formats.format import Bookmark, Notice
from pocketleaf.model import Entry
from tests.support.agents import html_of, serving, words_of
from tests.support.files import opened
from tests.support.formats import API_KEY, topic
from tests.support.pages import row_links

LINES = 60_000
FILLER = "The pump ran for a while and then it stopped.\n" * LINES
FILES = {
    "f/pump.log": f"opening\n{FILLER}aardvark\n{FILLER[:460_000]}",
    "f/note.md": f"# Long\n\n{FILLER}\nbadger\n",
    "f/rows.csv": f"{FILLER}capybara\n",
    "f/one-line.json": json.dumps([FILLER, "é" * 99, "and dingo"], ensure_ascii=False),
    "f/wide.txt": f"{FILLER[:1_380_000]}echidna\n".encode("utf-16"),
    "f/crashed.log": FILLER[:92_000] + "\0" * 500 + "ferret\n",
    "f/seam.log": "x " * (2**20 - 2) + "gazelle\n",
    "f/memory/2026-03-01.md": f"{FILLER}\nhyena {API_KEY}\n",
    "f/projects/-home-u-shop/memory/long.md": topic("Long", FILLER),
}
FOUND_BY = dict(
    zip(FILES, ["aardvark", "badger", "capybara", "dingo", "echidna", "ferret", "gazelle"], strict=False)
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("long"), FILES) as running:
        yield running


@pytest.mark.parametrize(("path", "word"), FOUND_BY.items())
def test_a_late_word_is_found_and_opens_at_its_place(server, path, word):
    assert server.paths("search", q=word) == [path[2:]]
    (link,) = row_links(html_of(server, "/search", q=word))
    page = html_of(server, link)
    assert f'<mark id="match">{word}' in page
    if word == "aardvark":
        assert f'data-n="{LINES + 2}"><mark' in page


def test_a_long_file_is_one_result_and_one_recent_item(server):
    assert server.paths("search", q="stopped").count("pump.log") == 1
    assert server.paths("recent").count("pump.log") == 1


def test_an_agents_secret_is_masked_late_in_its_diary_too(server):
    (hit,) = server.api("search", q="hyena")["items"]
    assert "api03" not in server.api(f"entries/{hit['id']}")["text"]


def test_results_name_the_files_that_are_searched_in_part(server):
    assert "1 long file is searched only in part" in words_of(html_of(server, "/search", q="qqqqqq"))
    assert server.api("search", q="qqqqqq")["partly_searched"] == ["f/projects/-home-u-shop/memory/long.md"]


def test_results_name_a_long_file_that_could_not_be_read(tmp_path):
    with serving(tmp_path, {"f/scan.pdf": f"%PDF-1.4\n{FILLER}"}) as running:
        assert running.api("search", q="pump")["partly_searched"] == ["f/scan.pdf"]


def test_reading_stops_at_the_limit_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(text_parts, "MAX_SEARCHED_BYTES", 3 << 20)
    file = opened(tmp_path, "a.log", FILLER * 2)
    read = list(format_of(file).read(file))
    assert 2.9 < sum(len(each.text) for each in read if isinstance(each, Entry)) / 2**20 < 3.1
    assert read[-2] == Notice("Search looks in the first 3 MB of this file only.", cut=True)
    assert isinstance(read[-1], Bookmark)


@pytest.mark.parametrize(("count", "cut"), [(50, False), (51, True)])
def test_an_archive_says_when_some_names_are_not_searched(tmp_path, count, cut):
    with tarfile.open(tmp_path / "packed", "w") as archive:
        for number in range(count):
            archive.addfile(tarfile.TarInfo(f"{number}.txt"))
    file = opened(tmp_path, "a.tar", (tmp_path / "packed").read_bytes())
    assert any(isinstance(each, Notice) and each.cut for each in format_of(file).read(file)) == cut
