"""These routes serve a guest who has a share link."""

import inspect
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from pocketleaf import previews
from pocketleaf.catalog.order import Order
from pocketleaf.content.file import File
from pocketleaf.errors import BadInput, NotFound, PocketleafError, SignInNeeded, TooManyAttempts
from pocketleaf.library import albums, archives
from pocketleaf.model import Location, NodeType
from pocketleaf.rendering.view import ViewRequest
from pocketleaf.web import raw, renditions
from pocketleaf.web.display.images import thumbnail
from pocketleaf.web.errors import status_of
from pocketleaf.web.pages.folder_layout import Layout, asked_month
from pocketleaf.web.urls import GuestUrls
from pocketleaf.web.visit import PublicVisit

_KEY_COOKIE = "pocketleaf_share"


class GuestVisit(PublicVisit):
    """A GuestVisit is a request under a share link. It can't be made if the link is gone or locked."""

    def __init__(self, visit: PublicVisit) -> None:
        super().__init__(visit.request, visit.site)
        self.shared = visit.site.share_links.open(
            self.params["secret"], visit.request.cookies.get(_KEY_COOKIE, "")
        )
        self.location = self.shared.locate(self.params.get("path"))
        self.links = _guest_urls(visit)


def _for_guests(
    handler: Callable[[GuestVisit], Response | Awaitable[Response]],
) -> Callable[[PublicVisit], Awaitable[Response]]:
    """Make a handler check the link first. An error gets a page that leads nowhere into the app."""

    async def handle(visit: PublicVisit) -> Response:
        try:
            response = await run_in_threadpool(lambda: handler(GuestVisit(visit)))
            response = await response if inspect.isawaitable(response) else response
        except SignInNeeded as error:
            response = _ask_for_password(visit, error)
        except PocketleafError as error:
            response = _show_error(visit, error)
        response.headers["X-Robots-Tag"] = "noindex, nofollow"
        return response

    return handle


@_for_guests
def show_shared(guest: GuestVisit) -> Response:
    shared, location = guest.shared, guest.location
    node = shared.files.stat(location.path)
    context: dict[str, Any] = {
        "location": location,
        "node": node,
        "expires": shared.expires,
        "in_folder": shared.is_folder,
        "links": guest.links,
    }
    return _show_folder(guest, context) if node.is_folder else _show_file(guest, context)


def _show_folder(guest: GuestVisit, context: dict[str, Any]) -> Response:
    shared, folder = guest.shared, guest.location
    layout = _layout(guest, folder)
    month = asked_month(guest) if layout.has_months else None
    cursor = guest.cursor or (albums.cursor_at(month, layout.order) if month else None)
    page = shared.children(folder.path, layout.order, layout.omitted, cursor, guest.rows)
    return guest.render(
        "shares/rows.html" if guest.wants_fragment else "shares/folder.html",
        page=page,
        grid=layout.is_grid,
        months=layout.has_months and shared.months(folder.path, layout.order, month, guest.cursor),
        companions=shared.companions(folder, [node.name for node in page.items]) if layout.is_grid else {},
        thumbnail=partial(thumbnail, guest.links),
        **context,
    )


def _show_file(guest: GuestVisit, context: dict[str, Any]) -> Response:
    shared, file = guest.shared, guest.location
    view = previews.render(_view_request(guest, shared.open_to_preview))
    tile, neighbours = [], list[Location | None]()
    if shared.is_folder:
        layout, tile = _layout(guest, file.parent), albums.files_of_tile(file, shared.companions)
        main = file.parent.child(tile[0]) if tile and layout.is_grid else file
        neighbours = shared.neighbours(main, layout.order, layout.omitted)
    return guest.render(
        "shares/file.html",
        remote_images=view.remote_images,
        view=view,
        tile=tile,
        neighbours=neighbours,
        **context,
    )


def _layout(guest: GuestVisit, folder: Location) -> Layout:
    """An album tells its story from the start. Any other folder is a list by name."""
    is_album = guest.shared.is_album(folder.path)
    return Layout(Order.FIRST_TAKEN if is_album else Order.NAME, is_grid=is_album)


@_for_guests
def send_shared_file(guest: GuestVisit) -> Response:
    return raw.send(guest, guest.shared.files.open(guest.location.path))


@_for_guests
def send_shared_folder(guest: GuestVisit) -> Response:
    return raw.send_zip(guest.location, archives.archive_of(guest.shared.files, guest.location))


@_for_guests
async def send_shared_rendition(guest: GuestVisit) -> Response:
    if "form" in guest.query:
        return await run_in_threadpool(
            lambda: renditions.send_converted(_view_request(guest, guest.shared.files.open))
        )
    if "beside" in guest.query:
        raise NotFound("A link gives its pictures one at a time.")
    files, path = guest.shared.files, guest.location.path
    return await renditions.send_picture(
        guest,
        renditions.ImageFile(
            guest.location, partial(files.stat, path), partial(guest.shared.open_to_preview, path)
        ),
    )


def unlock_shared(visit: PublicVisit) -> Response:
    secret, password = visit.params["secret"], visit.form.get("password", "")
    try:
        key, expires = visit.site.share_links.unlock(secret, password, visit.client)
    except (BadInput, TooManyAttempts) as error:
        return _ask_for_password(visit, error, str(error))
    except PocketleafError as error:
        return _show_error(visit, error)
    home = _guest_urls(visit).home
    wanted = visit.urls.within_app(visit.form.get("next", ""))
    response = visit.redirect(wanted if wanted.startswith(f"{home}/") else home)
    visit.set_cookie(response, _KEY_COOKIE, key, seconds=int(expires - time.time()) + 1, path=home)
    return response


def _view_request(guest: GuestVisit, open_file: Callable[[str], File]) -> ViewRequest:
    file = open_file(guest.location.path)

    def beside() -> list[Location]:
        nodes = sorted(file.list_folder(), key=lambda node: node.name)
        return [file.location.parent.child(node.name) for node in nodes if node.type is NodeType.FILE]

    return ViewRequest(
        file,
        guest.links,
        dict(guest.query),
        resolver=guest.shared.resolver(),
        files_in_folder=beside,
        breaks_lines=guest.shared.breaks_lines(file.location),
    )


def _ask_for_password(visit: PublicVisit, error: Exception, problem: str | None = None) -> Response:
    status = status_of(error)
    wanted = visit.form.get("next") or visit.url()
    return visit.render(
        "shares/locked.html", status_code=status, problem=problem, links=_guest_urls(visit), wanted=wanted
    )


def _show_error(visit: PublicVisit, error: PocketleafError) -> Response:
    home = _guest_urls(visit).home if "path" in visit.params else None
    return visit.render("shares/failed.html", status_code=status_of(error), message=str(error), home=home)


def _guest_urls(visit: PublicVisit) -> GuestUrls:
    return GuestUrls(visit.urls.to(f"/s/{visit.params['secret']}"))
