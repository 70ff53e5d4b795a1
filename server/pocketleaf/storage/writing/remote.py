"""Gives every server's writer the same plain errors. Nothing is tried twice: only the reply may be lost."""

import time
from collections.abc import Callable
from typing import TypeVar

from pocketleaf.errors import PocketleafError
from pocketleaf.model import Node
from pocketleaf.settings import SourceSettings
from pocketleaf.storage import failures
from pocketleaf.storage.writing.writer import Commit, Content, Writer

T = TypeVar("T")


class RemoteWriter(Writer):
    def __init__(self, backend: Callable[[], Writer], settings: SourceSettings) -> None:
        self._backend = backend
        self._settings = settings

    def begin(self, path: str) -> str:
        return self._call(lambda writer: writer.begin(path))

    def stage(self, path: str, waiting: str, content: Content, old: Node | None) -> Commit:
        commit = self._call(lambda writer: writer.stage(path, waiting, content, old))
        return lambda: self._call(lambda _: commit())

    def discard(self, path: str, waiting: str) -> None:
        self._call(lambda writer: writer.discard(path, waiting))

    def recover(self, path: str, waiting: str) -> None:
        self._call(lambda writer: writer.recover(path, waiting))

    def make_folder(self, path: str) -> None:
        self._call(lambda writer: writer.make_folder(path))

    def keep_folder(self, path: str) -> None:
        self._call(lambda writer: writer.keep_folder(path))

    def rename(self, path: str, to: str, node: Node) -> None:
        self._call(lambda writer: writer.rename(path, to, node))

    def remove_file(self, path: str) -> None:
        self._call(lambda writer: writer.remove_file(path))

    def remove_folder(self, path: str) -> None:
        self._call(lambda writer: writer.remove_folder(path))

    def mode(self, path: str) -> int | None:
        return self._call(lambda writer: writer.mode(path))

    def _call(self, action: Callable[[Writer], T]) -> T:
        try:
            return action(self._backend())
        except PocketleafError:
            raise
        except Exception as error:  # noqa: BLE001
            raise failures.explain(error, self._settings) from None


def outwait(old: Node | None) -> None:
    """For servers whose times can't be set: two versions from one second might get the same tag."""
    if old and 0 < (rest := int(old.modified) + 1.02 - time.time()) < 2:
        time.sleep(rest)
