"""A list does no more work in a large library than in a small one. Work is counted in SQLite's steps."""

import asyncio
from contextlib import ExitStack, contextmanager
from datetime import date, timedelta

import httpx2
import pytest

from pocketleaf.bootstrap import hold_library
from pocketleaf.catalog import rows, timeline
from pocketleaf.database import Database
from pocketleaf.library import folders, work
from pocketleaf.library.access import Access
from pocketleaf.memory.conflicts.index import index_for
from pocketleaf.memory.review.tables.entries import EntryTable
from pocketleaf.settings import Settings, SourceSettings
from pocketleaf.web.app import create_app
from pocketleaf.web.display import work as cards
from tests.support.files import write
from tests.support.pages import next_page, row_links, words
from tests.support.servers.following import following

SMALL, LARGE = 70, 280
HOUR = 3600
MEMORIES = ".claude/projects/-work-{}/memory"


def fill(root, size):
    """Each lot of `size` files lies in the way of a list that shows something older."""
    write(root, "code/shop/CLAUDE.md", "Be brief.", age=HOUR + 99)
    write(root, "code/loose.txt", age=HOUR + 1)
    write(root, f"{MEMORIES.format('garden')}/soil.md", "The soil is chalky.", age=9 * HOUR)
    write(root, f"{MEMORIES.format('garden')}/port.md", "The server listens on port 8080.", age=9 * HOUR)
    write(root, f"{MEMORIES.format('garden')}/server.md", "The server listens on port 9090.", age=9 * HOUR)
    for number in range(size):
        write(root, f"code/shop/{number}.txt", age=HOUR + number / 100)
        write(root, f"copied/{number}.txt", age=HOUR + number / 100)
        write(root, f"flat/{number}.txt", age=(10 + number) * HOUR)
        write(root, f"journal/{date(2020, 1, 1) + timedelta(days=number)}.md", "Rain.", age=950 * HOUR)
    write(root, "oldest.md", "A note.", age=900 * HOUR)


class Pages:
    """It asks for pages within this process, with no worker beside it."""

    def __init__(self, library):
        self.access = Access.unrestricted(library)
        self._transport = httpx2.ASGITransport(create_app(library))
        index_for(self.access)

    def get(self, url):
        async def ask():
            async with httpx2.AsyncClient(transport=self._transport, base_url="http://127.0.0.1") as client:
                return (await client.get(url)).raise_for_status().text

        return asyncio.run(ask())

    def steps(self, url):
        self.get(url)
        steps, connect = [], Database.connection

        @contextmanager
        def counting(database):
            with connect(database) as connection:
                connection.set_progress_handler(lambda: steps.append(1), 1)
                yield connection
                connection.set_progress_handler(None, 0)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Database, "connection", counting)
            self.get(url)
        return len(steps)

    def entries_read(self, url):
        self.get(url)
        read, convert = [], rows.entry
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(rows, "entry", lambda *given, **more: read.append(1) or convert(*given, **more))
            self.get(url)
        return len(read)


@contextmanager
def pages_of(folder):
    with following(folder / "data", notes={"url": str(folder / "notes")}) as running:
        running.settle()
    sources = (SourceSettings("notes", str(folder / "notes")),)
    with hold_library(Settings(folder / "data", sources, no_auth=True)) as library:
        yield Pages(library)


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.setattr(timeline, "MAX_SUMMED", 20)
        patch.setattr(timeline, "MAX_COUNTED", 10)
        patch.setattr(work, "MAX_COUNTED_FILES", 50)
        patch.setattr(cards, "MAX_COUNTED_FILES", 50)
        patch.setattr(folders, "LIVE_LISTING_LIMIT", 10)
        opened = []
        for size in (SMALL, LARGE):
            fill((folder := tmp_path_factory.mktemp("library")) / "notes", size)
            opened.append(stack.enter_context(pages_of(folder)))
        yield opened


@pytest.fixture(scope="module")
def with_memories(tmp_path_factory):
    """The newest project has more memories in the second library, some of which disagree."""
    with ExitStack() as stack:
        opened = []
        for size in (8, 48):
            root = tmp_path_factory.mktemp("library") / "notes"
            write(root, f"{MEMORIES.format('garden')}/soil.md", "The soil is chalky.", age=9 * HOUR)
            for number in range(size):
                name = "".join(2 * chr(ord("a") + number // 2))
                text = f"The {name}x {name}y {name}z server listens on port {8000 + number}."
                write(root, f"{MEMORIES.format('shop')}/{number}.md", text, age=HOUR + number)
            opened.append(stack.enter_context(pages_of(root.parent)))
        yield opened


@pytest.mark.parametrize(
    "url",
    [
        "/",
        "/?agents",
        "/?kind=note",
        "/?source=notes",
        "/?project=shop",
        "/changes?folder=notes&area=copied",
        "/memory",
        "/diary",
        "/diary?day=2021-01-10",
        "/review",
        "/projects",
        "/projects/shop",
        "/archive",
        "/files/notes/flat/",
        "/files/notes/flat/?view=grid",
        "/api/v1/recent",
        "/api/v1/recent?kind=memory",
    ],
)
def test_a_list_does_no_more_work_among_more_files(libraries, url):
    small, large = (pages.steps(url) for pages in libraries)

    assert large <= 1.05 * small


def test_a_later_page_of_the_feed_does_not_read_the_earlier_ones(libraries):
    pages, urls = libraries[1], ["/"]
    while len(urls) < 8:
        urls.append(next_page(pages.get(urls[-1])))

    assert pages.steps(urls[-1]) <= 1.05 * pages.steps(urls[2])


def test_the_feed_reads_only_the_entries_that_it_shows(libraries):
    assert libraries[1].entries_read("/") < 60


def test_a_card_counts_files_only_so_far_and_its_page_counts_all(libraries):
    feed = libraries[1].get("/?project=shop")

    assert "50+ files" in words(feed)
    assert f"{LARGE} files" in words(libraries[1].get(row_links(feed)[0]))


@pytest.mark.parametrize("url", ["/memory?project=work-garden", "/projects/work-garden"])
def test_a_project_does_not_read_the_memories_of_others(with_memories, url):
    small, large = (pages.steps(url) for pages in with_memories)

    assert large <= 1.05 * small


def test_the_feed_counts_memories_and_conflicts_without_reading_them(with_memories):
    small, large = with_memories

    assert "24 conflicts" in words(large.get("/"))
    assert "48 new memories" in words(large.get("/"))
    assert len(row_links(large.get(row_links(large.get("/"))[0]))) == 48
    assert large.entries_read("/") == small.entries_read("/")


def test_only_a_waiting_entry_that_is_gone_is_loaded_to_find_its_project(tmp_path, root, monkeypatch):
    deleted = write(root, f"{MEMORIES.format('shop')}/old.md", "Prices are net.")
    with following(tmp_path / "data", notes={"url": str(root)}) as running:
        running.settle()
        deleted.unlink()
        for number in range(5):
            write(root, f"{MEMORIES.format('shop')}/{number}.md", f"# Topic {number}")
        running.rescan()
    loaded, load = [], EntryTable.get
    monkeypatch.setattr(EntryTable, "get", lambda table, ids: loaded.extend(ids) or load(table, ids))

    with pages_of(tmp_path) as pages:
        assert "work-shop 6 to review" in words(pages.get("/projects"))

    assert len(loaded) == 1
