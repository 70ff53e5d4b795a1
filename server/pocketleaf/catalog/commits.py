"""These queries give the latest commits of repositories."""

import json
from collections.abc import Sequence
from typing import Any

from pocketleaf.catalog.queries import Queries
from pocketleaf.model import Location, is_within
from pocketleaf.storage.repositories import LoggedCommit

_IN_SPAN = """source = json_extract(value, '$[0]') AND commits.path = json_extract(value, '$[1]')
              AND time BETWEEN :start AND :end"""


class Commits(Queries):
    def between(self, repositories: Sequence[Location], start: float, end: float) -> list[LoggedCommit]:
        """Return the commits from `start` up to and with `end`, newest first."""
        if not repositories:
            return []
        found = self._query(
            f"""SELECT DISTINCT commits.id, time, subject FROM json_each(:folders) CROSS JOIN commits
                WHERE {_IN_SPAN} ORDER BY time DESC""",
            self._values(repositories, start, end),
        )
        return [LoggedCommit(*row) for row in found]

    def edge(
        self, repositories: Sequence[Location], start: float, end: float, *, newest: bool
    ) -> float | None:
        """Return the time of the first or the last commit in a span."""
        if not repositories:
            return None
        pick = "max" if newest else "min"
        time: float | None = self._value(
            f"SELECT {pick}((SELECT {pick}(time) FROM commits WHERE {_IN_SPAN})) FROM json_each(:folders)",
            self._values(repositories, start, end),
        )
        return time

    def _values(self, repositories: Sequence[Location], start: float, end: float) -> dict[str, Any]:
        folders = [(each.source.id, each.path) for each in repositories if self._is_whole(each)]
        return {"folders": json.dumps(folders), "start": start, "end": end}

    def _is_whole(self, folder: Location) -> bool:
        """Tell whether the asker may read all of a repository. A commit's subject can tell of any part."""
        hidden = (each for each in self._sources.excluded if each.source.id == folder.source.id)
        return folder in self._sources and not any(is_within(each.path, folder.path) for each in hidden)
