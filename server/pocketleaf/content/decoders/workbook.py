"""Excel and OpenDocument spreadsheets, as the values that they were saved with."""

import io
from datetime import datetime, time
from functools import lru_cache
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum

from pocketleaf.content.decoders import ENCRYPTED, refuse_locked_office_file, whole
from pocketleaf.content.decoders.rows import page_of
from pocketleaf.content.file import File
from pocketleaf.errors import Unreadable

READS = "a spreadsheet"
MAX_BYTES = 100 << 20


def sheets(file: File) -> list[str]:
    return [sheet.name for sheet in _open(file).sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]


def rows(file: File, sheet: str, start: int, count: int) -> dict[str, Any]:
    cells = _sheet(file, sheet)
    values = cells.iter_rows() if cells.start else ()
    return page_of(([_text(cell) for cell in row[-cells.width :]] for row in values), start, count)


@lru_cache(maxsize=1)
def _open(file: File) -> CalamineWorkbook:
    try:
        return CalamineWorkbook.from_filelike(io.BytesIO(whole(file, MAX_BYTES)))
    except PasswordError as error:
        raise Unreadable(ENCRYPTED) from error
    except Exception:
        refuse_locked_office_file(file)
        raise


@lru_cache(maxsize=1)
def _sheet(file: File, name: str) -> CalamineSheet:
    return _open(file).get_sheet_by_name(name)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # A spreadsheet's own precision: 0.1 + 0.2 is 0.3, and 3.0 is 3.
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
