"""A `Grant` is what confines a table of `state.db` to the rows that one asker may see and change."""

import sqlite3
from dataclasses import dataclass, field

from pocketleaf.database import Database, Parameters
from pocketleaf.errors import NotFound, Refused
from pocketleaf.model import Location, SourceName, SourceSet
from pocketleaf.state.accounts import Account

AT_OR_BELOW = "source = :source AND substr(path || '/', 1, length(:path) + 1) = :path || '/'"


@dataclass(frozen=True)
class Limits:
    """These limits narrow a token's rights. By default it has all of its account's."""

    sources: tuple[SourceName, ...] | None = None
    write: bool = True
    review: bool = True


@dataclass(frozen=True)
class Grant:
    account: Account
    readable: SourceSet
    # Where the asker has the right to write and to decide. The source's settings may still forbid writing.
    may_write: SourceSet
    _database: Database
    limits: Limits = field(default_factory=Limits)

    @property
    def manages(self) -> bool:
        """Tell whether the asker looks after the server's sources and people."""
        return self.account.is_owner and self.limits == Limits()

    def require_unlimited(self) -> None:
        """Refuse a limited token whatever could widen its own rights."""
        if self.limits != Limits():
            raise Refused("A limited token works only at /api/v1, /raw and /mcp. Sign in to use this.")

    def require_write(self) -> None:
        if not self.limits.write:
            raise Refused("This token is read-only. Make one that may write under Connect an agent.")

    def require_review(self) -> None:
        if not self.limits.review:
            raise Refused("This token may not review: only a person keeps, corrects or forgets a memory.")

    def require_readable(self, location: Location) -> None:
        self.readable.named(location.source)
        if location not in self.readable:
            raise NotFound(f"{location.path} does not exist. It may have been moved or deleted.")

    def require_right(self, location: Location) -> None:
        """Raise unless the asker may change what holds for everyone who sees the location."""
        self.require_readable(location)
        self.require_write()
        if location not in self.may_write:
            what = location if location.source in self.may_write else location.source
            raise Refused(f"You may read {what}, but not change it. Ask the owner of this Pocketleaf.")


class GrantedTable:
    """A table of this class is only ever opened for one asker."""

    def __init__(self, grant: Grant) -> None:
        self._database = grant._database  # noqa: SLF001
        self._grant = grant
        self._account = grant.account
        self._readable = grant.readable

    def _readable_rows(self, sql: str, parameters: Parameters = ()) -> list[tuple[Location, sqlite3.Row]]:
        """Run a query that selects `source` and `path`, and drop the rows of all that is hidden."""
        return [
            (location, row)
            for row in self._database.query(sql, parameters)
            if (source := self._readable.with_id(row["source"]))
            and (location := Location(source, row["path"])) in self._readable
        ]
