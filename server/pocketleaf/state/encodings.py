"""This table holds the encodings that people have chosen for files that are not Unicode."""

from collections.abc import Iterable

from pocketleaf.database import Table
from pocketleaf.model import MEMBER_SEPARATOR, Location, SourceName


class Encodings(Table):
    def chosen(self, source: SourceName, path: str) -> str:
        sql = "SELECT encoding FROM encodings WHERE source = ? AND path = ?"
        return str(self._database.value(sql, (source, path)) or "")

    def choose(self, places: Iterable[Location], member: str, encoding: str) -> None:
        """Store the choice for one file under each of its locations. An empty one goes back to the guess."""
        with self._database.transaction() as connection:
            for place in places:
                key = (place.source, place.path + MEMBER_SEPARATOR + member if member else place.path)
                if encoding:
                    connection.execute("REPLACE INTO encodings VALUES (?, ?, ?)", (*key, encoding))
                else:
                    connection.execute("DELETE FROM encodings WHERE source = ? AND path = ?", key)
