"""These pages make, list and revoke share links."""

from starlette.responses import Response

from pocketleaf.errors import BadInput
from pocketleaf.library import files
from pocketleaf.library.household import shares
from pocketleaf.rendering.view import whole_number
from pocketleaf.state.shares import Shares
from pocketleaf.web.addresses import DeviceLink
from pocketleaf.web.errors import render_form
from pocketleaf.web.visit import Visit


def show_shares(visit: Visit) -> Response:
    return visit.render("shares/list.html", shares=Shares(visit.access.grant).all())


def show_form(visit: Visit, error: Exception | None = None, link: DeviceLink | None = None) -> Response:
    node = files.look_up(visit.access, visit.location)
    placed = visit.access.catalog.photos.count_with_place(visit.location)
    return render_form(
        visit, "shares/new.html", error, location=visit.location, node=node, link=link, placed=placed
    )


def create_share(visit: Visit) -> Response:
    hours = whole_number(visit.form.get("hours", "")) or 0
    try:
        secret = shares.create(
            visit.access,
            visit.location,
            hours,
            visit.form.get("password", ""),
            with_places="places" in visit.form,
        )
    except BadInput as error:
        return show_form(visit, error)
    return show_form(visit, link=visit.device_link(f"/s/{secret}"))


def revoke_share(visit: Visit) -> Response:
    shares.revoke(visit.access, whole_number(visit.form.get("share", "")) or 0)
    return visit.redirect(visit.urls.to("/shares"))
