"""The ComputerWriter changes a linked computer's file here, and notes that the computer has to follow."""

from pocketleaf.backends.computer.folder import ComputerFolder
from pocketleaf.backends.local.writer import LocalWriter, plain_errors
from pocketleaf.model import Node
from pocketleaf.settings.agent_folders import is_linked_path
from pocketleaf.storage import writer
from pocketleaf.storage.visibility import OWN_PREFIX
from pocketleaf.storage.writer import Commit, Content


class ComputerWriter(LocalWriter):
    def __init__(self, folder: ComputerFolder) -> None:
        super().__init__(folder.files)
        self._folder = folder

    def stage(self, path: str, staged: str, content: Content, old: Node | None) -> Commit:
        commit = super().stage(path, staged, content, old)

        def noted() -> None:
            self._note(path)
            commit()

        return noted

    def rename(self, path: str, to: str, node: Node) -> None:
        self._note(to)
        self._note(path)
        super().rename(path, to, node)

    def remove_file(self, path: str) -> None:
        self._note(path)
        super().remove_file(path)

    def _note(self, path: str) -> None:
        if any(name.startswith(OWN_PREFIX) for name in path.split("/")):
            return
        if not is_linked_path(path, self._folder.projects(), to_write=True):
            raise writer.not_allowed(path, "it is no memory, instruction or skill file of a linked project")
        with plain_errors(path):
            self._folder.begin_waiting(path)
