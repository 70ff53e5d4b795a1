"""Excel and OpenDocument spreadsheets are shown a sheet at a time, each cell as its program shows it."""

from functools import lru_cache
from itertools import islice, takewhile

from pocketleaf.content.decoding import Decoder
from pocketleaf.content.file import File, refuse_above
from pocketleaf.content.metadata import papers
from pocketleaf.content.metadata.containers import OLD_OFFICE
from pocketleaf.filetypes.filetype import TABLE, FileType
from pocketleaf.filetypes.office.package import Package, is_locked_container
from pocketleaf.filetypes.spreadsheet.excel import ExcelBook
from pocketleaf.filetypes.spreadsheet.open_document import OpenDocumentBook
from pocketleaf.filetypes.tables import PAGE_ROWS, TablePage, TableReader, sheet_page, table_page

MAX_BYTES = 100 << 20
MAX_UNPACKED_BYTES = 800 << 20
# More would not be formatted within a decoder's time, nor fit into what search holds of a file.
MAX_CELLS_AT_ONCE = 300_000
# A further sheet of ours. No sheet of Excel's can have a slash in its name.
REMARKS = "Comments / text boxes"

_decoder = Decoder("a spreadsheet")


@_decoder
def _list_sheets(file: File) -> list[str]:
    book = _open(file)
    return [*book.sheets, *([REMARKS] if book.remarks else [])]


@_decoder
def _read_rows(file: File, sheet: str, start: int, count: int) -> TablePage:
    book = _open(file)
    if sheet not in book.sheets:
        return table_page(("Sheet", "Cell", "Text"), book.remarks[start : start + count + 1], count)
    width = max(map(len, islice(book.rows(sheet, 0), PAGE_ROWS)), default=1)
    count = min(count, max(MAX_CELLS_AT_ONCE // width, PAGE_ROWS))
    page = sheet_page(book.rows(sheet, start), start, count)
    # A table need not start in the first column.
    empty = len(
        list(takewhile(lambda column: not any(column), zip(page["header"], *page["rows"], strict=True)))
    )
    page["header"], *page["rows"] = (row[empty:] for row in (page["header"], *page["rows"]))
    page["width"] -= empty
    return page


@lru_cache(maxsize=1)
def _open(file: File) -> ExcelBook | OpenDocumentBook:
    refuse_above(MAX_BYTES, file.size, "It")
    if file.head.startswith(OLD_OFFICE) and not is_locked_container(file):
        return ExcelBook(file.read_all(MAX_BYTES), None)
    package = Package(file, MAX_UNPACKED_BYTES)
    return (
        OpenDocumentBook(package)
        if "content.xml" in package
        else ExcelBook(file.read_all(MAX_BYTES), package)
    )


_reader = TableReader(_list_sheets, _read_rows)
TYPES = (
    FileType(
        ".xlsx .xlsm .xltx .xlsb .xls .ods .ots",
        TABLE,
        _reader.show,
        _reader.search_text,
        version=3,
        read_metadata=papers.read_office,
    ),
)
