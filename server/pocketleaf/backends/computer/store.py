"""The ComputerStore reads a linked computer's files, and says where they lie on that computer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pocketleaf.backends.computer.folder import ComputerFolder
from pocketleaf.backends.computer.writer import ComputerWriter
from pocketleaf.backends.local.store import LocalStore
from pocketleaf.content.folder_paths import is_home, normalise, normalise_remote
from pocketleaf.model import Node
from pocketleaf.settings import SourceSettings
from pocketleaf.settings.agent_folders import AGENT_FOLDERS, OUTSIDE_HOME
from pocketleaf.storage.repositories import GitFolder
from pocketleaf.storage.store import FileCommit

_AGENTS_OWN = {folder.below_home.partition("/")[0] for folder in AGENT_FOLDERS}


class ComputerStore(LocalStore):
    def __init__(self, settings: SourceSettings, folder: ComputerFolder, home: str) -> None:
        super().__init__(replace(settings, url=str(folder.files), root=""), folder.path)
        self._folder = folder
        self.root_parts = tuple(filter(None, normalise(home).split("/")))
        # Formats know a home folder by its path. In an unusual one, an agent's files would be a project's.
        self._home = self.root_parts if is_home(normalise(home)) else ("~",)

    def full_parts(self, parts: Sequence[str]) -> tuple[str, ...]:
        top = "".join(parts[:1])
        if top == OUTSIDE_HOME:
            return tuple(parts[1:])
        return (*(self._home if top in _AGENTS_OWN else self.root_parts), *parts)

    def git_folder(self, path: str, git: Node | None) -> GitFolder | None:
        remote = None if path.partition("/")[0] in _AGENTS_OWN else self._folder.projects().get(path)
        return None if remote is None else GitFolder(normalise_remote(remote))

    def waiting_writes(self) -> Mapping[str, str]:
        return {each.path: each.refusal for each in self._folder.all_waiting() if not each.changes_nothing}

    def commits(self, path: str, max_bytes: int) -> Sequence[FileCommit]:
        return ()  # A repository around the data directory says nothing of these files.

    def git_arrival(self, path: str, changed: float) -> str:
        return ""

    def identity(self) -> str:
        return ""  # After a restore it is another folder, and the same computer.

    def _writer(self) -> ComputerWriter:
        return ComputerWriter(self._folder)
