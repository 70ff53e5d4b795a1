"""These functions find and blank words in `state.db`, and in the states that a restore has set aside."""

import sqlite3
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from pocketleaf.content.blanking import Blanker, blank_bytes
from pocketleaf.content.erased import Finder, Passage, Span, joined
from pocketleaf.database import Database
from pocketleaf.library.erasing import tables
from pocketleaf.library.erasing.tables import Cell

# A blank in these would lock someone out, or cut off a source. Each has what the owner knows it as.
SETTINGS = {
    "accounts": "a person's name",
    "credentials": "a device's name",
    "tokens": "a token's name",
    "computers": "a linked computer's name or home folder",
    "sources": "a source's name or files",
    "added_sources": "a source's address or login",
    "notification_targets": "an address for notifications",
    "model_sources": "the language model's address",
    "push_key": "the key for notifications",
}
# These columns hold short excerpts, which may end in the middle of the words.
_EXCERPTS = {
    ("decisions", "summary"),
    ("versions", "diff_summary"),
    ("tracked", "diff_summary"),
    ("proposal_quotes", "text"),
    ("model_judgements", "reason"),
    ("model_calls", "outcome"),
}
_EXCERPT_FIELDS = ("title", "snippet")


class Records:
    """`names` are those of sources and files that exist. A row needs them as they are."""

    def __init__(self, database: Database, finder: Finder, names: Collection[str]) -> None:
        self._database = database
        self._finder = finder
        self._whole = replace(Blanker.of(finder), names=names)

    def count(self) -> Counter[str]:
        with self._database.connection() as connection:
            counts = tables.count_rows(connection, self._blank)
            counts["preferences"] = max(counts["preferences"], len(self._searches(connection)))
        return +counts

    def blank(self) -> None:
        with self._database.transaction() as connection:
            connection.executemany(
                "UPDATE preferences SET value = ? WHERE account = ? AND name = ?", self._searches(connection)
            )
            # The worker then works out their digests and waiting changes anew, so a kept memory stays kept.
            connection.create_function("holds", 1, lambda text: bool(self._finder.spans(text)))
            connection.execute("UPDATE tracked SET digest = NULL WHERE holds(entry) OR holds(review)")
            tables.blank_rows(connection, self._blank, but=SETTINGS)
            connection.execute(
                "UPDATE contents_size SET bytes = (SELECT coalesce(sum(length(compressed)), 0) FROM contents)"
            )
        self._database.compact()

    def _searches(self, connection: sqlite3.Connection) -> list[tuple[str, int, str]]:
        """Return the lists of past searches that have to change. A search is often a part of the words."""
        found = connection.execute(
            "SELECT value, account, name FROM preferences WHERE name LIKE '% searches'"
        )
        blanker = replace(self._whole, find=lambda text, _: self._with_pieces(text))
        return [(new, *key) for value, *key in found.fetchall() if (new := blanker.json(value)) != value]  # type: ignore[misc]

    def _blank(self, table: str, column: str, value: Cell) -> Cell:
        if isinstance(value, bytes):
            if table != "decisions":
                return blank_bytes(value, self._finder)
            return self._blank_text(table, column, value.decode()).encode()
        return self._blank_text(table, column, value)

    def _blank_text(self, table: str, column: str, text: str) -> str:
        is_excerpt = (table, column) in _EXCERPTS
        if not (is_excerpt or self._finder.spans(text)):
            return text

        def find(part: str, field: str) -> list[Span]:
            return (
                self._with_pieces(part)
                if is_excerpt or field in _EXCERPT_FIELDS
                else self._finder.spans(part)
            )

        return replace(self._whole, find=find).any(text, column)

    def _with_pieces(self, excerpt: str) -> list[Span]:
        pieces = self._finder.pieces(excerpt) if isinstance(self._finder, Passage) else []
        return joined([*self._finder.spans(excerpt), *pieces])
