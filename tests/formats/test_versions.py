"""A change to the formats has only the files read again that it affects."""

from dataclasses import replace

import pytest

from pocketleaf import formats
from pocketleaf.backends import open_source
from pocketleaf.catalog import Catalog
from pocketleaf.database import Database
from pocketleaf.filetypes.registry import types_by_suffix
from pocketleaf.formats import document, markdown_note
from pocketleaf.formats.format import Format
from pocketleaf.formats.memory import serena
from pocketleaf.formats.reading.markdown import whole_note
from pocketleaf.memory.review.observe.source import SourceObserver
from pocketleaf.model import Kind, Location, entry_id
from pocketleaf.state.accounts import OWNER
from pocketleaf.state.grant import Grant
from pocketleaf.sync.reading import Reader
from tests.support.files import write
from tests.support.formats import claude, jsonl
from tests.support.servers.following import following

FILES = {
    "plans.md": "Sow beans.\n",
    "jam.recipe.md": "Boil the plums.\n",
    "memories/tea.md": "Likes green tea.\n",
    "memories/jam.recipe.md": "Boil the quinces.\n",
    "page.html": "<p>Prune the plums.",
    "drawing.svg": "<svg><text>Plums</text></svg>",
    "CLAUDE.md": "Be brief.\n",
    "talk.jsonl": jsonl(claude("user", "Hello")),
}
RECIPE = Format(
    "recipe", lambda file: ".recipe." in file.location.name, lambda file: whole_note(file, Kind.SKILL)
)


class Upgrades:
    """A library that today's formats have read, and that is then started with others."""

    def __init__(self, root, data_dir, monkeypatch):
        for path, text in FILES.items():
            write(root, path, text)
        with following(data_dir, notes={"url": str(root)}) as running:
            running.settle()
            settings = running.library.settings
            self.names = running.access.readable
        self.name = self.names.named("notes")
        self.catalog = Catalog(data_dir / "cache", self.names)
        self.state = Database(data_dir / "state.db", durable=False)
        self._source = open_source(settings.sources[0], settings)
        self._monkeypatch = monkeypatch

    def start_with(self, *lists):
        """Return the paths that are read. Of several starts, only the last gets to read."""
        read = []

        def counting(each):
            return replace(each, read=lambda file: read.append(file.location.path) or each.read(file))

        for listed in lists:
            self._monkeypatch.setattr(formats, "FORMATS", tuple(map(counting, listed)))
            self.catalog.readings.use_formats(formats.versions())
        observer = SourceObserver(
            self._source,
            self.catalog,
            Grant(OWNER, self.names, self.names, self.state),
            10**6,
            self.catalog.readings.read_again,
            lambda location: location,
        )
        while files := self.catalog.readings.unread(self.name, 100):
            Reader(observer, self.catalog, tuple).read(files)
        return sorted(read)

    def kind(self, path):
        (entry,) = self.catalog.entries.heads([entry_id(Location(self.name, path))]).values()
        return entry.kind


@pytest.fixture
def upgrades(root, tmp_path, monkeypatch):
    made = Upgrades(root, tmp_path / "data", monkeypatch)
    yield made
    made.catalog.file.close()
    made.state.close()


def replacing(old, *new, listed=formats.FORMATS):
    return [found for each in listed for found in (new if each is old else [each])]


def test_names_are_distinct():
    assert len(formats.versions()) == len(formats.all_formats())


def test_unchanged_formats_read_nothing(upgrades):
    assert upgrades.start_with(formats.FORMATS) == []


def test_a_new_version_reads_only_its_own_files(upgrades):
    read = upgrades.start_with(replacing(serena.FORMAT, replace(serena.FORMAT, version=99)))

    assert read == ["memories/jam.recipe.md", "memories/tea.md"]
    assert upgrades.catalog.file.value(
        "SELECT json_extract(bookmark, '$.size') FROM nodes WHERE name = 'talk.jsonl'"
    )


def test_a_new_version_of_a_file_type_queues_only_its_own_files(upgrades, monkeypatch):
    drawing = types_by_suffix()[".svg"]
    monkeypatch.setitem(types_by_suffix(), ".svg", replace(drawing, version=99))
    monkeypatch.setattr(document, "_by_suffix", document._by_suffix.__wrapped__)

    upgrades.catalog.readings.use_formats(formats.versions())

    waiting = upgrades.catalog.readings.unread(upgrades.name, 100)
    assert [file.location.path for file in waiting if not file.formats_to_ask] == ["drawing.svg"]


def test_a_new_format_takes_files_only_from_those_after_it_and_nothing_waits(upgrades):
    assert upgrades.start_with(replacing(markdown_note.FORMAT, RECIPE, markdown_note.FORMAT)) == [
        "jam.recipe.md"
    ]

    assert (upgrades.kind("jam.recipe.md"), upgrades.kind("memories/jam.recipe.md")) == ("skill", "memory")
    assert upgrades.state.value("SELECT count(*) FROM changes") == 0


def test_a_format_that_moves_up_takes_more_and_one_that_goes_gives_all_back(upgrades):
    today = formats.FORMATS
    upgrades.start_with(replacing(markdown_note.FORMAT, RECIPE, markdown_note.FORMAT))

    assert upgrades.start_with([RECIPE, *today]) == ["memories/jam.recipe.md"]
    assert upgrades.start_with(today) == ["jam.recipe.md", "memories/jam.recipe.md"]
    assert (upgrades.kind("jam.recipe.md"), upgrades.kind("memories/jam.recipe.md")) == ("note", "memory")


def test_a_new_version_may_recognise_other_files(upgrades):
    changed = replace(serena.FORMAT, version=99, recognises=lambda file: file.location.name == "plans.md")

    upgrades.start_with(replacing(serena.FORMAT, changed))

    assert (upgrades.kind("plans.md"), upgrades.kind("memories/tea.md")) == ("memory", "note")


def test_two_upgrades_in_a_row_both_count(upgrades):
    first = replacing(markdown_note.FORMAT, RECIPE, markdown_note.FORMAT)
    second = replacing(serena.FORMAT, replace(serena.FORMAT, version=99), listed=first)

    assert "jam.recipe.md" in upgrades.start_with(first, second)


def test_a_file_that_also_changed_is_read(upgrades):
    upgrades.catalog.readings.use_formats({"recipe": 1} | formats.versions())
    upgrades.catalog.readings.read_again(Location(upgrades.name, "plans.md"))

    assert "plans.md" in upgrades.start_with([RECIPE, *formats.FORMATS])
