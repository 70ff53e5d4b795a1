"""Notes each temporary file, so that one left by a crash or an outage is removed later."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pocketleaf.errors import NotFound, PocketleafError
from pocketleaf.library.core import Library
from pocketleaf.library.writing.places import Place

_under_way: set[Path] = set()


@contextmanager
def waiting_room(library: Library, place: Place) -> Iterator[str]:
    """Where the bytes for `place` wait. It is cleared away if the block fails."""
    waiting = place.writer.begin(place.path)
    note = _folder(library) / secrets.token_hex(8)
    _under_way.add(note)
    try:
        with suppress(OSError):  # A full data directory need not stop a write to another disk.
            note.parent.mkdir(exist_ok=True)
            note.write_text(json.dumps([place.source.name, place.path, waiting]))
        yield waiting
    except BaseException:
        _discard(note, place, waiting)
        raise
    else:
        note.unlink(missing_ok=True)
    finally:
        _under_way.discard(note)


def sweep(library: Library, only: str | None = None) -> None:
    """Only for the process that holds the data directory."""
    for note in _folder(library).glob("*"):
        if note in _under_way:
            continue
        try:
            name, path, waiting = json.loads(note.read_text())
        except (OSError, ValueError):
            note.unlink(missing_ok=True)
            continue
        if (source := library.sources.get(name)) and source.settings.writable and only in (None, name):
            _discard(note, Place(source, path), waiting)


def _discard(note: Path, place: Place, waiting: str) -> None:
    with suppress(PocketleafError):
        with suppress(NotFound):
            place.writer.discard(place.path, waiting)
        note.unlink(missing_ok=True)


def _folder(library: Library) -> Path:
    return library.settings.data_dir / "unfinished"
