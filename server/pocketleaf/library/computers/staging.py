"""An upload arrives in pieces, which gather outside the source until all are there and checked."""

import hashlib
import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from pocketleaf.backends.computer.folder import ComputerFolder, made, name_for
from pocketleaf.storage import writer

_ABANDONED_SECONDS = 30 * 86400
# A computer must not take the room that state.db needs.
_SPARE_BYTES = 16 << 20


@dataclass(frozen=True)
class Upload:
    path: str
    size: int
    # How many bytes stay of the version whose SHA-256 is `after`.
    keep: int = 0
    after: str = ""
    # Where in the file the piece starts. None only asks how far an earlier transfer came.
    offset: int | None = None
    piece: bytes = b""
    # With the last piece come the SHA-256 of all pieces and that of the whole file.
    added: str = ""
    sha256: str = ""
    # How many seconds ago the file was modified, and since when it has been at this path unchanged.
    age: float = 0
    rest: float = 0

    @property
    def end(self) -> int:
        return (self.offset or 0) + len(self.piece)


class StagedUpload:
    def __init__(self, folder: ComputerFolder, upload: Upload) -> None:
        self._upload = upload
        self._name = name_for(upload.path)
        self.file = made(folder.incoming) / f"{self._name}.{name_for(f'{upload.keep} {upload.after}')}"

    @property
    def end(self) -> int:
        return self._upload.keep + (self.file.stat().st_size if self.file.exists() else 0)

    def add(self, offset: int) -> bool:
        """Store the piece, in place of whatever lay at and after it. Return False if that leaves a gap."""
        upload = self._upload
        if not upload.keep <= offset <= self.end:
            return False
        if upload.size - offset + _SPARE_BYTES > shutil.disk_usage(self.file.parent).free:
            raise writer.no_space(upload.path)
        if offset == upload.keep:
            for earlier in self.file.parent.glob(f"{self._name}.*"):
                earlier.unlink()
        with open(self.file, "ab") as stream:
            stream.truncate(offset - upload.keep)
            stream.write(upload.piece)
        return True

    def is_intact(self) -> bool:
        """Tell whether the pieces are what the computer read. They may come from two versions of the file."""
        with open(self.file, "rb") as stream:
            os.fsync(stream.fileno())
            return hashlib.file_digest(stream, "sha256").hexdigest() == self._upload.added


def drop_abandoned(folder: Path) -> None:
    for each in folder.glob("*"):
        if time.time() - each.stat().st_mtime > _ABANDONED_SECONDS:
            shutil.rmtree(each) if each.is_dir() else each.unlink()
