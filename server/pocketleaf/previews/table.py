"""Rows and columns: CSV and TSV here, and through `show_table` any decoder of tables."""

from functools import partial

from pocketleaf.content import decoding
from pocketleaf.errors import Unreadable
from pocketleaf.previews.markup.matches import Marker
from pocketleaf.previews.paging import best_match, pager
from pocketleaf.previews.preview import Choice, Preview, View, Viewing

PAGE_ROWS = 100
PAGE_CELLS = 3000
ROWS_SEARCHED = 10_000
# More columns than this don't fit a phone, so each row becomes a card.
NARROW_COLUMNS = 3


def show_table(decoder: str, viewing: Viewing) -> View:
    sheets = decoding.run(f"{decoder}.sheets", viewing.file)
    if not sheets:
        raise Unreadable("It holds no tables.")
    sheet = viewing.options.get("sheet", "")
    sheet = sheet if sheet in sheets else sheets[0]
    read = partial(decoding.run, f"{decoder}.rows", viewing.file, sheet=sheet)
    start = viewing.number("skip")
    page = read(start=start or 0, count=PAGE_ROWS)
    size = min(PAGE_ROWS, PAGE_CELLS // max(len(page["header"]), 1))
    if start is None and viewing.find and (page["more"] or len(page["rows"]) > size):
        rows = read(start=0, count=ROWS_SEARCHED * size // PAGE_ROWS)["rows"]
        start = (best_match(viewing, map(" ".join, rows)) or 0) // size * size
        page = read(start=start, count=size)

    marker = Marker(viewing.find)
    rows = [[marker.text(cell) for cell in row] for row in page["rows"][:size]]
    wide, as_grid = len(page["header"]) > NARROW_COLUMNS, viewing.options.get("layout") == "grid"
    data = {
        "title": page["title"],
        "header": page["header"],
        "rows": rows,
        "numeric": [
            all(map(_is_number, column[1:])) for column in zip(page["header"], *page["rows"], strict=True)
        ],
        "cards": wide and not as_grid,
        "other_layout": viewing.url(layout=None if as_grid else "grid") if wide and rows else None,
    }
    cut = page["width"] > len(page["header"])
    return View(
        "previews/table.html",
        data,
        choices=[Choice(name, viewing.url(sheet=name, skip=None), name == sheet) for name in sheets if name],
        notices=[f"The first {len(page['header'])} of its {page['width']:,} columns are shown."]
        if cut
        else (),
        pager=pager(
            viewing, "Rows", start or 0, len(rows), size, more=page["more"] or len(page["rows"]) > size
        ),
    )


def _is_number(cell: str) -> bool:
    return not cell or cell.strip("+-−$€£% ").replace(",", "").replace(".", "").isdecimal()


PREVIEW = Preview({".csv", ".tsv"}, partial(show_table, "delimited"), label="Table")
