"""CSV and TSV. No more of the file is read than the page needs."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import Any

from pocketleaf.content.decoders.rows import page_of
from pocketleaf.content.file import File
from pocketleaf.content.text import decode
from pocketleaf.errors import Unreadable

READS = "a table"
MAX_BYTES = 128 << 20

_DECLARED = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)

csv.field_size_limit(MAX_BYTES)


def sheets(file: File) -> list[str]:
    return [""]


def rows(file: File, sheet: str, start: int, count: int) -> dict[str, Any]:
    length = 256 * 1024
    while length <= MAX_BYTES:
        text = decode(file.read(0, length))
        if text is None:
            raise Unreadable("It is not text.")
        declared = _DECLARED.match(text)
        separator = declared[1] if declared else _separator(text, file.location.suffix)
        records = list(_records(text[declared.end() :] if declared else text, separator))
        is_whole = length >= file.size
        page = page_of(records if is_whole else records[:-1], start, count)
        if is_whole or page["more"]:
            return page
        length *= 8
    raise Unreadable(f"These rows are past its first {MAX_BYTES >> 20} MB, the limit for a table.")


def _records(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t")


def _separator(text: str, suffix: str) -> str:
    """The one that splits most rows into the same number of cells. `csv.Sniffer` fails on a title row."""

    def evenness(separator: str) -> tuple[int, int]:
        opening = islice(_records(text[: 64 * 1024], separator), 50)
        widths = Counter(len(row) for row in opening if len(row) > 1)
        return max(((times, width) for width, times in widths.items()), default=(0, 0))

    return "\t" if suffix == ".tsv" and "\t" in text else max("\t;,|", key=evenness)
