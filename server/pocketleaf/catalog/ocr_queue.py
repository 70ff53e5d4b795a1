"""This queue holds the files that OCR has yet to look at. It fills while OCR is off too."""

from collections.abc import Collection
from dataclasses import dataclass

from pocketleaf.catalog.tree import FILE_STATE, FileState, file_state
from pocketleaf.database import Table, marks
from pocketleaf.model import SourceName


@dataclass(frozen=True)
class OcrState:
    waiting: int = 0
    # What Tesseract lacks.
    problem: str | None = None

    @property
    def busy(self) -> bool:
        return bool(self.waiting) and not self.problem


class OcrQueue(Table):
    def use_languages(self, languages: str) -> None:
        self._database.execute("UPDATE nodes SET ocr = '' WHERE ocr NOT IN ('', ?)", (languages,))

    def set_problem(self, problem: str | None) -> None:
        self._database.execute("UPDATE meta SET ocr_problem = ?", (problem,))

    def first(self, skipped: Collection[int]) -> FileState | None:
        """Return the newest of the files most likely to hold text: papers, then screenshots, then photos."""
        found = self._database.query(
            f"""SELECT {FILE_STATE}, source, (SELECT name FROM sources WHERE id = source) AS source_name
                FROM nodes INDEXED BY nodes_for_ocr
                WHERE ocr = '' AND NOT unread AND id NOT IN ({marks(skipped)})
                  AND source IN (SELECT id FROM sources WHERE error IS NULL)
                ORDER BY name LIKE '%.pdf' OR name LIKE '%.tif%' DESC, name LIKE '%.png' DESC, modified DESC
                LIMIT 1""",
            [*skipped],
        )
        return next((file_state(SourceName(row["source_name"], row["source"]), row) for row in found), None)

    def done(self, file: FileState, languages: str) -> None:
        sql = "UPDATE nodes SET ocr = ? WHERE id = ? AND version = ?"
        self._database.execute(sql, (languages, file.id, file.node.version))

    def all_files(self) -> list[tuple[str, str, str, int]]:
        """Return the source's id, the path, the version and the size of each file that OCR is for."""
        sql = (
            "SELECT source, ltrim(folder || '/' || name, '/'), version, size FROM nodes WHERE ocr IS NOT NULL"
        )
        return list(map(tuple, self._database.query(sql)))
