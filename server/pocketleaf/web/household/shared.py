"""What a guest with a share link gets."""

import inspect
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from pocketleaf import previews
from pocketleaf.errors import BadInput, NotFound, PocketleafError, SignInNeeded, TooManyAttempts
from pocketleaf.library import archives
from pocketleaf.model import Location, NodeType
from pocketleaf.rendering.view import ViewRequest
from pocketleaf.web import guards, raw, renditions
from pocketleaf.web.display.thumbnails import thumbnail
from pocketleaf.web.errors import status_of
from pocketleaf.web.household.guest import KEY_COOKIE, GuestVisit, guest_urls
from pocketleaf.web.visit import PublicVisit


def _for_guests(
    handler: Callable[[GuestVisit], Response | Awaitable[Response]],
) -> Callable[[PublicVisit], Awaitable[Response]]:
    """Checks the link first. An error gets a page that leads nowhere into the app."""

    async def handle(visit: PublicVisit) -> Response:
        try:
            response = await run_in_threadpool(lambda: handler(GuestVisit(visit)))
            response = await response if inspect.isawaitable(response) else response
        except SignInNeeded:
            response = _locked(visit, 401)
        except PocketleafError as error:
            response = _failed(visit, error)
        response.headers["X-Robots-Tag"] = "noindex, nofollow"
        return response

    return handle


@_for_guests
def show_shared(guest: GuestVisit) -> Response:
    shared, inner = guest.shared, guest.location
    node = shared.files.stat(inner.path)
    context: dict[str, Any] = {
        "location": inner,
        "node": node,
        "expires": shared.expires,
        "in_folder": shared.is_folder,
        "links": guest.links,
    }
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
def send_shared_file(guest: GuestVisit) -> Response:
    return raw.send(guest, guest.shared.files.open(guest.location.path))


@_for_guests
def send_shared_folder(guest: GuestVisit) -> Response:
    return raw.send_zip(guest.location, archives.archive_of(guest.shared.files, guest.location))


@_for_guests
async def send_shared_rendition(guest: GuestVisit) -> Response:
    if "form" in guest.query:
        return await run_in_threadpool(lambda: renditions.converted(_viewing(guest)))
    if "beside" in guest.query:
        raise NotFound("A link gives its pictures one at a time.")
    files, path = guest.shared.files, guest.location.path
    return await renditions.send_picture(
        guest, renditions.ImageFile(guest.location, partial(files.stat, path), partial(files.open, path))
    )


def unlock_shared(visit: PublicVisit) -> Response:
    secret, password = visit.request.path_params["secret"], visit.form.get("password", "")
    try:
        key, expires = visit.site.share_links.unlock(secret, password, guards.client_of(visit.request))
    except (BadInput, TooManyAttempts) as error:
        return _locked(visit, status_of(error), str(error))
    except PocketleafError as error:
        return _failed(visit, error)
    home = guest_urls(visit).home
    response = visit.redirect(home)
    guards.set_cookie(
        visit.request, response, KEY_COOKIE, key, seconds=int(expires - time.time()) + 1, path=home
    )
    return response


def _viewing(guest: GuestVisit) -> ViewRequest:
    file = guest.shared.files.open(guest.location.path)

    def beside() -> list[Location]:
        nodes = sorted(file.list_folder(), key=lambda node: node.name)
        return [file.location.parent.child(node.name) for node in nodes if node.type is NodeType.FILE]

    return ViewRequest(
        file, guest.links, dict(guest.query), files_named=guest.shared.named, files_in_folder=beside
    )


def _locked(visit: PublicVisit, status_code: int, problem: str | None = None) -> Response:
    return visit.render(
        "shares/locked.html", status_code=status_code, problem=problem, links=guest_urls(visit)
    )


def _failed(visit: PublicVisit, error: PocketleafError) -> Response:
    home = guest_urls(visit).home if "path" in visit.request.path_params else None
    return visit.render("shares/failed.html", status_code=status_of(error), message=str(error), home=home)
