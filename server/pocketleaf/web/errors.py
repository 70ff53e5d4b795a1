"""This module turns an error into a page, or into JSON for programs."""

from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from pocketleaf import errors
from pocketleaf.content.text import clean
from pocketleaf.web.routing import JSON_PATHS
from pocketleaf.web.site import Site
from pocketleaf.web.visit import PublicVisit

_STATUS_AND_HEADING: dict[type[Exception], tuple[int, str]] = {
    errors.BadInput: (400, "That can't be right"),
    errors.SignInNeeded: (401, "Sign in first"),
    errors.Refused: (403, "Not opened"),
    errors.NotFound: (404, "Not here"),
    errors.Conflict: (409, "Changed meanwhile"),
    errors.NoSpace: (507, "No space left"),
    errors.Unreadable: (422, "Can't be read"),
    errors.TooManyAttempts: (429, "Wait a little"),
    errors.Offline: (503, "This source is offline"),
    errors.Rebuilding: (503, "One moment"),
}
_HTTP_MESSAGES = {
    404: "There is nothing at this address.",
    405: "This address does not take this method.",
    413: "This request is larger than this address takes.",
}


def respond(site: Site, request: Request, error: Exception) -> Response:
    visit = PublicVisit(request, site)
    status, heading, message = _describe(error)
    message = clean(message)  # It may quote a path of this machine, which can hold any bytes.
    is_download = visit.path.startswith("/raw/") and "text/html" not in request.headers.get("accept", "")
    if visit.wants_json or visit.path.startswith(JSON_PATHS) or is_download:
        response: Response = JSONResponse({"error": message}, status)
    elif status == 401:
        return visit.redirect(visit.urls.to("/sign-in", next=_return_address(visit)))
    else:
        response = visit.render(
            "error.html", status_code=status, heading=heading, message=message, code=status
        )
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    response.headers.update({401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}.get(status, {}))
    return response


def render_form(visit: PublicVisit, template: str, error: Exception | None, **context: Any) -> Response:
    """Render a form. If an error refused it, the page has that status and shows it as `problem`."""
    status, problem = (status_of(error), str(error)) if error else (200, None)
    return visit.render(template, status_code=status, problem=problem, **context)


def status_of(error: Exception) -> int:
    return _describe(error)[0]


def _describe(error: Exception) -> tuple[int, str, str]:
    if isinstance(error, HTTPException):
        heading = "Not here" if error.status_code == 404 else "That can't be right"
        return error.status_code, heading, _HTTP_MESSAGES.get(error.status_code, error.detail)
    for kind in type(error).__mro__:
        if kind in _STATUS_AND_HEADING:
            return *_STATUS_AND_HEADING[kind], str(error)
    return 500, "Something broke", "This is a fault in Pocketleaf. The server's log has the details."


def _return_address(visit: PublicVisit) -> str | None:
    """Return the address of the page to come back to after signing in."""
    if current := visit.request.headers.get("hx-current-url"):
        return "/" + current.partition("://")[2].partition("/")[2]
    return visit.url() if visit.request.method == "GET" and visit.url() != visit.urls.to("/") else None
