"""Shows and searches rows and columns, for the types whose decoders give tables."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, pairwise
from typing import NotRequired, TypedDict

from pocketleaf.content.file import MAX_TEXT_BYTES, File
from pocketleaf.content.secrets import mask
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes.filetype import SearchText, TextPart
from pocketleaf.rendering import seeking
from pocketleaf.rendering.matches import Marker
from pocketleaf.rendering.view import Choice, View, ViewRequest

PAGE_ROWS = 100
PAGE_CELLS = 3000
# No more rows than this fit into the text that search holds of a table.
ROWS_SEARCHED = 256_000
# More columns than this don't fit a phone, so each row becomes a card.
NARROW_COLUMNS = 3
MAX_COLUMNS = 200
MAX_CELL_LENGTH = 2000

_OPENING_ROWS = 30
_MAX_TITLE_ROWS = 5
_MAX_LABEL_CELLS = 3
# An amount, a date or a time, but no year, as a column may be named for one.
_DATUM = re.compile(r"(?!\s*(?:19|20)\d\d\s*\Z)[-+−$€£\s]*\d[\d.,:/ '-]*[%$€£]?\s*")


class TablePage(TypedDict):
    title: str
    header: list[str]
    rows: list[list[str]]
    more: bool
    # The number of columns, those that are left out included.
    width: int
    # What is amiss in the file, and how it was read.
    notice: NotRequired[str]


@dataclass(frozen=True)
class TableReader:
    list_sheets: Callable[[File], list[str]]
    # Takes the file, a sheet, the number of rows to skip and the number to return.
    read_rows: Callable[[File, str, int, int], TablePage]
    max_rows_indexed: int = 10_000

    def show(self, request: ViewRequest) -> View:
        sheets = self.list_sheets(request.file)
        if not sheets:
            raise Unreadable("It holds no tables.")
        sheet = request.options.get("sheet", "")
        start, sheet = request.number("skip"), sheet if sheet in sheets else ""
        if (
            start is None
            and (found := seeking.find_match(request, partial(self._rows_from, request.file, sheets, sheet)))
            is not None
        ):
            sheet, row = sheets[found // ROWS_SEARCHED], found % ROWS_SEARCHED
        else:
            sheet, row = sheet or sheets[0], 0
        read = partial(self.read_rows, request.file, sheet)
        page = read(start or 0, PAGE_ROWS)
        size = min(PAGE_ROWS, PAGE_CELLS // max(len(page["header"]), 1))
        if row >= size:
            page = read(start := row // size * size, size)

        marker = Marker(request.find)
        rows = [[marker.text(cell) for cell in row] for row in page["rows"][:size]]
        wide, as_grid = len(page["header"]) > NARROW_COLUMNS, request.options.get("layout") == "grid"
        data = {
            "title": page["title"],
            "header": page["header"],
            "rows": rows,
            "numeric": [
                all(map(_is_number, column[1:])) for column in zip(page["header"], *page["rows"], strict=True)
            ],
            "cards": wide and not as_grid,
            "other_layout": request.url(layout=None if as_grid else "grid") if wide and rows else None,
        }
        tabs = [Choice(name, request.url(sheet=name, skip=None), name == sheet) for name in sheets if name]
        shown, width = len(page["header"]), page["width"]
        notices = [f"The first {shown} of its {width:,} columns are shown."] if width > shown else []
        notices += [page["notice"]] if "notice" in page else []
        pager = request.pager(
            "Rows", start or 0, len(rows), size, more=page["more"] or len(page["rows"]) > size
        )
        first = sheets.index(sheet) * ROWS_SEARCHED + (start or 0)
        matches = seeking.match_links(request, first, first + size) if pager or len(sheets) > 1 else None
        return View("previews/table.html", data, choices=tabs, notices=notices, pager=pager, matches=matches)

    def _rows_from(self, file: File, sheets: list[str], only: str, start: int) -> Iterator[tuple[int, str]]:
        """Yield rows as texts. Each reading starts at the top, so a few large ones cost the least."""
        for number, sheet in enumerate(sheets):
            row = max(start - number * ROWS_SEARCHED, 0)
            while only in ("", sheet) and row < ROWS_SEARCHED:
                page = self.read_rows(file, sheet, row, min(max(3 * row, 1000), ROWS_SEARCHED - row, 50_000))
                yield from enumerate(map(" ".join, page["rows"]), number * ROWS_SEARCHED + row)
                row = row + len(page["rows"]) if page["more"] else ROWS_SEARCHED

    def search_text(self, file: File) -> SearchText:
        parts, remaining, cut = [], MAX_TEXT_BYTES, False
        for name in self.list_sheets(file):
            page = self.read_rows(file, name, 0, self.max_rows_indexed)
            text = "\n".join(map("\t".join, [[page["title"]], page["header"], *page["rows"]])).strip()
            # Programs keep their keys in databases.
            parts.append(TextPart(f"sheet={name}", name, mask(text[:remaining])))
            remaining -= len(text)
            cut = cut or page["more"] or page["width"] > MAX_COLUMNS or remaining <= 0
            if remaining <= 0:
                break
        summary = parts[0].text[:1000] if len(parts) == 1 else " · ".join(part.name for part in parts)
        return SearchText(summary, parts, cut=cut)


def sheet_page(rows: Iterable[Sequence[str]], start: int, count: int) -> TablePage:
    """Return a page of a sheet as people keep it, with empty rows and perhaps a title above the header."""
    filled = ((number, row) for number, row in enumerate(rows) if any(map(str.strip, row)))
    numbered = list(islice(filled, _OPENING_ROWS))
    opening = [row for _, row in numbered]
    at = _header_at(
        opening, [number > above + 1 for (above, _), (number, _) in pairwise([(-1, ()), *numbered])]
    )
    title = "\n".join(" · ".join(cell.strip() for cell in row if cell.strip()) for row in opening[:at])
    header, *first = opening[at:] or [[]]
    body = chain(first, (row for _, row in filled))
    return table_page(header, list(islice(body, start, start + count + 1)), count, title)


def _header_at(opening: list[Sequence[str]], after_gap: list[bool]) -> int:
    """Return which row is the header. `after_gap` tells of each row whether an empty one is above it."""
    widths = [sum(bool(cell.strip()) for cell in row) for row in opening]
    widest = max(widths, default=0)
    is_names = [not any(map(_DATUM.fullmatch, row)) for row in opening]
    # Names with data in all the rows below them are the header, if labels or comments are all that is above.
    last = max((at for at, names in enumerate(is_names) if names), default=0)
    if last and widths[last] == widest > 1:
        above, below = widths[:last], widths[last + 1 :]
        is_narrower = max(above) < min(below or [widest if after_gap[last] else 0])
        is_marked = all(
            row[0].startswith("#") or row[0].endswith(":") or width == 1
            for row, width in zip(opening, above, strict=False)
        )
        if max(above) <= _MAX_LABEL_CELLS and (is_narrower or (below and is_marked)):
            return last
    # A bank puts the account and its balances above the header, in rows that are narrower.
    full = widths.index(widest) if widths else 0
    if 0 < full < len(opening) - 1 and is_names[full]:
        is_ragged = all(len(row) < widest for row in opening[:full]) and not all(is_names[:full])
        if is_ragged or (after_gap[full] and max(widths[:full]) <= _MAX_LABEL_CELLS):
            return full
    at = next((at for at, width in enumerate(widths) if width > 1 and width * 2 >= widest), 0)
    # A header may name only some of its columns.
    if at and not is_names[at] and widths[at - 1] > 1 and is_names[at - 1] and not after_gap[at]:
        return at - 1
    is_plausible = at < len(opening) - 1 and (at <= _MAX_TITLE_ROWS or is_names[at])
    return at if is_plausible else 0


def table_page(
    header: Sequence[str], rows: Sequence[Sequence[str]], count: int, title: str = ""
) -> TablePage:
    """Return a page of `count` rows. A further row in `rows` says that there are more."""
    width = max(_width(row) for row in (header, *rows))
    shown = min(width, MAX_COLUMNS)
    header, *body = ([*map(_cut, row[:shown]), *[""] * (shown - len(row))] for row in (header, *rows[:count]))
    return {"title": _cut(title), "header": header, "rows": body, "more": len(rows) > count, "width": width}


def _is_number(cell: str) -> bool:
    return not cell or cell.strip("+-−$€£% ").replace(",", "").replace(".", "").isdecimal()


def _width(row: Sequence[str]) -> int:
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


def _cut(cell: str) -> str:
    return cell.strip() if len(cell) <= MAX_CELL_LENGTH else f"{cell[:MAX_CELL_LENGTH]}…"
