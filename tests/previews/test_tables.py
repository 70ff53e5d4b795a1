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


@pytest.mark.parametrize(
    ("content", "header", "rows"),
    [
        (
            "Account;DE00\n" + "Balance;1,00\n" * 8 + "\nday;payee;sum\n1.3.2026;Ann;2,50\n",
            "day|payee|sum",
            1,
        ),
        ("Account,12\nFrom,2026-03-01\nday,payee,sum\n2026-03-04,Ann,2\n", "day|payee|sum", 1),
        ("Holder,Ann,,\n,,,\nday,payee,sum,note\n2026-03-04,Bo,2,\n", "day|payee|sum|note", 1),
        ("name,total,,,,\nAnn,10,1,2,3,4\nBo,26,5,6,7,8\n", "name|total||||", 2),
        ("Sales,draft\nname,2023,2024,2025,2026\nAnn,1,2,3,4\n", "name|2023|2024|2025|2026", 1),
        ("Account,12,,\nBalance,5,,\nday,payee,sum,left\n2026-03-04,Bo,2,3\n", "day|payee|sum|left", 1),
        ("Holder:,Ann\nBalance:,5\n\nday,sum\n2026-03-04,2\n", "day|sum", 1),
        ("# saved today, by Ann\n# in euros\nday,sum\n2026-03-04,2\n", "day|sum", 1),
        ("Account;DE00\n\nday;payee;sum\n", "day|payee|sum", 0),
        ("name,sum\nAnn,2\nBo,none\nCy,3\n", "name|sum", 3),
        ("name\nAnn\nBo\n12\n", "name", 3),
        ("Full postal address\n1 High St, Leeds\nThe Mill, Low St, York\n", "Full postal address", 2),
        ("amount\n12,50\n1.080,25\n7\n", "amount", 3),
        ("name\nLee, Ann\nRay, Bo\n", "name", 2),
        ('name\n"Lee, Ann"\nBo\n', "name", 2),
        ("Costs\nname,sum\nAnn,2\n", "name|sum", 1),
        ('name,note\nAnn,"two\nlines"\nBo,5" nails\nCy,"a"b\n', "name|note", 3),
    ],
)
def test_the_header_is_found_in_what_people_export(root, content, header, rows):
    view = view_of(root, "a.csv", content)
    assert ("|".join(view.data["header"]), len(view.data["rows"]), list(view.notices)) == (header, rows, [])


@pytest.mark.parametrize("later", ["Bo,hose,3\n", 'Bo,"hose, green",3\n', "Bo,hose,3\n" * 40_000], ids=len)
def test_an_open_quote_swallows_nothing(root, later):
    view = view_of(root, "a.csv", f'name,note,sum\nAnn,"boiler,2\n{later}')
    assert (view.data["rows"][0], view.data["rows"][1][::2]) == (["Ann", "&quot;boiler", "2"], ["Bo", "3"])
    assert "Line 2 opens a quote" in view.notices[0]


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
