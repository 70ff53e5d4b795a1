"""Excel and OpenDocument spreadsheets, a sheet at a time."""

from functools import partial

from pocketleaf.content.documents import SPREADSHEET_SUFFIXES
from pocketleaf.previews.preview import Preview
from pocketleaf.previews.table import show_table

PREVIEW = Preview(SPREADSHEET_SUFFIXES, partial(show_table, "workbook"))
