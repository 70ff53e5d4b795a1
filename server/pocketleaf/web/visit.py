"""A visit is one request as its handler sees it. Only a signed-in one has an `Access`."""

import math
import secrets
from collections.abc import Callable, Mapping
from datetime import datetime
from enum import StrEnum
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from pocketleaf.errors import BadInput
from pocketleaf.library import offline
from pocketleaf.library.access import Access
from pocketleaf.model import Location
from pocketleaf.web.page_data import PageRequest, viewer_of
from pocketleaf.web.site import Site

E = TypeVar("E", bound=StrEnum)
ZONE_COOKIE = "pocketleaf_zone"
PAGE_ROWS = 30
# Back asks for all the rows that had been paged in.
MAX_ROWS = 3000

_POLICY = (
    "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'self' '{style}'; "
    "img-src 'self' data: blob:{images}; "
    "media-src 'self' blob:; font-src 'self'; connect-src 'self'; frame-src 'self'; worker-src 'self'; "
    "manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class PublicVisit:
    """A request to a route that needs no sign-in. It leads to no source."""

    def __init__(
        self, request: Request, site: Site, find_access: Callable[[], Access | None] = lambda: None
    ) -> None:
        self.request = request
        self.site = site
        self.urls = site.urls
        self.query = request.query_params
        self.form: Mapping[str, str] = {}
        self.now = _now_in(request.cookies.get(ZONE_COOKIE, ""))
        # Looks the asker up, for a public page that differs for those who are signed in.
        self.find_access = find_access

    @property
    def path(self) -> str:
        """Without the base path."""
        return str(self.request.scope["path"]).removeprefix(self.urls.base)

    @property
    def wants_fragment(self) -> bool:
        return self.request.headers.get("hx-request-type") == "partial"

    @property
    def wants_json(self) -> bool:
        return self.request.headers.get("accept") == "application/json"

    @property
    def cursor(self) -> str | None:
        return self.query.get("cursor") or None

    @property
    def rows(self) -> int:
        return min(max(self.whole_number("rows") or 0, PAGE_ROWS), MAX_ROWS)

    def url(self, **changes: object) -> str:
        return self._address().url(**changes)

    def whole_number(self, name: str) -> int | None:
        text = self.query.get(name, "")
        if text and not (text.isdecimal() and len(text) < 18):
            raise BadInput(f"{name} has to be a whole number.")
        return int(text) if text else None

    def number(self, name: str) -> float | None:
        text = self.query.get(name)
        try:
            if not text or math.isfinite(float(text)):
                return float(text) if text else None
        except ValueError:
            pass
        raise BadInput(f"{name} has to be a number.")

    def values(self, name: str) -> list[str]:
        return [value for value in self.query.getlist(name) if value]

    def choices(self, name: str, among: type[E]) -> list[E]:
        """Given as `kind=a&kind=b` or as `kind=a,b`."""
        try:
            return [among(part.strip().lower()) for value in self.values(name) for part in value.split(",")]
        except ValueError:
            raise BadInput(f"{name} has to be one of: {', '.join(among)}.") from None

    def render(
        self, template: str, /, *, status_code: int = 200, remote_images: bool = False, **context: Any
    ) -> Response:
        nonce = secrets.token_urlsafe(12)
        html = self.site.templates.get_template(template).render(
            context, request=self._address(), now=self.now, nonce=nonce
        )
        images = " https: http:" if remote_images else ""
        policy = _POLICY.format(nonce=nonce, style=self.site.assets.style_hash, images=images)
        headers = {"Content-Security-Policy": policy, "Vary": "HX-Request-Type, Cookie"}
        if self.request.method == "POST":
            # The answer to a form may show a secret, once.
            headers["Cache-Control"] = "no-store"
        return HTMLResponse(html, status_code, headers)

    def redirect(self, url: str) -> Response:
        if self.wants_fragment:
            # A plain redirect would be followed unseen, and the whole page swapped into a part.
            return Response(status_code=204, headers={"HX-Redirect": url})
        return RedirectResponse(url, 303)

    def _address(self) -> PageRequest:
        return PageRequest(self.urls, self.path, self.query, self.form)


class Visit(PublicVisit):
    """A request by someone who is signed in, or by their token."""

    def __init__(self, request: Request, site: Site, access: Access, *, may_be_saved: bool = False) -> None:
        super().__init__(request, site, lambda: access)
        self.access = access
        self._may_be_saved = may_be_saved

    @property
    def location(self) -> Location:
        return self.access.readable.locate(self.request.path_params["location"])

    def render(self, template: str, /, *, status_code: int = 200, **context: Any) -> Response:
        viewer = viewer_of(self.access, self.whole_number("done"))
        response = super().render(
            template, status_code=status_code, viewer=viewer, may_be_saved=self._may_be_saved, **context
        )
        if self._may_be_saved and status_code == 200:
            response.headers["Pocketleaf-Reader"] = offline.reader(self.access)
        return response


def _now_in(zone: str) -> datetime:
    """Return the time in the reader's zone, which the page's script keeps in a cookie."""
    try:
        return datetime.now(ZoneInfo(zone))
    except (KeyError, ValueError, OSError):
        return datetime.now().astimezone()
