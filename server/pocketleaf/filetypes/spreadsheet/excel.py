"""Reads an Excel workbook. Calamine gives the values, but not their number formats."""

import io
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any

from pocketleaf.content.decoding import ENCRYPTED
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes.office import drawings
from pocketleaf.filetypes.office.package import Package, outermost
from pocketleaf.filetypes.spreadsheet import cell_formats
from pocketleaf.filetypes.spreadsheet.date_formats import DAY_ZERO
from pocketleaf.filetypes.spreadsheet.number_formats import formatted

# A title and the header may stand before a page's rows, and the first so many rows tell which is which.
_OPENING_ROWS = 40
# In the older format, all sheets have to be parsed to find them.
_MAX_BYTES_FOR_COMMENTS = 10 << 20


class ExcelBook:
    """A file in the older format has no `package`."""

    def __init__(self, data: bytes, package: Package | None) -> None:
        from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum

        try:
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        except PasswordError as error:
            raise Unreadable(ENCRYPTED) from error
        self.sheets = [
            each.name for each in self._book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet
        ]
        self._data, self._package = data, package
        self._last: tuple[str, Any, cell_formats.RowFormats] | None = None

    def rows(self, sheet: str, start: int) -> Iterator[list[str]]:
        """Yield the rows that hold something. Those before `start` are only to be counted."""
        if not self._last or self._last[0] != sheet:
            self._last = sheet, self._book.get_sheet_by_name(sheet), self._formats(sheet)
        cells: Any = self._last[1]
        formats = self._last[2]
        if not cells.start:
            return
        # Calamine starts at the first row, but may leave out empty columns.
        left, width = cells.start[1], cells.width
        rows = ((number, row[-width:]) for number, row in enumerate(cells.iter_rows(preserve_errors=True)))
        filled = (
            (number, row)
            for number, row in rows
            if any(not isinstance(cell, str) or cell.strip() for cell in row)
        )
        for count, (number, row) in enumerate(filled):
            yield (_texts(row, left, formats(number)) if count < _OPENING_ROWS or count >= start else ["…"])

    @cached_property
    def remarks(self) -> list[list[str]]:
        """Return the sheet, the cell and the words of each comment, text box and chart."""
        if not (package := self._package):
            return self._old_comments()
        return [
            [sheet, cell, text]
            for sheet, path in cell_formats.sheet_paths(package).items()
            for cell, text in _remarks(package, path)
            if text.strip()
        ]

    def _formats(self, sheet: str) -> cell_formats.RowFormats:
        if self._package:
            return cell_formats.of_sheet(self._package, sheet)
        with suppress(Exception):  # xlrd is stricter than Calamine, whose values are still worth showing.
            return cell_formats.of_old_sheet(self._old_book, sheet)
        return lambda row: {}

    def _old_comments(self) -> list[list[str]]:
        with suppress(Exception):
            return [
                [sheet, cell_formats.cell_name(*place), note.text]
                for sheet in (self.sheets if len(self._data) <= _MAX_BYTES_FOR_COMMENTS else ())
                for place, note in self._old_book.sheet_by_name(sheet).cell_note_map.items()
            ]
        return []

    @cached_property
    def _old_book(self) -> Any:
        import xlrd

        options = ("formatting_info", "on_demand", "ragged_rows", "ignore_workbook_corruption")
        return xlrd.open_workbook(
            file_contents=self._data, logfile=io.StringIO(), **dict.fromkeys(options, True)
        )


def _remarks(package: Package, sheet: str) -> Iterator[tuple[str, str]]:
    threads = [
        each
        for path in package.related(sheet, "threadedComment")
        for each in outermost(package.xml(path), "threadedComment")
    ]
    yield from ((each.get("ref", ""), each.findtext("{*}text", "")) for each in threads)
    # Each thread is repeated as a note, for older programs.
    threaded = {each.get("ref") for each in threads}
    for path in (path for path in package.related(sheet, "comments") if path.endswith(".xml")):
        for note in outermost(package.xml(path), "comment"):
            if note.get("ref") not in threaded:
                yield note.get("ref", ""), "".join(each.text or "" for each in outermost(note, "t"))
    for path in package.related(sheet, "drawing"):
        for shape in outermost(package.xml(path), "txBody", "chart", "relIds"):
            lines = drawings.lines_of(shape) or drawings.graphic_lines(
                package, package.relations(path), shape
            )
            yield "", "\n".join(lines)


def _texts(row: list[Any], left: int, formats: Mapping[int, str]) -> list[str]:
    texts = [_text(cell, formats.get(column, "")) for column, cell in enumerate(row, left)]
    # A row stays a row even if its formats hide all of it.
    return texts if any(map(str.strip, texts)) else [_text(cell, "") for cell in row]


def _text(cell: Any, code: str) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, str | int | float):
        return cell if cell == "" else formatted(cell, code)
    if isinstance(cell, date | time | timedelta):
        return formatted(_serial(cell), code) if code else str(cell).removesuffix(" 00:00:00")
    return str(cell.value)  # An error, such as #DIV/0!


def _serial(moment: date | time | timedelta) -> float:
    """Return the number of days that Calamine has made a date or a time of."""
    if isinstance(moment, time):
        moment = datetime.combine(DAY_ZERO, moment)
    elif isinstance(moment, date) and not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    return (moment if isinstance(moment, timedelta) else moment - DAY_ZERO) / timedelta(days=1)
