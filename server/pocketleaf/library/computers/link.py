"""A `Link` is the server's end of one computer's link. Only that computer's token gets it."""

import secrets
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from pocketleaf.errors import BadInput, Refused
from pocketleaf.library.computers.managing import NOTE_HEARD_AFTER, source_of
from pocketleaf.library.computers.receiving import Receiver
from pocketleaf.library.computers.staging import drop_abandoned
from pocketleaf.library.core import Library, settings_of_computer
from pocketleaf.model import Location, SourceName
from pocketleaf.settings.agent_folders import is_linked_path
from pocketleaf.state.computers import Computer

_START = secrets.token_hex(8)
MAX_PROJECTS = 5000
_BYTES_PER_REPLY = 8 << 20
_RETRY_REFUSED_SECONDS = 600


@dataclass(frozen=True)
class Description:
    """This is what a computer says of itself, with the Git remote of each of its projects."""

    system: str
    home: str
    writable: bool
    projects: dict[str, str]


@dataclass(frozen=True)
class Write:
    path: str
    # The SHA-256 of the version that it replaces. None stands for no file, as it does in `content`.
    replaces: str | None
    content: bytes | None


class Link:
    def __init__(self, library: Library, computer: str) -> None:
        self._library = library
        self._records = library.state.computers
        self.computer = self._records.all()[computer]
        self.receiver = Receiver(library, self.computer)
        self._folder = self.receiver.folder

    @property
    def name(self) -> SourceName:
        """Return the name of the computer's source, or the one that it will get."""
        source = source_of(self._library, self.computer)
        return source.name if source else SourceName(self.computer.name)

    @property
    def run(self) -> str:
        """When this changes, the computer compares its files again. A new start may be from a backup."""
        return f"{_START}-{self._records.asks_again(self.computer.id)}"

    def admit(self, machine: str) -> None:
        """Note that the computer was heard from, and refuse a second one with its token."""
        with self._library.locks.hold(f"machine/{self.computer.id}"):
            computer = self.computer if self.computer.machine else self._records.all()[self.computer.id]
            if not 0 < len(machine) <= 100:
                raise BadInput("machine has to say which computer asks.")
            if computer.machine not in ("", machine):
                raise Refused(
                    f"This token links another computer, {computer.name}. Make one for this computer under "
                    "Connect a computer."
                )
            self._update(replace(computer, machine=machine))
        if abs(time.time() - (computer.heard or 0)) > NOTE_HEARD_AFTER:
            self._records.note_heard(computer.id)

    def describe(self, told: Description) -> None:
        if len(told.projects) > MAX_PROJECTS:
            raise BadInput(f"A computer can have at most {MAX_PROJECTS:,} projects.")
        if not all(
            len(path) < 1000 and is_linked_path(f"{path}/AGENTS.md", [path]) for path in told.projects
        ):
            raise BadInput("A project's path has to be relative, and can't lead through a hidden folder.")
        self._require_free_name()
        before = self._folder.projects()
        with self.receiver.holding("projects.json"):
            self._folder.set_projects(told.projects)
            drop_abandoned(self._folder.incoming)
        for path in before.keys() - told.projects.keys():
            self.receiver.prune(f"{path}/")
        self._update(replace(self.computer, system=told.system, home=told.home, writable=told.writable))
        changed = [path for path, _ in before.items() ^ told.projects.items()]
        if changed and source_of(self._library, self.computer):
            above = {each.path for path in changed for each in Location(self.name, path).lineage}
            self._library.supervisor.look_at(self.name, sorted(above))

    def complete_first_upload(self) -> bool:
        """Make the computer a source, whose first scan is its baseline. Return False if it is one already."""
        if not self.computer.home:
            raise BadInput("The computer has to describe itself first.")
        if is_first := not self.computer.linked:
            self._update(replace(self.computer, linked=time.time()))
        return is_first

    def writes(self) -> Iterator[Write]:
        """Yield what the computer has to write, each against the version that it last sent."""
        room = _BYTES_PER_REPLY
        for listed in self._folder.all_waiting() if self.computer.writable else ():
            with self.receiver.holding(listed.path):
                if not (waiting := self._folder.waiting(listed.path)):
                    continue
                if waiting.changes_nothing:
                    waiting.end()
                    continue
                if waiting.refusal and time.time() - waiting.place.stat().st_mtime < _RETRY_REFUSED_SECONDS:
                    continue
                waiting.hand_out(content := waiting.wanted)
                sent = self._records.file(self.computer.id, waiting.path)
            yield Write(waiting.path, sent and sent.sha256, content)
            if (room := room - len(content or b"")) < 0:
                return

    def note_refusals(self, reasons: Mapping[str, str]) -> None:
        for path, reason in reasons.items():
            with self.receiver.holding(path):
                if waiting := self._folder.waiting(path):
                    waiting.set_refusal(reason[:200] or "it gave no reason")

    def _require_free_name(self) -> None:
        name = self.computer.name
        others = (each for each in self._library.settings.sources if each.computer != self.computer.id)
        if any(name in (each.name, each.given_name) for each in others):
            raise Refused(f"The server has another source called {name}. Link this computer by another name.")

    def _update(self, computer: Computer) -> None:
        library, before, self.computer = self._library, self.computer, computer
        if computer == before:
            return
        self._records.describe(computer)
        if computer.linked:
            with library.locks.hold("sources"):
                self._require_free_name()
                now = {each.computer or each.name: each for each in library.settings.sources}
                library.use_sources(list((now | {computer.id: settings_of_computer(computer)}).values()))
