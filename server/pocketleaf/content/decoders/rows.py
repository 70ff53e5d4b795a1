"""What the decoders of tables share. Each has `sheets(file)` and `rows(file, sheet, start, count)`."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

MAX_COLUMNS = 200
MAX_CELL_LENGTH = 2000

_OPENING_ROWS = 30


def page_of(rows: Iterable[Sequence[str]], start: int, count: int) -> dict[str, Any]:
    """Of a sheet as people keep it, with empty rows and perhaps a title above the header."""
    filled = (row for row in rows if any(map(str.strip, row)))
    opening = list(islice(filled, _OPENING_ROWS))
    widths = [sum(bool(cell.strip()) for cell in row) for row in opening]
    widest = max(widths, default=0)
    at = next((at for at, width in enumerate(widths) if width > 1 and width * 2 >= widest), 0)
    if at > 5 or (at == len(opening) - 1):
        at = 0
    title = " · ".join(cell.strip() for row in opening[:at] for cell in row if cell.strip())
    header, *first = opening[at:] or [[]]
    return table(header, list(islice(chain(first, filled), start, start + count + 1)), count, title)


def table(
    header: Sequence[str], rows: Sequence[Sequence[str]], count: int, title: str = ""
) -> dict[str, Any]:
    """`rows` has one more than `count` if there are more."""
    width = max(_width(row) for row in (header, *rows))
    shown = min(width, MAX_COLUMNS)
    header, *body = ([*map(_cut, row[:shown]), *[""] * (shown - len(row))] for row in (header, *rows[:count]))
    return {"title": _cut(title), "header": header, "rows": body, "more": len(rows) > count, "width": width}


def _width(row: Sequence[str]) -> int:
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


def _cut(cell: str) -> str:
    return cell.strip() if len(cell) <= MAX_CELL_LENGTH else f"{cell[:MAX_CELL_LENGTH]}…"
