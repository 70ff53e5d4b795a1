"""A program that writes in place empties the file first. A reading in between counts for nothing."""

from contextlib import closing

import pytest

from pocketleaf.backends import open_source
from pocketleaf.catalog import Catalog
from pocketleaf.database import Database
from pocketleaf.memory.review.observe import FileObservation, SourceObserver
from pocketleaf.memory.review.observe import file as observing
from pocketleaf.state.accounts import OWNER
from pocketleaf.state.grant import Grant
from tests.support.files import write
from tests.support.servers.following import following


@pytest.fixture
def observer(root, tmp_path):
    """It has seen `CLAUDE.md`, and no worker runs beside it."""
    write(root, "CLAUDE.md", "- Use tabs.\n")
    with following(tmp_path / "data", notes={"url": str(root)}) as running:
        running.settle()
        settings, names = running.library.settings, running.access.readable
    catalog = Catalog(tmp_path / "data/cache", names)
    with closing(catalog.file), closing(Database(tmp_path / "data/state.db", durable=False)) as state:
        source, grant = open_source(settings.sources[0], settings), Grant(OWNER, names, names, state)
        yield SourceObserver(source, catalog, grant, 10**6, catalog.readings.read_again, lambda same: same)


def test_a_file_that_is_refilled_to_its_listed_size(observer, root):
    file = observer.source.open("CLAUDE.md")
    write(root, "CLAUDE.md", "")
    assert file.text == ""
    write(root, "CLAUDE.md", "- Use Tabs!\n")

    assert not FileObservation(observer, file).conclude()


@pytest.mark.parametrize("then", ["- Use spaces.\n", ""])
def test_an_empty_file_counts_only_if_it_stays_empty(observer, root, monkeypatch, then):
    write(root, "CLAUDE.md", "")
    file = observer.source.open("CLAUDE.md")
    monkeypatch.setattr(observing.time, "sleep", lambda _: write(root, "CLAUDE.md", then))

    assert FileObservation(observer, file).conclude() == (not then)
