"""This page saves a quick note or photos, and takes what other apps share."""

import secrets
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.responses import JSONResponse, Response

from pocketleaf.content.file import MAX_TEXT_BYTES
from pocketleaf.content.text import one_line
from pocketleaf.errors import BadInput, PocketleafError
from pocketleaf.library import writing
from pocketleaf.library.capture import destinations, saving
from pocketleaf.library.capture.destinations import CaptureKind
from pocketleaf.library.capture.layouts import MemoryFields
from pocketleaf.library.capture.saving import Capture, Photo
from pocketleaf.library.status import wait_until_idle
from pocketleaf.memory.recall import cues
from pocketleaf.storage.chunks import CHUNK_BYTES
from pocketleaf.web.errors import status_of
from pocketleaf.web.visit import Visit

MAX_BODY = 512 * 1024 * 1024
MAX_PHOTOS = 100


def show_capture(visit: Visit) -> Response:
    return _render_form(visit, visit.choice("kind", CaptureKind), _shared_text(visit.query))


async def save_capture(visit: Visit) -> Response:
    return await _with_form(visit, _save)


async def receive_shared(visit: Visit) -> Response:
    return await _with_form(visit, _receive)


async def _with_form(visit: Visit, handle: Callable[[Visit, FormData], Response]) -> Response:
    async with visit.request.form(max_files=MAX_PHOTOS, max_part_size=MAX_TEXT_BYTES) as form:
        visit.form = {name: value for name, value in form.items() if isinstance(value, str)}
        return await run_in_threadpool(handle, visit, form)


def _receive(visit: Visit, sent: FormData) -> Response:
    """Offer shared text for editing. Shared photos are saved at once, as a page can't be handed files."""
    text, photos = _shared_text(visit.form), _photos(sent)
    url = None
    if photos:
        shared = Capture(secrets.token_urlsafe(12), CaptureKind.PHOTO, text, visit.now, photos)
        url = visit.urls.page(saving.save(visit.access, shared))
    # A phone may hand over an empty file, or nothing at all.
    if _empty_photos(sent) or not (photos or text):
        url = visit.urls.to("/capture", kind="photo", lost=1, text=None if photos else text or None)
    return visit.redirect(url) if url else _render_form(visit, None, text)


def _save(visit: Visit, sent: FormData) -> Response:
    photos = _photos(sent)
    form, text = visit.form, visit.form.get("text", "")
    if form.get("kind", "note") not in list(CaptureKind):
        raise BadInput(f"kind has to be one of: {', '.join(CaptureKind)}.")
    kind = CaptureKind(form.get("kind", "note"))
    try:
        _require_whole(photos, form.get("photo_bytes"))
        if empty := _empty_photos(sent):
            raise BadInput(f"{empty[0]} arrived empty. Choose it again.")
        to, photos_to = form.get("to") or form.get(f"to-{kind}"), photos and form.get("to-photo")
        wanted = Capture(
            form.get("id") or secrets.token_urlsafe(12),
            kind,
            text,
            _parse_time(form.get("at"), visit.now),
            photos,
            visit.access.readable.locate(to) if to else None,
            _memory_fields(form) if kind is CaptureKind.MEMORY else MemoryFields(),
            visit.access.readable.locate(photos_to) if photos_to else None,
        )
        location = saving.save(visit.access, wanted)
    except PocketleafError as error:
        if visit.wants_json:
            raise
        return _render_form(visit, kind, text, status_of(error), str(error))
    wait_until_idle(visit.access, 0.5)
    url = visit.urls.page(location)
    if visit.wants_json:
        return JSONResponse({"url": url, "source": location.source, "path": location.path})
    return visit.redirect(url)


def _render_form(
    visit: Visit, kind: CaptureKind | None, text: str, status_code: int = 200, error: str = ""
) -> Response:
    return visit.render(
        "writing/capture.html",
        status_code=status_code,
        chosen_kind=kind,
        text=text,
        error=error,
        id=secrets.token_urlsafe(12),
        places={each: destinations.suggestions(visit.access, each) for each in CaptureKind},
        project_names=[project.name for project in visit.access.projects.listed()],
    )


def _memory_fields(form: Mapping[str, str]) -> MemoryFields:
    when, before = (cues.checked(name.title(), form.get(name, "").split(";")) for name in ("when", "before"))
    return MemoryFields(one_line(form.get("project", "")), when, before, "always" in form)


def _photos(form: FormData) -> list[Photo]:
    return [
        Photo(
            file.filename or "",
            file.content_type or "",
            writing.Content(iter(partial(file.file.read, CHUNK_BYTES), b""), file.size),
        )
        for file in form.getlist("photo")
        if isinstance(file, UploadFile) and file.size
    ]


def _empty_photos(form: FormData) -> list[str]:
    """Return the names of the files without content. A field in which nothing was chosen has no name."""
    chosen = [file for file in form.getlist("photo") if isinstance(file, UploadFile)]
    return [file.filename for file in chosen if file.filename and not file.size]


def _require_whole(photos: list[Photo], announced: str | None) -> None:
    arrived = sum(photo.content.size or 0 for photo in photos)
    if announced not in (None, str(arrived)):
        raise BadInput(f"{arrived} of the photos' {announced} bytes arrived. Choose them again.")


def _shared_text(fields: Mapping[str, str]) -> str:
    """Join the title, text and URL. Apps differ in which they fill, and often repeat one in another."""
    title, text, url = (fields.get(name, "").strip() for name in ("title", "text", "url"))
    parts = ["" if title in text else title, text, "" if url in text else url]
    return "\n\n".join(filter(None, parts))


def _parse_time(text: str | None, now: datetime) -> datetime:
    """Parse the sender's time, whose zone decides the day. A time in UTC gets the reader's zone."""
    try:
        at = datetime.fromisoformat(text) if text else now
        return at.astimezone(now.tzinfo) if text and text.endswith("Z") else at
    except (ValueError, OverflowError):
        raise BadInput("at has to be a time such as 2026-03-01T09:05:00+01:00.") from None
