"""The owner makes a computer's token, sees when it was last heard from, and removes it."""

import shutil
import time
from dataclasses import dataclass, replace

from pocketleaf.backends.computer.folder import ComputerFolder
from pocketleaf.backends.parsing import check_name
from pocketleaf.errors import BadInput, NotFound
from pocketleaf.library.core import Library
from pocketleaf.state.computers import Computer
from pocketleaf.state.grant import Limits
from pocketleaf.state.tokens import Tokens
from pocketleaf.storage.source import Source

# Noting every call would cost a disk write each few seconds.
NOTE_HEARD_AFTER = 30


@dataclass(frozen=True)
class ComputerOverview:
    computer: Computer
    # None until its first upload is complete.
    source: Source | None

    @property
    def name(self) -> str:
        return self.source.name if self.source else self.computer.name

    @property
    def is_awake(self) -> bool:
        return bool(self.computer.token) and time.time() - (self.computer.heard or 0) < 3 * NOTE_HEARD_AFTER

    @property
    def waiting(self) -> int:
        return len(self.source.store.waiting_writes()) if self.source else 0


class ComputerManager:
    """`Access.computer_manager` hands it to the owner alone."""

    def __init__(self, library: Library, tokens: Tokens) -> None:
        self._library = library
        self._tokens = tokens

    def all(self) -> list[ComputerOverview]:
        computers = self._library.state.computers.all().values()
        return [ComputerOverview(each, source_of(self._library, each)) for each in computers]

    def find(self, wanted: str) -> ComputerOverview:
        if found := next((each for each in self.all() if each.computer.id == wanted), None):
            return found
        raise NotFound("There is no such computer. It may have been removed.")

    def link(self, name: str, limits: Limits) -> tuple[ComputerOverview, str]:
        """Return a new computer with its token, or the one of this name if its link is not in use."""
        check_name(name := name.strip())
        state = self._library.state
        records = [each for each in state.sources.all().values() if not each.retired]
        known = {each.name: each for each in state.computers.all().values()}
        own = next((str(each.name) for each in records if each.label == name and each.name in known), name)
        # The command line opens no source, so only the catalog knows which are served.
        served = self._library.catalog.sources.identities()
        if own not in known and any(
            name in (each.name, each.label) for each in records if each.name.id in served
        ):
            raise BadInput(f"There is already a source called {name}. Give the computer another name.")
        if own in known and known[own].token and known[own].machine:
            raise BadInput(
                f"{name} is linked already. Give this computer another name, or end that link first."
            )
        secret = self._tokens.issue(name, replace(limits, review=False))
        state.computers.give_token(own, secret)
        return next(each for each in self.all() if each.computer.name == own), secret

    def remove(self, wanted: str) -> None:
        """End a link, and delete the computer's files here."""
        library = self._library
        with library.locks.hold("sources", f"computer/{wanted}"):
            found = self.find(wanted)
            library.state.computers.remove(found.computer)
            if found.source:
                library.state.sources.remove(found.source.name)
                library.use_sources([each for each in library.settings.sources if each.computer != wanted])
            shutil.rmtree(ComputerFolder(library.settings.data_dir, wanted).path, ignore_errors=True)


def source_of(library: Library, computer: Computer) -> Source | None:
    return next((each for each in library.sources.values() if each.settings.computer == computer.id), None)
