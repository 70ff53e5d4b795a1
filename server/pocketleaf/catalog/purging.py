"""These queries find the files whose rows hold certain words, and remove what was read from files."""

from collections.abc import Callable, Iterable, Iterator

from pocketleaf.catalog import rows
from pocketleaf.content.blanking import Blanker
from pocketleaf.content.erased import Span
from pocketleaf.content.secrets import MASK
from pocketleaf.database import Table
from pocketleaf.model import Location, Node, SourceSet

_PATH = "ltrim(folder || '/' || name, '/')"
_AT = "source = ? AND folder = ? AND name = ?"
# A text that is masked, cut or missing here says nothing about what its file holds.
_INCOMPLETE = f"""(unread OR cut OR format = 'transcript'
    OR NOT EXISTS (SELECT 1 FROM entries WHERE node = nodes.id)
    OR EXISTS (SELECT 1 FROM entries LEFT JOIN texts ON entry = entries.id WHERE node = nodes.id
               AND (kind NOT IN ('file', 'note') OR instr(text, '{MASK}'))))"""

Holds = Callable[[str], list[Span]]


class Purging(Table):
    def files_with(self, holds: Holds, sources: SourceSet) -> set[Location]:
        return self._places(
            f"""SELECT source, {_PATH} FROM nodes WHERE json_holds(bookmark) OR holds(notices) OR id IN (
                    SELECT node FROM entries LEFT JOIN texts ON entry = entries.id
                    WHERE holds(text) OR holds(prose_fields) OR holds(title) OR holds(snippet) OR holds(key)
                       OR holds(tags) OR json_holds(facts) OR holds(keywords)
                    UNION SELECT node FROM entries JOIN links ON entry = entries.id
                    WHERE holds(written) OR holds(links.keywords)
                    UNION SELECT node FROM entries JOIN names ON entry = entries.id WHERE holds(written))""",
            holds,
            sources,
        )

    def masked_files(self, sources: SourceSet) -> set[Location]:
        return self.files_with(lambda text: [(0, 1)] if MASK in text else [], sources)

    def names_with(self, holds: Holds, sources: SourceSet) -> set[Location]:
        return self._places(f"SELECT source, {_PATH} FROM nodes WHERE holds({_PATH})", holds, sources)

    def incomplete_files(self, sources: SourceSet) -> Iterator[tuple[Location, Node]]:
        """Yield the files that may hold words which the catalog lacks."""
        sql = f"""SELECT source, folder, {rows.NODE} FROM nodes
                  WHERE type = 'file' AND NOT ignored AND {_INCOMPLETE}"""
        for row in self._database.query(sql):
            if sources.with_id(row["source"]):
                yield sources.stored(row["source"], row["folder"]).child(row["name"]), rows.node(row)

    def forget_readings(self, files: Iterable[Location]) -> None:
        """Remove the files' entries, and have them read as if for the first time."""
        with self._database.transaction() as connection:
            for place in map(rows.place, files):
                connection.execute(
                    f"DELETE FROM entries WHERE node = (SELECT id FROM nodes WHERE {_AT})", place
                )
                connection.execute(
                    f"""UPDATE nodes SET unread = unread + 2, format = NULL, bookmark = NULL, notices = '[]',
                                         read_digest = NULL
                        WHERE {_AT} AND type = 'file' AND NOT ignored""",
                    place,
                )

    def remove_files(self, files: Iterable[Location]) -> None:
        with self._database.transaction() as connection:
            for place in map(rows.place, files):
                if connection.execute(f"DELETE FROM nodes WHERE {_AT}", place).rowcount:
                    connection.execute(
                        """UPDATE folders SET size = size - 1, removals = removals + 1
                           WHERE source = ? AND path = ?""",
                        place[:2],
                    )

    def forget_commits(self, holds: Holds) -> None:
        """Remove the commits whose subject holds the words. The next scan lists them again, masked."""
        with self._database.transaction() as connection:
            connection.create_function("holds", 1, lambda text: bool(holds(text)))
            if connection.execute("DELETE FROM commits WHERE holds(subject)").rowcount:
                connection.execute("UPDATE folders SET log_version = '' WHERE log_version != ''")

    def outdated_in_index(self) -> list[str]:
        return [row[0] for row in self._database.query("SELECT entry FROM index_queue WHERE NOT only_time")]

    def _places(self, sql: str, holds: Holds, sources: SourceSet) -> set[Location]:
        with self._database.connection() as connection:
            connection.create_function("holds", 1, lambda text: bool(text and holds(text)))
            # The names of its fields, and values such as `finished`, are nobody's words.
            blank = Blanker(lambda text, _: holds(text)).json
            connection.create_function(
                "json_holds", 1, lambda text: bool(text and holds(text) and blank(text) != text)
            )
            found = connection.execute(sql).fetchall()
        return {sources.stored(source, path) for source, path in found if sources.with_id(source)}
