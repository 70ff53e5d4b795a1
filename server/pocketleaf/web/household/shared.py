"""What a guest with a share link gets."""

import inspect
from collections.abc import Awaitable, Callable
from functools import partial, wraps
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from pocketleaf import previews
from pocketleaf.errors import BadInput, PocketleafError, SignInNeeded, TooManyAttempts
from pocketleaf.library import zipping
from pocketleaf.model import Location, NodeType
from pocketleaf.rendering.view import ViewRequest
from pocketleaf.storage.enclosure import discreetly
from pocketleaf.web import guards, raw, renditions
from pocketleaf.web.display.thumbnails import thumbnail
from pocketleaf.web.errors import status_of
from pocketleaf.web.household.guest import KEY_COOKIE, Guest
from pocketleaf.web.visit import Visit


def _for_guests(
    handler: Callable[[Guest], Response | Awaitable[Response]],
) -> Callable[[Visit], Awaitable[Response]]:
    """Checks the link first. An error gets a page that leads nowhere into the app."""

    @wraps(handler, assigned=("__name__",))
    async def handle(visit: Visit) -> Response:
        guest = Guest(visit.request)
        try:
            await run_in_threadpool(lambda: guest.access)
            response = await run_in_threadpool(handler, guest)
            response = await response if inspect.isawaitable(response) else response
        except SignInNeeded:
            response = _locked(guest, 401)
        except PocketleafError as error:
            response = _failed(guest, error)
        response.headers["X-Robots-Tag"] = "noindex, nofollow"
        return response

    return handle


@_for_guests
def show_shared(guest: Guest) -> Response:
    shared, inner = guest.shared, guest.inner
    node = shared.enclosure.stat(inner.path)
    context: dict[str, Any] = {"location": inner, "node": node, "share": shared.share, "links": guest.links}
    if node.is_folder:
        return guest.render(
            "shares/rows.html" if guest.wants_fragment else "shares/folder.html",
            page=shared.children(inner.path, guest.cursor, guest.rows),
            thumbnail=partial(thumbnail, guest.links),
            **context,
        )
    view = previews.render(_viewing(guest))
    return guest.render("shares/file.html", remote_images=view.remote_images, view=view, **context)


@_for_guests
def send_shared_file(guest: Guest) -> Response:
    return raw.send(guest, guest.shared.enclosure.open(guest.inner.path))


@_for_guests
def send_shared_folder(guest: Guest) -> Response:
    return raw.send_zip(guest.inner, zipping.archive_of(guest.shared.enclosure, guest.inner))


@_for_guests
async def send_shared_rendition(guest: Guest) -> Response:
    if "form" in guest.query:
        return await run_in_threadpool(lambda: renditions.converted(_viewing(guest)))
    with discreetly(guest.inner.path):
        await run_in_threadpool(lambda: guest.location)
        return await renditions.send_rendition(guest)


def unlock_shared(visit: Visit) -> Response:
    guest = Guest(visit.request)
    try:
        key = guest.shared.unlock(visit.form.get("password", ""), guards.client_of(visit.request))
    except (BadInput, TooManyAttempts) as error:
        return _locked(guest, status_of(error), str(error))
    except PocketleafError as error:
        return _failed(guest, error)
    response = guest.redirect(guest.links.home)
    seconds = int(guest.shared.share.expires - guest.now.timestamp()) + 1
    guards.set_cookie(visit.request, response, KEY_COOKIE, key, seconds=seconds, path=guest.links.home)
    return response


def _viewing(guest: Guest) -> ViewRequest:
    file = guest.shared.enclosure.open(guest.inner.path)

    def beside() -> list[Location]:
        nodes = sorted(file.list_folder(), key=lambda node: node.name)
        return [file.location.parent.child(node.name) for node in nodes if node.type is NodeType.FILE]

    return ViewRequest(
        file, guest.links, dict(guest.query), files_named=guest.shared.named, files_in_folder=beside
    )


def _locked(guest: Guest, status_code: int, problem: str | None = None) -> Response:
    return guest.render("shares/locked.html", status_code=status_code, problem=problem, links=guest.links)


def _failed(guest: Guest, error: PocketleafError) -> Response:
    home = guest.links.home if "path" in guest.request.path_params else None
    return guest.render("shares/failed.html", status_code=status_of(error), message=str(error), home=home)
