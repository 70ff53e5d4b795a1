import sqlite3
from contextlib import closing
from datetime import date

import pytest

from tests.support.documents import database, ods, xlsx
from tests.support.previews import html_of, options_of, view_of

HEADER = ["Item", "Café", "Cost"]
ROWS = [["Rent", "a, b", "950"], ["Tea", "crème brûlée", "3.5"]]
CLEAN = 'Item,Café,Cost\nRent,"a, b",950\nTea,crème brûlée,3.5\n'
SEMICOLONS = "Item;Café;Cost\nRent;a, b;950\nTea;crème brûlée;3.5\n"
LONG = "n,name\n" + "".join(f"{n},row {n}\n" for n in range(1, 251))


def cells(view):
    return view.data["header"], view.data["rows"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", CLEAN),
        ("bom-crlf.csv", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("utf-16.csv", CLEAN.encode("utf-16")),
        ("windows.CSV", CLEAN.encode("cp1252")),
        ("semicolons.csv", SEMICOLONS),
        ("declared.csv", f"sep=;\n{SEMICOLONS}"),
        ("titled.csv", f"Budget 2026\n\n{CLEAN},,\n\n"),
        ("tabs.tsv", SEMICOLONS.replace(";", "\t")),
        (
            "a.xlsx",
            xlsx(Sheet=[["Budget"], [], HEADER, ["Rent", "a, b", 950.0], ["Tea", "crème brûlée", 3.5]]),
        ),
        ("a.ods", ods([HEADER, *ROWS])),
        (
            "a.db",
            database(
                "CREATE TABLE t(Item, Café, Cost);"
                "INSERT INTO t VALUES ('Rent', 'a, b', 950), ('Tea', 'crème brûlée', 3.5)"
            ),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_table_reads_the_same_however_it_was_saved(root, name, content):
    assert cells(view_of(root, name, content)) == (HEADER, ROWS)


def test_paging_gives_each_row_once(root):
    view = view_of(root, "a.csv", LONG)
    seen = [row[0] for row in view.data["rows"]]
    while view.pager.next:
        view = view_of(root, "a.csv", LONG, **options_of(view.pager.next))
        seen += [row[0] for row in view.data["rows"]]
    assert seen == [str(n) for n in range(1, 251)]
    assert view.pager.label == "Rows 201–250"


def test_a_search_hit_opens_at_its_row(root):
    assert '<mark id="match">row 222</mark>' in html_of(root, "a.csv", LONG, find="row 222")


def test_sheets_are_choices_and_values_read_as_the_spreadsheet_shows_them(root):
    content = xlsx(
        First=[["a"]], Second=[["day", "sum", "paid"], [date(2026, 3, 7), 0.1 + 0.2, True]], Empty=[]
    )
    view = view_of(root, "a.xlsx", content, entry="sheet=Second")

    assert [(choice.label, choice.current) for choice in view.choices] == [
        ("First", False),
        ("Second", True),
        ("Empty", False),
    ]
    assert view.data["rows"] == [["2026-03-07", "0.3", "TRUE"]]
    assert "No rows" in html_of(root, "a.xlsx", content, sheet="Empty")


def test_a_database_with_odd_names_blobs_and_nulls(root):
    content = database(
        """CREATE TABLE "a""; --"("b c", d, e); INSERT INTO "a""; --" VALUES (NULL, x'00ff', '<i>')"""
    )
    assert cells(view_of(root, "a.sqlite", content)) == (["b c", "d", "e"], [["", "2 bytes", "&lt;i&gt;"]])


def test_a_database_in_use_shows_its_newest_rows_and_is_left_untouched(root):
    with closing(sqlite3.connect(root / "a.db", isolation_level=None)) as owner:
        owner.executescript("PRAGMA journal_mode = wal; CREATE TABLE t(word); INSERT INTO t VALUES ('one')")
        assert view_of(root, "a.db", None).data["rows"] == [["one"]]
        owner.execute("INSERT INTO t VALUES ('two')")
        before = {path: path.stat().st_mtime_ns for path in root.iterdir()}

        assert view_of(root, "a.db", None).data["rows"] == [["one"], ["two"]]
        assert {path: path.stat().st_mtime_ns for path in root.iterdir()} == before
    assert view_of(root, "a.db", None).data["rows"] == [["one"], ["two"]]
    assert [path.name for path in root.iterdir()] == ["a.db"]
