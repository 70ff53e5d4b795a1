import io
from datetime import date, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from pocketleaf.filetypes.spreadsheet.number_formats import formatted
from tests.support.documents import zipped
from tests.support.formats import read
from tests.support.previews import view_of

SAVED = Path(__file__).with_name("saved")
# As LibreOffice shows them.
CELLS = [
    ["rate", "4.25%"],  # 0.0425 as 0.00%
    ["postcode", "02134"],  # 2134 as 00000
    ["price", "(1,234.57 €)"],  # -1234.567 as #,##0.00 [$€-407];(#,##0.00 [$€-407])
    ["share", "1 2/3"],  # 1.666… as # ?/?
    ["day", "15.03.2026"],  # dd.mm.yyyy
    ["long", "Sonntag, 15. März 2026"],  # [$-407]dddd, d. mmmm yyyy
    ["worked", "38:24"],  # [h]:mm
    ["at", "2:05 PM"],  # h:mm AM/PM
    ["error", "#DIV/0!"],  # =1/0
]
ACCOUNTING = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize("name", ["cells.xlsx", "cells.xls", "cells.ods"])
def test_cells_and_comments_are_shown_and_found_as_the_program_shows_them(root, name):
    view = view_of(root, name, (SAVED / name).read_bytes())
    assert (view.data["header"], view.data["rows"]) == (["What", "Value"], CELLS)

    values, more, comments = (part.text for part in read(root, name).parts)
    assert ("postcode\t02134" in values, more) == (True, "Second sheet")
    assert comments.endswith("Values\tC4\tFixed until June")


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (2.675, "0.00", "2.68"),
        (-0.001, "0.00", "0.00"),
        (0.5, "#.0#", ".5"),
        (12.5, ".00", "12.50"),
        (-1234.5, "$#,##0", "-$1,235"),
        (-5, ACCOUNTING, "$(5.00)"),
        (0, ACCOUNTING, "$-"),
        ("text", ACCOUNTING, "text"),
        ("7", '"No. "@', "No. 7"),
        (7, "@", "7"),
        (3, 'General" kg"', "3 kg"),
        (0.00001234, "", "0.00001234"),
        (0, "0;-0;;@", ""),
        (1234567, '0.0,,"M"', "1.2M"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (-1, '[=1]0" item";0" items"', "-1 items"),
        (12345678, r"[>=10000000]##\,##\,##\,##0;##,##0", "1,23,45,678"),
        (99999, "0.00E+00", "1.00E+05"),
        (0.012345, "##0.0E+0", "12.3E-3"),
        (1.5, "# ??/16", "1 8/16"),
        (2, "# ?/?", "2"),
        (46096.5, "yyyy-mm-dd hh:mm:ss", "2026-03-15 12:00:00"),
        (46096, "[$-F800]dddd, mmmm dd, yyyy", "Sunday, March 15, 2026"),
        (46096, "[$-fr-FR]d mmmm yy", "15 mars 26"),
        (46096, '[$-411]ggge"年"m"月"d"日"', "令和8年3月15日"),
        (61.26 / 86400, "mm:ss.0", "01:01.3"),
        (-1.5, "[h]:mm", "-36:00"),
        (1e12, "yyyy", "1000000000000"),
    ],
)
def test_a_format_code_is_followed(value, code, expected):
    assert formatted(value, code) == expected


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.floats(),
    st.lists(st.sampled_from([*'0#?.,%/;"\\_*@[]ymdhsge1 ', "E+", "[<0]", "[h]", "[$-1]", "AM/PM"])),
)
def test_any_code_gives_a_text(value, pieces):
    assert isinstance(formatted(value, "".join(pieces)), str)


def test_rows_far_down_and_dates_from_1904_have_their_formats(root):
    book = Workbook()
    book.epoch = datetime(1904, 1, 1)
    book.active.append(["Number", "Day"])
    for number in range(2, 260):
        book.active.cell(2 * number, 1, number).number_format = "0000"
        book.active.cell(2 * number, 2, date(2026, 3, 15)).number_format = "mm-dd-yy"  # The region's own.
    book.save(content := io.BytesIO())

    rows = view_of(root, "a.xlsx", content.getvalue(), skip=100).data["rows"]
    assert rows == [[f"{number:04}", "2026-03-15"] for number in range(102, 202)]


@pytest.mark.parametrize("name", ["a.ods", "a.odt", "a.odp"])
def test_a_locked_file_says_that_it_has_a_password(root, name):
    manifest = '<manifest><file-entry full-path="content.xml"><encryption-data/></file-entry></manifest>'
    content = zipped({"content.xml": bytes(range(256)), "META-INF/manifest.xml": manifest})
    assert view_of(root, name, content).data["cause"] == "It is protected by a password."
