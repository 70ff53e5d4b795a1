"""An upload arrives in pieces, which wait in the data directory until the file is whole."""

import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path

from pocketleaf.errors import BadInput, Conflict, NoSpace, NotFound
from pocketleaf.library.access import Access
from pocketleaf.library.files import exact_node, version_tag
from pocketleaf.library.writing import organising, places, saving, trash
from pocketleaf.library.writing.renames import CopiedFile
from pocketleaf.model import Location, NodeType
from pocketleaf.storage import writer
from pocketleaf.storage.chunks import CHUNK_BYTES
from pocketleaf.storage.writer import Content

# An upload is deleted once nothing has been added to it for this long.
KEEP_SECONDS = 24 * 3600
# The databases share the disk, so uploads leave this much of it free.
RESERVE_BYTES = 256 * 1024 * 1024
_SWEEP_SECONDS = 600
_ID = re.compile(r"[0-9a-f]{32}")


class IfTaken(StrEnum):
    """This says what an upload does if its name is in use."""

    REFUSE = "refuse"
    KEEP_BOTH = "keep-both"
    REPLACE = "replace"


@dataclass(frozen=True)
class Upload:
    id: str
    account: int
    # The source's id, which outlasts its name.
    source: str
    path: str
    size: int
    modified: float | None
    if_taken: str
    # The client's own description, which it gets back as it was.
    metadata: str
    # Once the file is in place, `path` is where it went.
    finished: bool = False


@dataclass(frozen=True)
class UploadState:
    upload: Upload
    location: Location
    # How many bytes the client need not send again. It reaches the size only once the file is in place.
    offset: int
    expires: float


def create(
    access: Access, location: Location, size: int, *, modified: float | None, if_taken: IfTaken, metadata: str
) -> UploadState:
    """Start an upload. What would be refused at its end is refused now, as far as that can be told."""
    there = places.to_write(access, location).node()
    if there and if_taken is IfTaken.REFUSE:
        raise writer.already_exists(location.path)
    if there and if_taken is IfTaken.REPLACE and there.type is not NodeType.FILE:
        raise BadInput(f"{location.path} is not a regular file, so it is not replaced.")
    sweep(access)
    upload = Upload(
        secrets.token_hex(16),
        access.account.id,
        location.source.id,
        location.path,
        size,
        modified,
        if_taken,
        metadata,
    )
    if size:
        _record(access, upload)
    else:
        _finish(access, upload, location, [])
    return state(access, upload.id)


def state(access: Access, wanted: str) -> UploadState:
    """Return how far an upload is. It exists only for its own account, while that may write there."""
    with suppress(FileNotFoundError), _locked(access, wanted):
        if _ID.fullmatch(wanted):
            record = _record_path(access, wanted)
            upload = Upload(**json.loads(record.read_text()))
            expires = record.stat().st_mtime + KEEP_SECONDS
            source = access.readable.with_id(upload.source)
            if source and upload.account == access.account.id and expires > time.time():
                access.require_writable(location := Location(source, upload.path))
                offset = upload.size if upload.finished else min(_stored(access, upload), upload.size - 1)
                return UploadState(upload, location, offset, expires)
    raise NotFound("There is no such upload. It was cancelled or has expired, so start it again.")


def append(access: Access, wanted: str, offset: int, piece: Content) -> UploadState:
    """Add a piece at `offset`, and put the file in place if it is whole. What came of a cut piece stays."""
    now = _state_at(access, wanted, offset)
    upload = now.upload
    _require_within(upload, offset + (piece.size or 0))
    if upload.size - offset + RESERVE_BYTES > shutil.disk_usage(_folder(access)).free:
        return _pass_through(access, now, piece)
    for chunk in piece.chunks:
        # A request that was cut may linger beside its successor, so each chunk has to fit where it goes.
        with _locked(access, wanted):
            _state_at(access, wanted, offset)
            _require_within(upload, offset + len(chunk))
            _store(access, upload, offset, chunk)
            offset += len(chunk)
            if offset == upload.size:
                _finish(access, upload, now.location, _stored_chunks(access, upload))
    return state(access, wanted)


def cancel(access: Access, wanted: str) -> None:
    """Drop an upload's pieces. A file that is in place already stays."""
    with _locked(access, wanted):
        state(access, wanted)
        _record_path(access, wanted).unlink()
        (_folder(access) / wanted).unlink(missing_ok=True)


def sweep(access: Access) -> None:
    """Delete the uploads that have expired, unless that was done a few minutes ago."""
    marker, now = _folder(access) / "swept", time.time()
    with suppress(OSError):
        if marker.exists() and now - marker.stat().st_mtime < _SWEEP_SECONDS:
            return
        marker.touch()
        for file in _folder(access).iterdir():
            if now - file.stat().st_mtime > KEEP_SECONDS:
                file.unlink()


def _state_at(access: Access, wanted: str, offset: int) -> UploadState:
    now = state(access, wanted)
    if now.offset != offset:
        raise Conflict(f"This upload goes on at byte {now.offset}, not at {offset}.")
    return now


def _require_within(upload: Upload, end: int) -> None:
    if end > upload.size:
        raise BadInput(f"This is more than the {upload.size} bytes that were announced.")


def _pass_through(access: Access, now: UploadState, piece: Content) -> UploadState:
    """Write straight to the source, if the data directory has no room. That takes the file in one piece."""
    upload = now.upload
    if now.offset or piece.size != upload.size:
        raise NoSpace(
            f"The data directory has no room for the pieces of {upload.path}. Send it in one request."
        )
    with _locked(access, upload.id):
        if not _state_at(access, upload.id, 0).upload.finished:
            _finish(access, upload, now.location, piece.chunks)
    return state(access, upload.id)


def _finish(access: Access, upload: Upload, location: Location, chunks: Iterable[bytes]) -> None:
    """Put the file in place. A name that was taken while it was on its way gets a number."""
    content = Content(chunks, upload.size, upload.modified)
    # Two uploads of one name must not pick the same number.
    with access.locks.hold(f"upload-name/{location}"):
        place = places.to_write(access, location)
        old = place.node()
        if old and old.type is NodeType.FILE and upload.if_taken == IfTaken.REPLACE:
            tag = version_tag(exact_node(old, place.small_content(old)))
            saving.write(
                access,
                location,
                replace(content, chunks=_then_trash(access, location, content)),
                replacing=tag,
            )
        else:
            location = organising.free_name(access, location)
            saving.write(access, location, content, replacing=None)
    _record(access, replace(upload, path=location.path, finished=True))
    (_folder(access) / upload.id).unlink(missing_ok=True)


def _then_trash(access: Access, location: Location, content: Content) -> Iterator[bytes]:
    """Yield the new bytes, and once all have come, put a copy of the file that they replace in the trash."""
    size = 0
    for chunk in content.chunks:
        size += len(chunk)
        yield chunk
    place = places.to_write(access, location)
    if size == content.size and (old := place.node()):
        place.source.file(place.path, old).read(0, 1)  # Raises for a file that is hidden by its content.
        trash.keep_copy(access, location, CopiedFile(place, old).content, "What an upload replaced")


def _store(access: Access, upload: Upload, offset: int, chunk: bytes) -> None:
    try:
        with open(_folder(access) / upload.id, "ab") as file:
            # After a failure to put the file in place, its last byte comes again.
            file.truncate(offset)
            file.write(chunk)
        os.utime(_record_path(access, upload.id))
    except OSError as error:
        raise _not_stored(error) from error


def _stored(access: Access, upload: Upload) -> int:
    with suppress(FileNotFoundError):
        return (_folder(access) / upload.id).stat().st_size
    return 0


def _stored_chunks(access: Access, upload: Upload) -> Iterator[bytes]:
    with open(_folder(access) / upload.id, "rb") as file:
        yield from iter(partial(file.read, CHUNK_BYTES), b"")


def _record(access: Access, upload: Upload) -> None:
    record = _record_path(access, upload.id)
    try:
        record.parent.mkdir(exist_ok=True)
        record.with_suffix(".new").write_text(json.dumps(asdict(upload)))
        record.with_suffix(".new").replace(record)
    except OSError as error:
        raise _not_stored(error) from error


def _not_stored(error: OSError) -> NoSpace:
    return NoSpace(f"The upload can't be kept in the data directory: {error.strerror}.")


def _locked(access: Access, upload_id: str) -> AbstractContextManager[None]:
    return access.locks.hold(f"upload/{upload_id}")


def _record_path(access: Access, upload_id: str) -> Path:
    return _folder(access) / f"{upload_id}.json"


def _folder(access: Access) -> Path:
    return access.settings.data_dir / "uploads"
