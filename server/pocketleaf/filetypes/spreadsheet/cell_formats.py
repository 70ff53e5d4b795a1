"""Finds each cell's number format in Excel's three kinds of file."""

import re
import struct
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import pairwise
from typing import Any

from pocketleaf.filetypes.office.package import Package, attribute, outermost

# Takes a row's number and gives the codes by their columns, both counted from 0.
RowFormats = Callable[[int], Mapping[int, str]]

# A file names these by number alone. Those that follow the computer's region are given without one.
_BUILT_IN = {
    1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 48: "##0.0E+0",
    12: "# ?/?", 13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 22: "yyyy-mm-dd h:mm",
    18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 32: "h:mm", 33: "h:mm:ss",
    45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0",
    **dict.fromkeys((14, *range(27, 32), 36, 50, 51, 54, 57, 58), "yyyy-mm-dd"),
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
}  # fmt: skip
_ROW_TAG = re.compile(rb"<(?:\w+:)?row\b(?:[^>]*?\sr=[\"'](\d+))?")
_CELL_TAG = re.compile(rb"<(?:\w+:)?c\b(?=(?:[^>]*?\sr=[\"']([A-Z]{1,3}))?)(?:[^>]*?\ss=[\"'](\d+))?")
# The kinds of record in an `.xlsb` file.
_ROW, _CELLS, _FORMAT, _STYLE, _SHEET, _CELL_STYLES = 0, range(1, 12), 44, 47, 156, 617


def cell_name(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


def sheet_paths(package: Package) -> dict[str, str]:
    main = package.main_part("xl/workbook.xml")
    relations = package.relations(main)
    if main.endswith(".bin"):
        sheets = (data for kind, data in _records(package.read(main)) if kind == _SHEET)
        keys = {_string(data, 12 + 2 * len(key)): key for data in sheets for key in [_string(data, 8)]}
    else:
        keys = {each.get("name", ""): attribute(each, "id") for each in outermost(package.xml(main), "sheet")}
    return {name: relations[key].target for name, key in keys.items() if key in relations}


def of_sheet(package: Package, sheet: str) -> RowFormats:
    path = sheet_paths(package).get(sheet, "")
    styles = next(iter(package.related(package.main_part("xl/workbook.xml"), "styles")), "")
    return (_from_binary if path.endswith(".bin") else _from_xml)(package, styles, path)


def of_old_sheet(book: Any, name: str) -> RowFormats:
    """Take the formats from a workbook that xlrd has opened."""
    # For these two dates, xlrd fills in the formats of the United States.
    own = {
        key: each.format_str
        for key, each in book.format_map.items()
        if each.format_str and key not in (14, 22)
    }
    codes, sheet = _codes(own, [style.format_key for style in book.xf_list]), book.sheet_by_name(name)
    return lambda row: {at: codes.get(sheet.cell_xf_index(row, at), "") for at in range(sheet.row_len(row))}


def _codes(own: Mapping[int, str], formats_of_styles: list[int]) -> dict[int, str]:
    known = _BUILT_IN | dict(own)
    return {
        style: known[key]
        for style, key in enumerate(formats_of_styles)
        if known.get(key, "General").lower() != "general"
    }


def _from_xml(package: Package, styles_path: str, path: str) -> RowFormats:
    styles = package.xml(styles_path)
    own = {
        int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in styles.findall("{*}numFmts/*")
    }
    codes = _codes(
        own,
        [
            int(each.get("numFmtId", 0))
            for cells in styles.findall("{*}cellXfs")
            for each in outermost(cells, "xf")
        ],
    )
    # Only the tags are searched for, as a parser would take many times as long as Calamine does.
    xml = package.read(path) if codes else b""
    starts, number = {}, -1
    for tag in _ROW_TAG.finditer(xml):
        number = int(tag[1]) - 1 if tag[1] else number + 1
        starts[number] = tag.end()
    spans = dict(zip(starts, pairwise([*starts.values(), len(xml)]), strict=True))

    def formats(row: int) -> dict[int, str]:
        found, column = {}, -1
        for letters, style in _CELL_TAG.findall(xml, *spans.get(row, (0, 0))):
            column = _column(letters) if letters else column + 1
            found[column] = codes.get(int(style or 0), "")
        return found

    return formats


@cache
def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _from_binary(package: Package, styles_path: str, path: str) -> RowFormats:
    own, keys = {}, []
    for kind, data in _records(package.read(styles_path)):
        if kind == _FORMAT:
            own[int.from_bytes(data[:2], "little")] = _string(data, 2)
        elif kind == _STYLE:
            keys.append(int.from_bytes(data[2:4], "little"))
        elif kind == _CELL_STYLES:
            keys = []  # Those before were the named styles.
    codes = _codes(own, keys)
    rows: dict[int, dict[int, str]] = {}
    row: dict[int, str] = {}
    for kind, data in _records(package.read(path) if codes else b""):
        if kind == _ROW:
            row = rows[int.from_bytes(data[:4], "little")] = {}
        elif kind in _CELLS:
            column, style = struct.unpack_from("<II", data)
            row[column] = codes.get(style & 0xFFFFFF, "")
    return lambda number: rows.get(number, {})


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield each record's kind and content. Its kind and its length come first, with seven bits to a byte."""
    at = 0
    while at < len(data):
        numbers = [0, 0]
        for which in (0, 1):
            for shift in range(0, 28, 7):
                numbers[which] |= (data[at] & 0x7F) << shift
                at += 1
                if data[at - 1] < 0x80:
                    break
        yield numbers[0], data[at : at + numbers[1]]
        at += numbers[1]


def _string(data: bytes, at: int) -> str:
    length = int.from_bytes(data[at : at + 4], "little")
    return data[at + 4 : at + 4 + 2 * length].decode("utf-16-le", "replace")
