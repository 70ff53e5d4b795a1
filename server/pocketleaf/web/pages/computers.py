"""These pages make a computer's token, show the line that links it, and tell how each link stands."""

from starlette.responses import PlainTextResponse, Response

from pocketleaf.agents.client_setup import link_steps
from pocketleaf.agents.scripts import link_script
from pocketleaf.errors import BadInput
from pocketleaf.memory.recall.remembering import destination
from pocketleaf.state.grant import Limits
from pocketleaf.web.addresses import DeviceLink
from pocketleaf.web.errors import render_form
from pocketleaf.web.visit import PublicVisit, Visit


def show_computers(visit: Visit, error: Exception | None = None) -> Response:
    computers, where = visit.access.computer_manager().all(), destination(visit.access)
    return render_form(visit, "computers/connect.html", error, computers=computers, destination=where)


def make_line(visit: Visit) -> Response:
    chosen = tuple(name for name in visit.access.readable if f"source:{name}" in visit.form)
    limits = Limits(chosen if visit.form.get("sources") == "chosen" else None)
    try:
        found, secret = visit.access.computer_manager().link(visit.form.get("name", ""), limits)
    except BadInput as error:
        return show_computers(visit, error)
    address = visit.device_link("/").url.removesuffix("/")
    return visit.render(
        "computers/line.html",
        found=found,
        setups=link_steps(address, secret),
        only_here=DeviceLink(address).only_here,
        is_encrypted=address.startswith("https:"),
    )


def show_progress(visit: Visit) -> Response:
    return visit.render(
        "computers/progress.html", found=visit.access.computer_manager().find(visit.params["id"])
    )


def end_link(visit: Visit) -> Response:
    if token := visit.access.computer_manager().find(visit.params["id"]).computer.token:
        visit.access.tokens().revoke(token)
    return visit.redirect(visit.urls.to("/computers"))


def remove_computer(visit: Visit) -> Response:
    visit.access.computer_manager().remove(visit.params["id"])
    return visit.redirect(visit.urls.to("/computers"))


def send_link_script(visit: PublicVisit) -> Response:
    return PlainTextResponse(link_script())
