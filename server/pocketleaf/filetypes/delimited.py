"""CSV and TSV files are shown as tables. No more of a file is read than the page needs."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import Any

from pocketleaf.content.decoding import Decoder
from pocketleaf.content.file import File
from pocketleaf.content.text import decode
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes.filetype import TABLE, FileType
from pocketleaf.filetypes.tables import TablePage, TableReader, sheet_page

MAX_BYTES = 128 << 20

_DECLARED = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)


@Decoder("a table")
def _read_rows(file: File, sheet: str, start: int, count: int) -> TablePage:
    csv.field_size_limit(MAX_BYTES)
    length = 256 * 1024
    while length <= MAX_BYTES:
        text = decode(file.read(0, length))
        if text is None:
            raise Unreadable("It is not text.")
        declared = _DECLARED.match(text)
        separator = declared[1] if declared else _separator(text, file.location.suffix)
        records = list(_records(text[declared.end() :] if declared else text, separator))
        is_whole = length >= file.size
        page = sheet_page(records if is_whole else records[:-1], start, count)
        if is_whole or page["more"]:
            return page
        length *= 8
    raise Unreadable(f"These rows are past its first {MAX_BYTES >> 20} MB, the limit for a table.")


def _records(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t")


def _separator(text: str, suffix: str) -> str:
    """Return the separator that splits most rows evenly. `csv.Sniffer` fails on a title row."""

    def evenness(separator: str) -> tuple[int, int]:
        opening = islice(_records(text[: 64 * 1024], separator), 50)
        widths = Counter(len(row) for row in opening if len(row) > 1)
        return max(((times, width) for width, times in widths.items()), default=(0, 0))

    return "\t" if suffix == ".tsv" and "\t" in text else max("\t;,|", key=evenness)


TYPES = (FileType(".csv .tsv", TABLE, TableReader(lambda file: [""], _read_rows).show, view_name="Table"),)
