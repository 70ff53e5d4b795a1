"""These routes are the server's side of `/link.py`. Only a computer's own token may use them."""

from base64 import b64encode
from contextlib import nullcontext
from typing import Any, TypeVar

from starlette.responses import JSONResponse, Response

from pocketleaf.errors import BadInput
from pocketleaf.library.computers.link import Description, Link
from pocketleaf.library.computers.staging import Upload
from pocketleaf.library.status import wait_until_idle
from pocketleaf.memory.review import observe
from pocketleaf.model import Location
from pocketleaf.web.visit import Visit

T = TypeVar("T")
PROTOCOL = 1
MAX_BODY = 4 << 20
_BASELINE_SECONDS = 30
_MAX_AGE = 50 * 365 * 86400


def describe(visit: Visit) -> Response:
    link, body = _link(visit), visit.json()
    if body.get("protocol") != PROTOCOL:
        raise BadInput("This link.py is of another version. Paste the line from Connect a computer again.")
    system, home = (_field(body, name, str)[:1000] for name in ("system", "home"))
    link.describe(Description(system, home, _field(body, "writable", bool), _texts(body, "projects")))
    return JSONResponse({"name": link.name, "run": link.run, "files": link.receiver.listing()})


def put_piece(visit: Visit) -> Response:
    link, query = _link(visit), visit.query
    upload = Upload(
        visit.params["path"],
        visit.whole_number("size") or 0,
        visit.whole_number("keep") or 0,
        query.get("after", ""),
        visit.whole_number("offset"),
        visit.body,
        query.get("added", ""),
        query.get("sha256", "")[:64],
        _seconds(visit.number("age")),
        _seconds(visit.number("rest")),
    )
    receipt = link.receiver.receive(upload)
    if receipt.has_changed and (own := visit.access.own_computer()):
        location = Location(link.name, upload.path)
        if receipt.is_old:
            observe.accept_as_placed(own, location)
        if receipt.disputed:
            observe.withhold(own, location, receipt.disputed)
        own.reindex(location)
    return JSONResponse({"offset": receipt.offset})


def delete_file(visit: Visit) -> Response:
    link, own = _link(visit), visit.access.own_computer()
    location = Location(link.name, visit.params["path"])
    # It is the person who leaves a project out or moves it, so there is no deletion to review.
    with (
        observe.deleting(own, location, None, own=True)
        if own and "left_out" in visit.query
        else nullcontext()
    ):
        gone = link.receiver.remove(
            location.path, visit.number("cleanup_period"), _seconds(visit.number("age"))
        )
    if own:
        own.reindex(Location(link.name, gone))
    return JSONResponse({})


def hand_out_writes(visit: Visit) -> Response:
    link = _link(visit)
    # A change that arrived before the baseline was read would pass as a part of it.
    if link.complete_first_upload() and (own := visit.access.own_computer()):
        wait_until_idle(own, _BASELINE_SECONDS)
    writes = [
        vars(each) | {"content": None if each.content is None else b64encode(each.content).decode()}
        for each in link.writes()
    ]
    return JSONResponse({"run": link.run, "writes": writes})


def note_refusals(visit: Visit) -> Response:
    _link(visit).note_refusals(_texts(visit.json(), "refused"))
    return JSONResponse({})


def _link(visit: Visit) -> Link:
    link = visit.access.link()
    link.admit(visit.request.headers.get("pocketleaf-machine", ""))
    return link


def _seconds(given: float | None) -> float:
    return min(max(given or 0, 0), _MAX_AGE)


def _field(body: dict[str, Any], name: str, kind: type[T]) -> T:
    if not isinstance(value := body.get(name), kind):
        raise BadInput(f"{name} has to be of the type {kind.__name__}.")
    return value


def _texts(body: dict[str, Any], name: str) -> dict[str, str]:
    if not all(isinstance(value, str) for value in _field(body, name, dict).values()):
        raise BadInput(f"Each value in {name} has to be a text.")
    return dict(body[name])
