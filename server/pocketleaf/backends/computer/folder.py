"""A `ComputerFolder` is one computer's place in the data directory.

files/          what the source shows: the computer's files, with the decisions that wait written into them
waiting/        a folder for each of those that differs, with what the computer has in its place
incoming/       uploads that are not complete
projects.json   the Git remote of each project
"""

import json
import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from pocketleaf.settings import Settings
from pocketleaf.storage import names


class ComputerFolder:
    def __init__(self, data_dir: Path, computer: str) -> None:
        self.path = Settings(data_dir).computers_dir / computer
        self.files = self.path / "files"
        self.incoming = self.path / "incoming"
        self._waiting = self.path / "waiting"

    def file(self, path: str) -> Path:
        return self.files / names.to_disk(path)

    def projects(self) -> dict[str, str]:
        return dict(json.loads(read_if_there(self.path / "projects.json") or b"{}"))

    def set_projects(self, projects: dict[str, str]) -> None:
        # A project without instructions has no file, yet its folder is what gives it a remote.
        for path in ("", *projects):
            with suppress(FileExistsError, NotADirectoryError):
                self.file(path).mkdir(parents=True, exist_ok=True)
        self.save(self.path / "projects.json", json.dumps(projects).encode())

    def waiting(self, path: str) -> "WaitingWrite | None":
        found = WaitingWrite(self, self._waiting / name_for(path), path)
        return found if found.place.exists() else None

    def all_waiting(self) -> list["WaitingWrite"]:
        paths = (read_if_there(each) for each in self._waiting.glob("*/path"))
        return sorted(filter(None, (self.waiting(each.decode()) for each in paths if each)), key=str)

    def begin_waiting(self, path: str) -> None:
        """Keep the computer's version of a file that is about to be changed here, unless one is kept."""
        if not self.waiting(path):
            draft = WaitingWrite(self, Path(tempfile.mkdtemp(dir=made(self.incoming))), path)
            self.save(draft.place / "path", path.encode())
            draft.set_base(read_if_there(self.file(path)))
            os.rename(draft.place, made(self._waiting) / name_for(path))

    def save(self, file: Path, data: bytes | None) -> None:
        """Replace a file in one step, or without `data` remove it."""
        if data is None:
            file.unlink(missing_ok=True)
            return
        with tempfile.TemporaryDirectory(dir=made(self.incoming)) as scratch:
            with open(draft := Path(scratch, "draft"), "wb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            os.replace(draft, made(file.parent) / file.name)


@dataclass(frozen=True)
class WaitingWrite:
    """This stands for a file that was changed here and not yet on its computer. None is a missing file."""

    folder: ComputerFolder
    place: Path
    path: str

    def __str__(self) -> str:
        return self.path

    @property
    def wanted(self) -> bytes | None:
        return read_if_there(self.folder.file(self.path))

    @property
    def base(self) -> bytes | None:
        """Return what the computer had when it last told."""
        return read_if_there(self.place / "base")

    def set_base(self, data: bytes | None) -> None:
        self.folder.save(self.place / "base", data)
        for name in ("handed-out", "deletion-handed-out", "refusal"):
            (self.place / name).unlink(missing_ok=True)

    def hand_out(self, data: bytes | None) -> None:
        self.folder.save(self.place / "handed-out", data)
        self.folder.save(self.place / "deletion-handed-out", b"" if data is None else None)

    @property
    def is_handed_out(self) -> bool:
        return any(self.place.glob("*handed-out"))

    def was_handed_out(self, data: bytes | None) -> bool:
        return self.is_handed_out and read_if_there(self.place / "handed-out") == data

    @property
    def refusal(self) -> str:
        """Return why the computer did not write it, if it has said so."""
        return (read_if_there(self.place / "refusal") or b"").decode(errors="replace")

    def set_refusal(self, reason: str) -> None:
        self.folder.save(self.place / "refusal", reason.encode())

    @property
    def changes_nothing(self) -> bool:
        """Tell whether it was undone before the computer could hear of it."""
        return self.wanted == self.base and (not self.is_handed_out or bool(self.refusal))

    def end(self) -> None:
        # Half of it would say that the computer has no such file.
        with tempfile.TemporaryDirectory(dir=made(self.folder.incoming)) as scratch:
            shutil.move(self.place, scratch)


def name_for(key: str) -> str:
    return sha256(key.encode()).hexdigest()[:32]


def made(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def read_if_there(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
