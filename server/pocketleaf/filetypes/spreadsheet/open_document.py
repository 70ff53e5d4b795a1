"""Reads an OpenDocument spreadsheet, which holds each cell's text as it was shown when it was saved."""

import re
from collections.abc import Iterator
from copy import copy
from functools import cached_property
from itertools import pairwise, repeat, tee
from typing import Any, Literal
from xml.etree.ElementTree import Element, XMLPullParser

from pocketleaf.filetypes.office.open_document import embedded_lines, text_of
from pocketleaf.filetypes.office.package import Package, attribute, name_of, outermost
from pocketleaf.filetypes.spreadsheet.cell_formats import cell_name

MAX_COLUMNS, MAX_ROWS = 16_384, 1_048_576

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_ROOT_TAG = re.compile(rb"<[^?!][^>]*>")
_SHEET_TAG = re.compile(rb"<(?:\w+:)?table\s[^>]*?:name=[^>]*>")
_REMARK_TAG = re.compile(rb":(?:annotation|custom-shape|text-box|object|caption)[\s>]")
_CHUNK_BYTES = 64 * 1024


class OpenDocumentBook:
    """It parses a sheet only as far as rows are asked for."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._xml = package.read("content.xml")
        self._root_tag = _ROOT_TAG.findall(self._xml[:_CHUNK_BYTES])[0]
        self._last: tuple[str | None, Iterator[list[str]]] = None, iter(())
        starts = [tag.start() for tag in _SHEET_TAG.finditer(self._xml)]
        self.sheets = {self._name(span): span for span in pairwise([*starts, len(self._xml)])}

    def rows(self, sheet: str, start: int) -> Iterator[list[str]]:
        """Yield the rows that hold something. They are kept, so that paging need not parse them again."""
        if self._last[0] != sheet:
            self._last = sheet, tee(self._parse_rows(sheet), 1)[0]
        return copy(self._last[1])

    def _parse_rows(self, sheet: str) -> Iterator[list[str]]:
        for row in self._elements(sheet, "table-row"):
            if cells := _cells(row):
                yield from repeat(cells, min(_repeats(row, "rows"), MAX_ROWS))

    @cached_property
    def remarks(self) -> list[list[str]]:
        found = []
        for sheet in (name for name, span in self.sheets.items() if _REMARK_TAG.search(self._xml, *span)):
            number = 0
            for row in self._elements(sheet, "table-row", "shapes"):
                column = 0
                for cell in row:
                    is_cell = name_of(row) == "table-row"
                    shapes = [each for each in cell if each.tag != f"{_TEXT}p"] if is_cell else [cell]
                    place = cell_name(number, column) if is_cell else ""
                    found += [[sheet, place, text] for shape in shapes if (text := self._words_of(shape))]
                    column += _repeats(cell, "columns")
                number += _repeats(row, "rows") if name_of(row) == "table-row" else 0
        return found

    def _words_of(self, shape: Element) -> str:
        lines = [*map(text_of, outermost(shape, "p"))]
        lines += [line for each in outermost(shape, "object") for line in embedded_lines(self._package, each)]
        return "\n".join(lines).strip()

    def _name(self, span: tuple[int, int]) -> str:
        return attribute(next(self._parsed(span, "start"))[1], "name")

    def _elements(self, sheet: str, *names: str) -> Iterator[Element]:
        tags = [_TABLE + name for name in names]
        for _, element in self._parsed(self.sheets[sheet], "end"):
            if element.tag in tags:
                yield element
                element.clear()
            elif element.tag == f"{_TABLE}table":
                return

    def _parsed(self, span: tuple[int, int], event: Literal["start", "end"]) -> Iterator[Any]:
        parser: Any = XMLPullParser([event])
        parser.feed(self._root_tag)  # It declares the namespaces.
        list(parser.read_events())
        for at in range(*span, _CHUNK_BYTES):
            parser.feed(self._xml[at : min(at + _CHUNK_BYTES, span[1])])
            yield from parser.read_events()


def _cells(row: Element) -> list[str]:
    cells: list[str] = []
    column = 0
    for cell in row:
        count = _repeats(cell, "columns")
        if column < MAX_COLUMNS and (text := _text(cell)):
            cells += [""] * (column - len(cells)) + [text] * min(count, MAX_COLUMNS - column)
        column += count
    return cells


def _text(cell: Element) -> str:
    if paragraphs := cell.findall(f"{_TEXT}p"):
        return "\n".join(map(text_of, paragraphs))
    # A library may write the value alone.
    return next((value for key, value in cell.attrib.items() if key.endswith("value")), "")


def _repeats(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}-repeated", 1))
