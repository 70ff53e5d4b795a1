"""The archives of all sources share one folder, one lock and one budget."""

import fcntl
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.parse import quote

from filelock import FileLock

from pocketleaf.settings import Settings
from pocketleaf.storage import seekable_zstd

SUFFIX = ".zst"
# In a source's folder: the transcripts that their agent has deleted, and copies of those that it will.
KEPT, COPIES = "kept", "copies"
FULL = "The archive is full, so conversations that agents delete are lost. Raise archive_mb, or delete some."
_DRAFT = ".draft-"


@dataclass(frozen=True)
class Usage:
    used: int = 0
    # The least room that the last transcript to be turned away would have needed.
    refused: int = 0


class ArchiveSpace:
    def __init__(self, settings: Settings) -> None:
        self.folder = settings.archive_dir
        self.budget = settings.archive_mb * 2**20
        self.is_on = not settings.no_archive
        self._usage_file = self.folder / "usage.json"

    def folder_of(self, source_id: str) -> Path:
        return self.folder / quote(source_id, safe="")

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Exclude the other threads and processes from renaming and removing files."""
        with FileLock(self.folder.with_suffix(".lock")):
            yield

    @property
    def usage(self) -> Usage:
        with suppress(OSError, ValueError, TypeError):
            return Usage(**json.loads(self._usage_file.read_bytes()))
        return Usage()

    @property
    def is_full(self) -> bool:
        usage = self.usage
        return self.is_on and usage.refused > 0 and usage.used + usage.refused > self.budget

    def tidy(self) -> None:
        """Remove the drafts that a crash has left and, if archiving is off, the copies. Then count anew."""
        if not self.folder.is_dir():
            return
        with self.lock():
            for draft in self.folder.glob(f"{_DRAFT}*"):
                with suppress(OSError), draft.open("rb") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    draft.unlink()
            for copies in () if self.is_on else self.folder.glob(f"*/{COPIES}"):
                shutil.rmtree(copies)
            self._record(replace(self.usage, used=sum(map(size_of, files_in(self.folder)))))

    def save(self, chunks: Iterable[bytes], target: Path, modified_ns: int, *, original: Path | None) -> bool:
        """Compress the bytes into the target, whole or not at all. Return False if the budget is too small.

        Nothing is saved if the `original` has gone meanwhile. Without one, the budget does not apply.
        """
        self.folder.mkdir(exist_ok=True)
        room = self.budget - self.usage.used + size_of(target)
        with NamedTemporaryFile(dir=self.folder, prefix=_DRAFT, delete=False) as draft:
            try:
                fcntl.flock(draft, fcntl.LOCK_EX)
                for frame in seekable_zstd.compress(chunks):
                    draft.write(frame)
                    if original and draft.tell() > room:
                        break
                draft.flush()
                os.utime(draft.name, ns=(modified_ns, modified_ns))
                os.fsync(draft.fileno())
                with self.lock():
                    usage, growth = self.usage, draft.tell() - size_of(target)
                    if original and (draft.tell() > room or usage.used + growth > self.budget):
                        self._record(replace(usage, refused=growth))
                        return False
                    if not original or original.exists():
                        target.parent.mkdir(parents=True, exist_ok=True)
                        os.replace(draft.name, target)
                        self._record(replace(usage, used=usage.used + growth))
                    return True
            finally:
                Path(draft.name).unlink(missing_ok=True)

    def move(self, file: Path, target: Path) -> None:
        """Rename a file. The caller holds the lock."""
        target.parent.mkdir(parents=True, exist_ok=True)
        file.rename(target)
        self._prune(file.parent)

    def remove(self, file: Path) -> None:
        """Delete a file, if it is there. The caller holds the lock."""
        if size := size_of(file):
            usage = self.usage
            self._record(replace(usage, used=max(usage.used - size, 0)))
        file.unlink(missing_ok=True)
        self._prune(file.parent)

    def hand_over(self, former_id: str, source_id: str) -> None:
        """Give a source what was archived while it was taken for another."""
        former = self.folder_of(former_id)
        with self.lock():
            for file in files_in(former):
                if not (target := self.folder_of(source_id) / file.relative_to(former)).exists():
                    self.move(file, target)
                elif file.is_relative_to(former / COPIES):
                    self.remove(file)

    def _prune(self, folder: Path) -> None:
        with suppress(OSError):
            while folder != self.folder:
                folder.rmdir()
                folder = folder.parent

    def _record(self, usage: Usage) -> None:
        # Deleting has to work on a full disk too. The next start counts again.
        with suppress(OSError):
            draft = self._usage_file.with_suffix(".new")
            draft.write_text(json.dumps(asdict(usage)))
            draft.replace(self._usage_file)


def files_in(folder: Path) -> list[Path]:
    return [
        Path(parent, name) for parent, _, names in os.walk(folder) for name in names if name.endswith(SUFFIX)
    ]


def size_of(file: Path) -> int:
    try:
        return file.stat().st_size
    except OSError:
        return 0
