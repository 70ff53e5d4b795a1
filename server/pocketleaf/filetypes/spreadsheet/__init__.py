"""Excel and OpenDocument spreadsheets are shown a sheet at a time, with the values saved in them."""

import io
from datetime import datetime, time
from functools import lru_cache
from typing import TYPE_CHECKING

from pocketleaf.content.decoding import ENCRYPTED, Decoder
from pocketleaf.content.file import File
from pocketleaf.content.metadata import papers
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes.filetype import TABLE, FileType
from pocketleaf.filetypes.office import refuse_locked_file
from pocketleaf.filetypes.tables import TablePage, TableReader, sheet_page

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

MAX_BYTES = 100 << 20

_decoder = Decoder("a spreadsheet")


@_decoder
def _list_sheets(file: File) -> list[str]:
    from python_calamine import SheetTypeEnum

    return [sheet.name for sheet in _open(file).sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]


@_decoder
def _read_rows(file: File, sheet: str, start: int, count: int) -> TablePage:
    cells = _sheet(file, sheet)
    values = cells.iter_rows() if cells.start else ()
    return sheet_page(([_text(cell) for cell in row[-cells.width :]] for row in values), start, count)


@lru_cache(maxsize=1)
def _open(file: File) -> "CalamineWorkbook":
    from python_calamine import CalamineWorkbook, PasswordError

    try:
        return CalamineWorkbook.from_filelike(io.BytesIO(file.read_all(MAX_BYTES)))
    except PasswordError as error:
        raise Unreadable(ENCRYPTED) from error
    except Exception:
        refuse_locked_file(file)
        raise


@lru_cache(maxsize=1)
def _sheet(file: File, name: str) -> "CalamineSheet":
    return _open(file).get_sheet_by_name(name)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # A spreadsheet's own precision: 0.1 + 0.2 is 0.3, and 3.0 is 3.
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


_reader = TableReader(_list_sheets, _read_rows)
TYPES = (
    FileType(
        ".xlsx .xlsm .xlsb .xls .ods",
        TABLE,
        _reader.show,
        _reader.search_text,
        read_metadata=papers.read_office,
    ),
)
