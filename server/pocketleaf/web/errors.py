"""Turns an error into a page, or into JSON for programs."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from pocketleaf import errors
from pocketleaf.content.text import clean
from pocketleaf.web.site import Site
from pocketleaf.web.transport.middleware import SAFETY_HEADERS
from pocketleaf.web.visit import PublicVisit

# The status, and the page's heading.
_ANSWERS: dict[type[Exception], tuple[int, str]] = {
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
_FOR_PROGRAMS = ("/api/", "/mcp")


def respond(site: Site, request: Request, error: Exception) -> Response:
    visit = PublicVisit(request, site)
    status, heading, message = _describe(error)
    message = clean(message)  # It may quote a path of this machine, which can hold any bytes.
    wants_page = "text/html" in request.headers.get("accept", "")
    if (
        visit.wants_json
        or visit.path.startswith(_FOR_PROGRAMS)
        or (visit.path.startswith("/raw/") and not wants_page)
    ):
        response: Response = JSONResponse({"error": message}, status)
    elif status == 401:
        return visit.redirect(visit.urls.to("/sign-in", next=_way_back(visit)))
    else:
        response = visit.render(
            "error.html", status_code=status, heading=heading, message=message, code=status
        )
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    response.headers.update({401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}.get(status, {}))
    # The answer to an unexpected error does not pass through the middleware.
    for name, value in SAFETY_HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def status_of(error: Exception) -> int:
    return _describe(error)[0]


def _describe(error: Exception) -> tuple[int, str, str]:
    if isinstance(error, HTTPException):
        heading = "Not here" if error.status_code == 404 else "That can't be right"
        return error.status_code, heading, _HTTP_MESSAGES.get(error.status_code, error.detail)
    for kind in type(error).__mro__:
        if kind in _ANSWERS:
            return *_ANSWERS[kind], str(error)
    return 500, "Something broke", "This is a fault in Pocketleaf. The server's log has the details."


def _way_back(visit: PublicVisit) -> str | None:
    """The page to return to after signing in."""
    if current := visit.request.headers.get("hx-current-url"):
        return "/" + current.partition("://")[2].partition("/")[2]
    return visit.url() if visit.request.method == "GET" and visit.url() != visit.urls.to("/") else None
