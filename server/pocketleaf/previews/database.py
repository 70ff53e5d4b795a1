"""A SQLite database as read-only tables."""

from functools import partial

from pocketleaf.content.documents import DATABASE_SUFFIXES, SQLITE_SIGNATURE
from pocketleaf.previews.preview import Preview
from pocketleaf.previews.table import show_table

PREVIEW = Preview(DATABASE_SUFFIXES, partial(show_table, "database"), signature=SQLITE_SIGNATURE)
