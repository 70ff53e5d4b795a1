"""The one place that decides which sources an account may see."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from pocketleaf.catalog import Catalog
from pocketleaf.errors import NotFound
from pocketleaf.library.core import Library
from pocketleaf.state.accounts import OWNER, Account
from pocketleaf.storage.source import Source


@dataclass(frozen=True)
class Access:
    library: Library
    account: Account
    readable: tuple[str, ...]

    @classmethod
    def of(cls, library: Library, account: Account = OWNER, sources: Iterable[str] | None = None) -> "Access":
        """`sources` is for a command that reads the caches without knowing the configuration."""
        return cls(library, account, tuple(library.sources if sources is None else sources))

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
