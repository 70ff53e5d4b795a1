"""Making, listing and revoking share links."""

from starlette.responses import Response

from pocketleaf.errors import BadInput
from pocketleaf.library import files
from pocketleaf.library.household import shares
from pocketleaf.rendering.view import whole_number
from pocketleaf.state.shares import Shares
from pocketleaf.web.household.handover import Handover
from pocketleaf.web.visit import Visit


def show_shares(visit: Visit) -> Response:
    return visit.render("shares/list.html", shares=Shares(visit.access.grant).all())


def show_form(visit: Visit, problem: str | None = None, link: Handover | None = None) -> Response:
    return visit.render(
        "shares/new.html",
        status_code=400 if problem else 200,
        location=visit.location,
        node=files.look_up(visit.access, visit.location),
        problem=problem,
        link=link,
    )


def create_share(visit: Visit) -> Response:
    hours = whole_number(visit.form.get("hours", "")) or 0
    try:
        secret = shares.create(visit.access, visit.location, hours, visit.form.get("password", ""))
    except BadInput as error:
        return show_form(visit, problem=str(error))
    return show_form(visit, link=Handover.of(visit, f"/s/{secret}"))


def revoke_share(visit: Visit) -> Response:
    shares.revoke(visit.access, whole_number(visit.form.get("share", "")) or 0)
    return visit.redirect(visit.urls.to("/shares"))
