"""The digests of erased words lie beside `state.db`, one file each, so that no restore takes them away."""

import os
from dataclasses import dataclass
from pathlib import Path

from pocketleaf.content import erased
from pocketleaf.content.erased import Erasure
from pocketleaf.errors import NotFound, Unreadable
from pocketleaf.serialization import dumps, loads

FOLDER = "erased"


@dataclass(frozen=True)
class StoredErasure:
    erasure: Erasure
    time: float


class Erasures:
    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / FOLDER
        self._unfinished = self._folder / "unfinished"

    def all(self) -> list[StoredErasure]:
        """Return them newest first."""
        return sorted(map(_read, self._folder.glob("*.json")), key=lambda each: -each.time)

    def enforce(self) -> None:
        """Have this process mask the erased words from now on."""
        erased.use(each.erasure for each in self.all())

    def add(self, erasure: Erasure) -> None:
        draft = self._folder / "draft"
        with draft.open("w") as file:
            file.write(dumps(erasure))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._folder / f"{erasure.digest}.json")
        self.enforce()

    def remove(self, digest: str) -> None:
        if digest not in (each.erasure.digest for each in self.all()):
            raise NotFound("These words are allowed already.")
        (self._folder / f"{digest}.json").unlink()
        self.enforce()

    @property
    def is_unfinished(self) -> bool:
        """Tell whether the data directory may still hold erased words, as after a crash or a restore."""
        return self._unfinished.exists()

    def begin(self) -> None:
        self._folder.mkdir(exist_ok=True)
        self._unfinished.touch()

    def finish(self) -> None:
        self._unfinished.unlink(missing_ok=True)


def _read(file: Path) -> StoredErasure:
    try:
        return StoredErasure(loads(Erasure, file.read_bytes()), file.stat().st_mtime)
    except (ValueError, TypeError, LookupError, AttributeError):
        raise Unreadable(f"{file} is damaged. Delete it, and erase its words again.") from None
