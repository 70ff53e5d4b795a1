"""Files are found by name while their contents wait to be read."""

import pytest

from pocketleaf.bootstrap import hold_library
from pocketleaf.cli.config import load_settings
from pocketleaf.library import search
from pocketleaf.library.access import Access
from pocketleaf.search.writer import IndexWriter
from tests.support.index import NOW
from tests.support.server import command


@pytest.fixture(scope="module")
def access(tmp_path_factory):
    """`notes` is indexed, apart from the files under `later`."""
    folder = tmp_path_factory.mktemp("names")
    files = {f"plan {number}.md": "tax plan" for number in range(5)}
    for path, text in (
        files | {"later/tax.md": "a", "later/2025 Tax_return.pdf": "b", "later/plon.md": "c"}
    ).items():
        (folder / "notes" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "notes" / path).write_text(text)
    assert command("index", folder / "notes", "--data-dir", folder / "data").returncode == 0
    settings = load_settings({"data_dir": str(folder / "data")}, [str(folder / "notes")], {})
    with hold_library(settings) as library:
        catalog = library.catalog.file
        later = catalog.execute("UPDATE entries SET digest = '' WHERE area = 'later' RETURNING id")
        catalog.execute("UPDATE nodes SET unread = 1 WHERE folder = 'later'")
        IndexWriter(settings.index_dir, catalog.generation).commit(None, [row[0] for row in later])
        yield Access.unrestricted(library)


def names(access, text, limit=20):
    found, cursor = [], None
    while True:
        page = search.search(access, search.SearchRequest(text, NOW), cursor, limit)
        assert len(page.results.hits) <= limit
        found += [hit.entry.location.name for hit in page.results.hits]
        if not (cursor := page.next):
            return found


def test_its_exact_name_comes_first_and_no_result_is_lost_to_it(access):
    first, *others = names(access, "TAX", limit=3)

    assert (first, sorted(others)) == ("tax.md", [f"plan {number}.md" for number in range(5)])


def test_any_words_of_its_path_find_it(access):
    assert names(access, "later return") == names(access, "x_ret") == ["2025 Tax_return.pdf"]
    assert names(access, "x%ret") == []


def test_a_name_is_not_mistaken_for_a_typo(access):
    assert names(access, "plon")[0] == "plon.md"
