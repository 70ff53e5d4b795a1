"""The capture screen, and what other apps share."""

import secrets
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.responses import JSONResponse, Response

from pocketleaf.content.file import MAX_TEXT_BYTES
from pocketleaf.errors import BadInput, PocketleafError
from pocketleaf.library import writing
from pocketleaf.library.capture import destinations, saving
from pocketleaf.library.capture.destinations import CaptureKind
from pocketleaf.library.capture.saving import Capture, Photo
from pocketleaf.library.status import wait_until_idle
from pocketleaf.storage.chunks import CHUNK_BYTES
from pocketleaf.web.errors import status_of
from pocketleaf.web.visit import Visit

MAX_BODY = 512 * 1024 * 1024
MAX_PHOTOS = 100


def show_capture(visit: Visit) -> Response:
    return _page(visit, next(iter(visit.choices("kind", CaptureKind)), None), _shared_text(visit.query))


async def capture(visit: Visit) -> Response:
    return await _with_form(visit, _save)


async def receive_shared(visit: Visit) -> Response:
    return await _with_form(visit, _receive)


async def _with_form(visit: Visit, handle: Callable[[Visit, list[Photo]], Response]) -> Response:
    async with visit.request.form(max_files=MAX_PHOTOS, max_part_size=MAX_TEXT_BYTES) as form:
        visit.form = {name: value for name, value in form.items() if isinstance(value, str)}
        return await run_in_threadpool(handle, visit, _photos(form))


def _receive(visit: Visit, photos: list[Photo]) -> Response:
    """Words can be added to first. A page can't be handed files, so those are saved at once."""
    text = _shared_text(visit.form)
    if not photos:
        return _page(visit, None, text)
    shared = Capture(secrets.token_urlsafe(12), CaptureKind.PHOTO, text, visit.now, photos)
    return visit.redirect(visit.urls.page(saving.save(visit.access, shared)))


def _save(visit: Visit, photos: list[Photo]) -> Response:
    form, text = visit.form, visit.form.get("text", "")
    if form.get("kind", "note") not in list(CaptureKind):
        raise BadInput(f"kind has to be one of: {', '.join(CaptureKind)}.")
    what = CaptureKind(form.get("kind", "note"))
    try:
        to = form.get("to") or form.get(f"to-{what}")
        wanted = Capture(
            form.get("id") or secrets.token_urlsafe(12),
            what,
            text,
            _time(form.get("at"), visit.now),
            photos,
            visit.access.readable.locate(to) if to else None,
        )
        location = saving.save(visit.access, wanted)
    except PocketleafError as error:
        if visit.wants_json:
            raise
        return _page(visit, what, text, status_of(error), str(error))
    wait_until_idle(visit.access, 0.5)
    url = visit.urls.page(location)
    if visit.wants_json:
        return JSONResponse({"url": url, "source": location.source, "path": location.path})
    return visit.redirect(url)


def _page(
    visit: Visit, what: CaptureKind | None, text: str, status_code: int = 200, error: str = ""
) -> Response:
    return visit.render(
        "writing/capture.html",
        status_code=status_code,
        what=what,
        text=text,
        error=error,
        id=secrets.token_urlsafe(12),
        places={each: destinations.suggestions(visit.access, each) for each in CaptureKind},
    )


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


def _shared_text(given: Mapping[str, str]) -> str:
    """Apps differ in which of the three they fill, and often repeat one in another."""
    title, text, url = (given.get(name, "").strip() for name in ("title", "text", "url"))
    return "\n\n".join(filter(None, [title * (title not in text), text, url * (url not in text)]))


def _time(text: str | None, now: datetime) -> datetime:
    """The sender's own clock decides the day. A time in UTC says nothing about that clock."""
    try:
        at = datetime.fromisoformat(text) if text else now
        return at.astimezone(now.tzinfo) if text and text.endswith("Z") else at
    except (ValueError, OverflowError):
        raise BadInput("at has to be a time such as 2026-03-01T09:05:00+01:00.") from None
