"""CSV and TSV files are shown as tables. No more of a file is read than the page needs."""

import csv
import io
import re
from collections import Counter
from itertools import pairwise
from typing import Any

from pocketleaf.content.decoding import Decoder
from pocketleaf.content.file import File
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes.filetype import TABLE, FileType
from pocketleaf.filetypes.tables import TablePage, TableReader, sheet_page

MAX_BYTES = 128 << 20

_DECLARED = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_AMOUNT = re.compile(r"[-+−$€£ ]*(?:[\d. ']+,\d+|\d{1,3}(?:,\d{3})+(?:\.\d+)?) ?(?:[%$€£]|[A-Z]{3})?")
_MAX_CELL_LINES = 1000


@Decoder("a table")
def _read_rows(file: File, sheet: str, start: int, count: int) -> TablePage:
    csv.field_size_limit(MAX_BYTES)
    length = 256 * 1024
    while length <= MAX_BYTES:
        text = file.decode(file.read(0, length))
        if text is None:
            raise Unreadable("It is not text.")
        declared = _DECLARED.match(text)
        separator = declared[1] if declared else _separator(text, file.location.suffix)
        is_whole = length >= file.size
        lines = io.StringIO(text).readlines()
        records, open_quotes = _records(lines, separator, start=1 if declared else 0, is_whole=is_whole)
        page = sheet_page(records if is_whole else records[:-1], start, count)
        if open_quotes:
            others = f", as do {len(open_quotes) - 1:,} more" if len(open_quotes) > 1 else ""
            page["notice"] = (
                f"Line {open_quotes[0]:,} opens a quote that is never closed{others}. "
                "The quote is read as part of the cell."
            )
        if is_whole or page["more"]:
            return page
        length *= 8
    raise Unreadable(f"These rows are past its first {MAX_BYTES >> 20} MB, the limit for a table.")


def _records(
    lines: list[str], separator: str, *, start: int = 0, is_whole: bool = False
) -> tuple[list[list[str]], list[int]]:
    """Return the rows from a line on, and the numbers of the lines whose quote would swallow later rows."""
    records: list[list[str]] = []
    open_quotes = []

    def read_from(first: int, **options: Any) -> Any:
        rest = (lines[number] for number in range(first, len(lines)))
        return csv.reader(rest, delimiter=separator, skipinitialspace=separator != "\t", **options)

    while start < len(lines):
        reader, done = read_from(start, strict=True), 0
        try:
            for record in reader:
                records.append(record)
                done = reader.line_num
            break
        except csv.Error:
            start, length = start + done, reader.line_num - done
        # What was read of a long file may end within a cell.
        is_cut = not is_whole and start + length == len(lines) and length < _MAX_CELL_LINES
        if length > 1 and not is_cut:
            open_quotes.append(start + 1)
            records.append(_with_quote_as_text(lines[start], separator))
            start += 1
        else:
            records.append(next(reader := read_from(start)))
            start += reader.line_num
    return records, open_quotes


def _with_quote_as_text(line: str, separator: str) -> list[str]:
    """Split a line whose last cell opens a quote as if that quote were any other character."""
    *cells, rest = next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True))
    return [*cells, *f'"{rest}'.split(separator)]


def _separator(text: str, suffix: str) -> str:
    """Return the separator that splits most rows evenly. `csv.Sniffer` fails on a title row."""
    lines = io.StringIO(text[: 64 * 1024]).readlines()[:500]

    def evenness(separator: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in _records(lines, separator)[0][:50] if len(row) > 1)
        return max(((times, width) for width, times in widths.items()), default=(0, 0))

    separator = "\t" if suffix == ".tsv" and "\t" in text else max("\t;,|", key=evenness)
    return "\t" if separator == "," and _is_one_column(lines[:50]) else separator


def _is_one_column(lines: list[str]) -> bool:
    """Tell whether the commas under a header without any are those of amounts or of prose."""
    header, *cells = [line.strip() for line in lines if line.strip()] or [""]
    if "," in header:
        return False
    # A longer first line may be a title, above rows that all have as many commas.
    is_name = len(header.split()) <= 2 or len({cell.count(",") for cell in cells}) > 1
    is_prose = is_name and not any(re.search(r",(?:\S| [\d.]+(?:,|$))", each) for each in cells)
    # Under a title, the first row with a comma would be the header, and the next would have one too.
    is_alone = not any("," in row and "," in below for row, below in pairwise(cells)) and len(cells) > 1
    return is_prose or is_alone or all(_AMOUNT.fullmatch(cell) for cell in cells if "," in cell)


TYPES = (FileType(".csv .tsv", TABLE, TableReader(lambda file: [""], _read_rows).show, view_name="Table"),)
