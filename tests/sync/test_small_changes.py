"""A small change costs little work, and leaves the catalog and the index as a fresh reading would."""

import os
from datetime import UTC, datetime

import pytest

from pocketleaf.library import files
from pocketleaf.model import entry_id
from pocketleaf.search import Searcher, parse_query
from tests.support.files import write
from tests.support.servers.following import following

LINE = "2026-03-14 09:00:00 INFO served /item/{} in 12 ms\n"


class Notes:
    def __init__(self, running, root):
        self.running, self.root = running, root
        self.index_dir = running.library.settings.index_dir

    def write(self, path, text, year):
        then = datetime(year, 6, 1, tzinfo=UTC).timestamp() + 0.5
        draft = write(self.root.parent, "draft", text)
        os.utime(draft, (then, then))
        draft.replace(self.root / path)
        self.running.rescan()

    def entry(self, path):
        return files.entry(self.running.access, entry_id(self.running.at(f"notes/{path}")))

    def found(self, text):
        access, query = self.running.access, parse_query(text, datetime.now(UTC))
        results = Searcher(self.index_dir).search(
            query, sources=list(access.readable), limit=50, load=access.catalog.entries.load
        )
        return [hit.entry.location.path for hit in results.hits]


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small-changes")
    for name in ("small", "large", "dated"):  # One that comes later with an old time has been moved in.
        write(folder, f"notes/{name}.md")
    with following(folder / "data", notes={"url": str(folder / "notes")}) as running:
        running.settle()
        yield Notes(running, folder / "notes")


@pytest.mark.parametrize(("path", "lines"), [("small.md", 0), ("large.md", 10_000)])
def test_the_same_bytes_move_a_note_in_time(notes, path, lines):
    filler = "and so on\n" * lines
    notes.write(path, f"quince {filler}", 2020)
    notes.write(path, f"quince {filler}", 2023)

    entry = notes.entry(path)
    assert (entry.time.year, entry.changed) == (2023, entry.time.timestamp())
    assert path in notes.found("quince after:2022")
    assert path not in notes.found("quince before:2022")

    notes.write(path, f"medlar {filler}", 2023)
    assert path in notes.found("medlar after:2022")
    assert path not in notes.found("quince")


def test_the_same_bytes_leave_a_notes_own_date(notes):
    for year in (2020, 2023):
        notes.write("dated.md", "---\ndate: 2018-02-03\n---\ndamson", year)

    entry = notes.entry("dated.md")
    assert (entry.time.year, datetime.fromtimestamp(entry.changed, UTC).year) == (2018, 2023)
    assert notes.found("damson before:2019") == ["dated.md"]


def test_the_same_bytes_are_read_anew_when_they_mean_something_else(notes):
    notes.write("Plums.md", "# Links\n", 2020)
    assert notes.entry("Plums.md").title == "Links"

    write(notes.root, ".obsidian/app.json", "{}")
    notes.write("Plums.md", "# Links\n", 2021)

    assert notes.entry("Plums.md").title == "Plums"


@pytest.mark.parametrize("name", ["app.log", "output.txt", "metrics.csv"])
def test_a_log_that_grows_keeps_all_but_its_last_part(notes, name):
    def parts():
        entries = notes.running.access.catalog.entries
        return entries.heads(entries.ids_of_file(notes.running.at(f"notes/{name}"), 100)).values()

    text = "aardvark\n" + "".join(map(LINE.format, range(9000)))
    notes.write(name, text, 2020)
    notes.write(name, text + "zebra\n", 2023)

    assert sorted((each.part, each.time.year) for each in parts()) == [
        (False, 2023),
        (True, 2020),
        (True, 2020),
        (True, 2023),
    ]
    assert notes.found("aardvark") == notes.found("zebra after:2022") == [name]

    notes.write(name, text.replace("item/4500 ", "item/okapi") + "zebra\nyak\n", 2024)
    assert notes.found("okapi") == notes.found("yak") == [name]
    (notes.root / name).unlink()  # The next case has the same words.
