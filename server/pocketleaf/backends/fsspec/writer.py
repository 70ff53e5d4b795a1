"""A write through fsspec makes a temporary file, checks its size, and uses the protocol's own move."""

import errno
import ftplib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from fsspec import AbstractFileSystem

from pocketleaf.backends.fsspec.store import FsspecStore
from pocketleaf.errors import Offline, Refused
from pocketleaf.model import Node
from pocketleaf.storage import failures, names, writer
from pocketleaf.storage.chunks import CountedChunks
from pocketleaf.storage.writer import Commit, Content, NoRename, Writer


class WritableFsspecStore(FsspecStore, Writer):
    def stage(self, path: str, staged: str, content: Content, old: Node | None) -> Commit:
        writer.wait_for_next_second(old)
        chunks = CountedChunks(content.chunks)
        with self._writing(staged, path) as (files, remote):
            file = self._with_timeout(files.open, remote, "wb")
            try:
                for chunk in chunks:
                    self._with_timeout(file.write, chunk)
            except BaseException:
                # Left open, it would be stored whenever it is collected, after the clearing up.
                with suppress(Exception):
                    self._with_timeout(file.close)
                raise
            self._with_timeout(file.close)
        if self.stat(staged).size != chunks.size:
            raise Offline(f"The server stored only a part of {path}, so that was thrown away.")
        return lambda: self._move(staged, path, folder=False)

    def discard(self, path: str, staged: str) -> None:
        self.stat(staged)  # Protocols differ in how they say that there is nothing to remove.
        self.remove_file(staged)

    def make_folder(self, path: str) -> None:
        with self._writing(path) as (files, remote):
            self._with_timeout(files.mkdir, remote)

    def rename(self, path: str, to: str, node: Node) -> None:
        self._move(path, to, folder=node.is_folder)

    def remove_file(self, path: str) -> None:
        with self._writing(path) as (files, remote):
            self._with_timeout(files.rm_file, remote)

    def remove_folder(self, path: str) -> None:
        if self.list(path):
            raise writer.not_allowed(path, "it is not empty")
        with self._writing(path) as (files, remote):
            self._with_timeout(files.rmdir, remote)

    def _move(self, path: str, to: str, *, folder: bool) -> None:
        with self._writing(path, to) as (files, origin):
            target = origin.removesuffix(names.to_disk(path)) + names.to_disk(to)
            if type(files).mv is not AbstractFileSystem.mv:
                self._with_timeout(files.mv, origin, target)
                return
            # fsspec's own `mv` reads a name as a pattern.
            if folder:
                raise NoRename
            self._with_timeout(files.cp_file, origin, target)
            if self._with_timeout(files.size, target) != self._with_timeout(files.size, origin):
                raise Offline(f"The server's copy at {to} is not whole, so the original was kept.")
            self._with_timeout(files.rm_file, origin)

    @contextmanager
    def _writing(self, path: str, shown: str = "") -> Iterator[tuple[Any, str]]:
        with self._borrow(path) as borrowed:
            try:
                yield borrowed
            except NotImplementedError:
                raise Refused(f"{self._settings.scheme}:// can't be written to.") from None
            except FileNotFoundError:
                raise failures.missing(shown or path) from None
            except (PermissionError, ftplib.error_perm):
                raise writer.not_allowed(shown or path) from None
            except OSError as error:
                if error.errno == errno.EBUSY:
                    raise writer.not_allowed(shown or path, "another program has locked it") from None
                if error.errno == errno.ENOSPC:
                    raise writer.no_space(shown or path) from None
                raise
