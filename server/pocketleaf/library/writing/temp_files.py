"""Each temporary file is noted, so that one left by a crash or an outage is dealt with later."""

import json
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pocketleaf.errors import Conflict, NotFound, Offline, PocketleafError
from pocketleaf.library.access import Access
from pocketleaf.library.writing.places import Place
from pocketleaf.storage.writer import Content

# A server may make the temporary file only after it was asked to remove it.
LATE_SECONDS = 10
GIVE_UP_SECONDS = 24 * 3600

_under_way: set[Path] = set()


@dataclass
class StagedFile:
    """This is the temporary file in which the bytes for a place wait."""

    note: Path
    place: Place
    name: str
    # Some servers remove the old file before they rename the new one, so this may be the only copy.
    replacing: bool = False

    def record(self) -> None:
        with suppress(OSError):  # A full data directory need not stop a write to another disk.
            self.note.parent.mkdir(exist_ok=True)
            with self.note.open("a") as note:
                print(
                    json.dumps([self.place.source.name.id, self.place.path, self.name, self.replacing]),
                    file=note,
                )

    def start_replacing(self) -> None:
        self.replacing = True
        self.record()

    def clear(self) -> None:
        try:
            with self.place.locked():
                if self.name == self.place.path:
                    self.place.writer.remove_file(self.name)
                elif self.replacing and not self.place.node():
                    self.place.writer.recover(self.place.path, self.name)
                else:
                    self.place.writer.discard(self.place.path, self.name)
        except NotFound:
            _drop_if_older(self.note, LATE_SECONDS)
        else:
            self.note.unlink(missing_ok=True)


@contextmanager
def staged_file(access: Access, place: Place, content: Content) -> Iterator[StagedFile]:
    name = place.writer.begin(place.path, content.attributes)
    staged = StagedFile(_folder(access) / secrets.token_hex(8), place, name)
    _under_way.add(staged.note)
    try:
        staged.record()
        yield staged
    except BaseException as error:
        if isinstance(error, Conflict):
            staged.replacing = False
            staged.record()
        # A server that has not answered may be in the middle of the rename.
        if not (staged.replacing and isinstance(error, Offline)):
            with suppress(PocketleafError):
                staged.clear()
        raise
    else:
        staged.note.unlink(missing_ok=True)
    finally:
        _under_way.discard(staged.note)


def create(access: Access, place: Place, content: Content) -> None:
    """Write a new file, even a hidden one, without announcing it."""
    place.parent.make_folders()
    with staged_file(access, place, content) as staged:
        place.writer.stage(place.path, staged.name, content, None)()


@contextmanager
def probe_file(access: Access, place: Place) -> Iterator[None]:
    """Keep an empty file at a temporary name for a while."""
    probe = StagedFile(_folder(access) / secrets.token_hex(8), place, place.path)
    _under_way.add(probe.note)
    try:
        probe.record()
        create(access, place, Content([], 0))
        yield
    finally:
        _under_way.discard(probe.note)
        probe.clear()


def sweep(access: Access, name: str) -> None:
    """Clear up in one source. Only the process that holds the data directory may call this."""
    source = access.source_to_write(name)
    for note in _folder(access).glob("*"):
        if note in _under_way:
            continue
        try:
            noted, path, waiting, replacing = json.loads(note.read_text().splitlines()[-1])
            if noted == source.name.id:
                StagedFile(note, Place(source, path, access.locks), waiting, replacing).clear()
        except Offline:
            return
        except (OSError, ValueError, IndexError, PocketleafError):
            _drop_if_older(note, GIVE_UP_SECONDS)


def _drop_if_older(note: Path, seconds: float) -> None:
    with suppress(OSError):
        if time.time() - note.stat().st_mtime > seconds:
            note.unlink()


def _folder(access: Access) -> Path:
    return access.settings.data_dir / "unfinished"
