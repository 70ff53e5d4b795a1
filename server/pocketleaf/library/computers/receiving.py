"""A `Receiver` puts a linked computer's files in place, and merges them with the decisions that wait."""

import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pocketleaf.backends.computer.folder import ComputerFolder, WaitingWrite, made, read_if_there
from pocketleaf.content import erased
from pocketleaf.content.revisions.statements import Statement
from pocketleaf.errors import BadInput, NoSpace
from pocketleaf.library.computers.managing import source_of
from pocketleaf.library.computers.merging import merge_files
from pocketleaf.library.computers.staging import StagedUpload, Upload
from pocketleaf.library.core import Library
from pocketleaf.library.erasing.files import blank_file
from pocketleaf.settings.agent_folders import AGENT_FOLDERS, is_linked_path
from pocketleaf.state.computers import Computer, SentFile

MAX_FILE_BYTES = 8 << 30
# A file that may be written is merged and sent back in memory.
MAX_WRITABLE_BYTES = 16 << 20
MAX_PATH_BYTES = 1024
# They stay, as a source that is suddenly empty counts as offline.
_AGENTS_OWN = {folder.below_home for folder in AGENT_FOLDERS}


@dataclass(frozen=True)
class Receipt:
    # How far the upload has come. None asks for all of the file anew.
    offset: int | None
    has_changed: bool = False
    disputed: Sequence[Statement] = ()
    # A project's file that was there when the computer was linked, and comes only now that it is named.
    is_old: bool = False


class Receiver:
    def __init__(self, library: Library, computer: Computer) -> None:
        self.folder = ComputerFolder(library.settings.data_dir, computer.id)
        self._library = library
        self._computer = computer
        self._records = library.state.computers

    def listing(self) -> dict[str, SentFile]:
        """Return the versions that are here. A restore may have brought back a row without its file."""
        files = self._records.files(self._computer.id)
        return {path: sent for path, sent in files.items() if self._holds(path)}

    def receive(self, upload: Upload) -> Receipt:
        self._check(upload)
        with self.holding(path := upload.path):
            known, sent = self._sent(path), SentFile(upload.size, upload.sha256)
            if known == sent and not self.folder.waiting(path):  # The reply to it may have been lost.
                return Receipt(upload.size)
            if upload.keep and not self._can_continue(upload, known):
                return Receipt(None)
            staged = StagedUpload(self.folder, upload)
            if upload.offset is None:
                return Receipt(staged.end)
            if not staged.add(upload.offset):
                return Receipt(None)
            if upload.end < upload.size:
                return Receipt(upload.end)
            try:
                if not staged.is_intact():
                    return Receipt(None)
                disputed = self._commit(upload, staged.file)
            finally:
                staged.file.unlink(missing_ok=True)
            self._records.set_file(self._computer.id, path, sent)
        is_old = not known and time.time() - upload.rest < (self._computer.linked or 0)
        is_old = is_old and not is_linked_path(path, projects=())
        return Receipt(upload.size, has_changed=True, disputed=disputed, is_old=is_old)

    def remove(self, path: str, cleanup_period: float | None, age: float) -> str:
        """Drop a file that went at an `age` of at most so many seconds. If that was due, it is archived.

        Return its path, or that of the outermost folder which went with it.
        """
        with self.holding(path):
            if waiting := self.folder.waiting(path):
                self._merge(waiting, None)
            elif self._sent(path):
                source = source_of(self._library, self._computer)
                if source and source.archive:
                    source.archive.retire(path, cleanup_period, age)
                self.folder.file(path).unlink(missing_ok=True)
            self._records.set_file(self._computer.id, path, None)
            return self.prune(path)

    @contextmanager
    def holding(self, path: str) -> Iterator[None]:
        """Keep decisions from the file, by the lock that `library.writing` takes."""
        address = f"file/{os.path.realpath(self.folder.files)}/{path}"
        try:
            with self._library.locks.hold(address, f"computer/{self._computer.id}/{path}"):
                yield
        except (NotADirectoryError, IsADirectoryError, FileExistsError):
            raise BadInput(f"{path} is a folder here, or lies below a file.") from None
        except OSError as error:
            raise NoSpace(f"The server can't store {path}: {error.strerror}.") from error

    def _check(self, upload: Upload) -> None:
        path, projects = upload.path, self.folder.projects()
        if not is_linked_path(path, projects):
            raise BadInput("This is none of the files that a linked computer sends.")
        encoded = path.encode()
        if len(encoded) > MAX_PATH_BYTES or max(map(len, encoded.split(b"/"))) > 240:
            raise BadInput("Its name or its path is too long for the server.")
        is_writable = is_linked_path(path, projects, to_write=True)
        if upload.size > (limit := MAX_WRITABLE_BYTES if is_writable else MAX_FILE_BYTES):
            raise BadInput(f"It has more than {limit >> 20:,} MB, the limit for a file of its kind.")
        if max(upload.keep, upload.end) > upload.size or (upload.keep and is_writable):
            raise BadInput("The piece does not lie within the file, or the file has to be sent whole.")

    def _sent(self, path: str) -> SentFile | None:
        return self._records.file(self._computer.id, path) if self._holds(path) else None

    def _holds(self, path: str) -> bool:
        return self.folder.file(path).is_file() or bool(self.folder.waiting(path))

    def _can_continue(self, upload: Upload, known: SentFile | None) -> bool:
        return (
            known == (upload.keep, upload.after)
            and self.folder.file(upload.path).stat().st_size >= upload.keep
        )

    def _commit(self, upload: Upload, staged: Path) -> Sequence[Statement]:
        file, modified = self.folder.file(upload.path), time.time() - upload.age
        if not upload.keep:
            blank_file(staged, erased.finder())
        if waiting := self.folder.waiting(upload.path):
            return self._merge(waiting, staged.read_bytes())
        if upload.keep:
            _append(staged, file, upload.keep)
            blank_file(file, erased.finder(), upload.keep)
            os.utime(file, (modified, modified))
        else:
            os.utime(staged, (modified, modified))
            os.replace(staged, made(file.parent) / file.name)
        return ()

    def _merge(self, waiting: WaitingWrite, theirs: bytes | None) -> Sequence[Statement]:
        # The person may have decided again since the computer wrote what it was handed.
        base = theirs if waiting.was_handed_out(theirs) else waiting.base
        merged, file = merge_files(base, waiting.wanted, theirs), self.folder.file(waiting.path)
        if merged.data != read_if_there(file):
            self.folder.save(file, merged.data)
        if merged.data == theirs:
            waiting.end()
        else:
            waiting.set_base(theirs)
        return merged.disputed

    def prune(self, path: str) -> str:
        """Remove the empty folders above a file, whose names may tell of a project that is left out."""
        staying = {"", *self.folder.projects(), *_AGENTS_OWN}
        with suppress(OSError):
            while (above := path.rpartition("/")[0]) not in staying:
                self.folder.file(above).rmdir()
                path = above
        return path


def _append(staged: Path, file: Path, offset: int) -> None:
    """Add to a transcript. After a crash it may hold more than `offset` bytes, which were the same ones."""
    with open(staged, "rb") as added, open(file, "r+b") as stream:
        stream.seek(offset)
        shutil.copyfileobj(added, stream, 1 << 20)
        stream.truncate()
        stream.flush()
        os.fsync(stream.fileno())
