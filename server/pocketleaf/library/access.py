"""The one place that decides what an account may see and change."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from pocketleaf.catalog import Catalog
from pocketleaf.errors import NotFound, Refused
from pocketleaf.library.core import Library
from pocketleaf.state.accounts import OWNER, Account
from pocketleaf.state.rights import Right
from pocketleaf.state.tokens import Limits, Token
from pocketleaf.storage.source import Source


@dataclass(frozen=True)
class Access:
    library: Library
    account: Account
    readable: tuple[str, ...]
    # Where this person has the right to write. The source itself has to allow it too.
    may_write: frozenset[str] = frozenset()
    # Whether they look after the server: its sources and its people.
    manages: bool = False
    # Set when a program is asking.
    token: Token | None = None

    @classmethod
    def of(
        cls, library: Library, account: Account | None = None, sources: Iterable[str] | None = None
    ) -> "Access":
        """Without an account it is for the command line, which sees everything.

        `sources` is for a command that reads the caches without knowing the configuration.
        """
        names = tuple(library.sources if sources is None else sources)
        if account is None:
            return cls(library, OWNER, names, frozenset(names), manages=True)
        rights = library.state.rights.on(account, names)
        return cls(
            library,
            account,
            tuple(name for name in names if rights[name] is not Right.NONE),
            frozenset(name for name in names if rights[name] is Right.WRITE),
            manages=account.is_owner,
        )

    def require_owner(self) -> None:
        if not self.manages:
            raise Refused("Only the owner of this Pocketleaf can do this.")

    def through(self, token: Token) -> "Access":
        """What the token's limits leave of its account's rights."""
        limits = token.limits
        readable = tuple(name for name in self.readable if limits.sources is None or name in limits.sources)
        may_write = self.may_write.intersection(readable if limits.write else ())
        manages = self.manages and limits == Limits()
        return replace(self, readable=readable, may_write=may_write, manages=manages, token=token)

    @property
    def limits(self) -> Limits:
        return self.token.limits if self.token else Limits()

    def require_write(self) -> None:
        if not self.limits.write:
            raise Refused("This token is read-only. Make one that may write under Connect an agent.")

    def require_review(self) -> None:
        if not self.limits.review:
            raise Refused("This token may not review: only a person keeps, corrects or forgets a memory.")

    def require_unlimited(self) -> None:
        """For whatever could widen a token's own rights."""
        if self.limits != Limits():
            raise Refused("A limited token works only at /api/v1, /raw and /mcp. Sign in to use this.")

    @property
    def catalog(self) -> Catalog:
        return self.library.catalog

    def source_names(self, only: Collection[str] = ()) -> list[str]:
        """The sources to look in. One that may not be seen reads as one that does not exist."""
        for name in only:
            if name not in self.readable:
                raise NotFound(f"There is no source called {name}.")
        return [name for name in self.readable if not only or name in only]

    def source(self, name: str) -> Source:
        self.source_names([name])
        if not (source := self.library.sources.get(name)):
            raise NotFound(f"The source {name} was removed.")
        return source

    def can_write(self, name: str) -> bool:
        source = self.library.sources.get(name)
        return name in self.may_write and source is not None and source.settings.writable

    @property
    def writes(self) -> bool:
        return any(map(self.can_write, self.readable))

    def writable(self, name: str) -> Source:
        """The one check before any change to a source."""
        source = self.source(name)
        if not source.settings.writable:
            raise Refused(
                f"{name} is read-only. To change that, start with --writable, or set writable = true for it "
                "in the config file."
            )
        self.require_write()
        if not self.can_write(name):
            raise Refused(f"You may read {name}, but not change it. Ask the owner of this Pocketleaf.")
        return source
