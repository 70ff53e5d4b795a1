"""These queries find the names and the tags in a folder that the editor offers while a person types."""

from pocketleaf.catalog.order import natural
from pocketleaf.catalog.queries import Queries
from pocketleaf.catalog.tree import SECRET
from pocketleaf.model import Location, fold_path

_INSIDE = "(?2 = '' OR substr({} || '/', 1, length(?2) + 1) = ?2 || '/')"


class Completions(Queries):
    def files(self, folder: Location, typed: str, limit: int) -> list[Location]:
        """Return the files whose name holds the typed words, with notes and the closest names first."""
        words = [natural(word) for word in typed.replace("/", " ").split()[:8] if not word.isdecimal()]
        digits = [word for word in typed.split()[:8] if word.isdecimal()]
        where = "lower(folder) || by_name" if "/" in typed else "by_name"
        conditions = "".join(f" AND instr({where}, ?{number})" for number, _ in enumerate(words + digits, 4))
        found = self._query(
            f"""SELECT folder, name FROM nodes WHERE source = ?1 AND {_INSIDE.format("folder")} {conditions}
                AND type = 'file' AND NOT ignored AND format IS NOT '{SECRET}'
                ORDER BY name NOT LIKE '%.md', instr(by_name, ?3) != 1, iif(?3 = '', 0, length(name)),
                         modified DESC LIMIT {limit}""",
            (*self._place(folder), natural(typed), *words, *digits),
        )
        return [Location(folder.source, path).child(name) for path, name in found]

    def aliases(self, folder: Location, typed: str, limit: int) -> list[tuple[Location, str]]:
        found = self._query(
            f"""SELECT path, written FROM names CROSS JOIN entries ON id = entry
                WHERE names.source = ?1 AND instr(name, ?3) AND {_INSIDE.format("path")}
                ORDER BY length(name) LIMIT {limit}""",
            (*self._place(folder), fold_path(typed)),
        )
        return [(Location(folder.source, path), name) for path, name in found]

    def tags(self, folder: Location) -> dict[str, int]:
        sql = f"""SELECT value, count(*) FROM entries INDEXED BY entries_tagged, json_each(tags)
                  WHERE NOT part AND tags != '[]' AND source = ?1
                  AND {_INSIDE.format("entries.path")} GROUP BY value"""
        return dict(map(tuple, self._query(sql, self._place(folder))))
