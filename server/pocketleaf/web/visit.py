"""A visit is one request as its handler sees it. Only a signed-in one has an `Access`."""

import json
import math
import re
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from enum import StrEnum
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from pocketleaf.content.text import clean
from pocketleaf.errors import BadInput
from pocketleaf.library import offline
from pocketleaf.library.access import Access
from pocketleaf.library.household.sign_in import Client
from pocketleaf.model import Location, Project
from pocketleaf.settings.server import is_loopback
from pocketleaf.state.accounts import Account
from pocketleaf.web.addresses import DeviceLink, reachable_origins
from pocketleaf.web.api.items import checked_limit
from pocketleaf.web.middleware import PROXY_USER
from pocketleaf.web.page_data import PageRequest, viewer_of
from pocketleaf.web.site import Site

E = TypeVar("E", bound=StrEnum)
SESSION_COOKIE = "pocketleaf_session"
ZONE_COOKIE = "pocketleaf_zone"
# This is the longest that browsers allow. The server ends a session sooner if it is not used.
COOKIE_SECONDS = 400 * 24 * 3600
PAGE_ROWS = 30
# Back asks for all the rows that had been paged in.
MAX_ROWS = 3000
# `submissions.py` tells by this field that a form was sent twice.
FORM_KEY = "form_key"

_POST_FORM = re.compile(r'<form\b[^>]*\smethod="post"[^>]*>')
_POLICY = (
    "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'self' '{style}'; "
    "img-src 'self' data: blob:{images}; "
    "media-src 'self' blob:; font-src 'self'; connect-src 'self'; frame-src 'self'; worker-src 'self'; "
    "manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class PublicVisit:
    """A PublicVisit is a request to a route that needs no sign-in. It leads to no source."""

    def __init__(
        self,
        request: Request,
        site: Site,
        find_access: Callable[["PublicVisit"], Access | None] = lambda _: None,
    ) -> None:
        self.request = request
        self.site = site
        self.urls = site.urls
        self.query = request.query_params
        self.params = request.path_params
        self.form: Mapping[str, str] = {}
        self.body = b""
        address = request.client.host if request.client else ""
        self.client = Client(address, request.headers.get("user-agent", ""))
        self.session = request.cookies.get(SESSION_COOKIE, "")
        # The name that a trusted proxy vouches for.
        self.proxy_user: str = request.scope.get(PROXY_USER, "")
        self.now = _now_in(request.cookies.get(ZONE_COOKIE, ""))
        self._find_access = find_access

    @property
    def path(self) -> str:
        """Return the request's path without the base path."""
        return str(self.request.scope["path"]).removeprefix(self.urls.base)

    @property
    def bearer_token(self) -> str:
        scheme, _, token = self.request.headers.get("authorization", "").partition(" ")
        return token.strip() if scheme.lower() == "bearer" else ""

    @property
    def browser_origin(self) -> str:
        """Return the origin at which the browser believes it is, which a proxy may hide from the server."""
        headers = self.request.headers
        return headers.get("origin") or f"{self.request.scope['scheme']}://{headers.get('host', '')}"

    @property
    def public_origin(self) -> str:
        return self.site.settings.public_origin or self.browser_origin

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

    @property
    def limit(self) -> int:
        return checked_limit(self.whole_number("limit"))

    def find_access(self) -> Access | None:
        """Look the asker up, as for a public page that differs for those who are signed in."""
        return self._find_access(self)

    def proxy_account(self) -> Account | None:
        return self.site.sign_in.known_as(self.proxy_user) if self.proxy_user else None

    def json(self) -> dict[str, Any]:
        try:
            body = clean(json.loads(self.body))
        except (ValueError, RecursionError) as error:
            raise BadInput(f"The body has to be JSON: {error}.") from None
        if not isinstance(body, dict):
            raise BadInput("The body has to be a JSON object.")
        return body

    def url(self, **changes: object) -> str:
        return self._page_request().url(**changes)

    def device_link(self, path: str) -> DeviceLink:
        settings, origin = self.site.settings, self.public_origin
        # A desktop that runs the server says localhost, which on a phone is the phone.
        has_other_address = not (settings.public_origin or settings.container or is_loopback(settings.host))
        if DeviceLink(origin).only_here and has_other_address:
            origin = reachable_origins(settings.host, self.request.scope["server"][1])[0]
        return DeviceLink(origin + self.urls.to(path))

    def whole_number(self, name: str) -> int | None:
        text = self.query.get(name, "")
        if text and not (text.isdecimal() and len(text) < 18):
            raise BadInput(f"{name} has to be a whole number.")
        return int(text) if text else None

    def number(self, name: str) -> float | None:
        if not (text := self.query.get(name)):
            return None
        with suppress(ValueError):
            if math.isfinite(number := float(text)):
                return number
        raise BadInput(f"{name} has to be a number.")

    def values(self, name: str) -> list[str]:
        return [value for value in self.query.getlist(name) if value]

    def choices(self, name: str, enum: type[E]) -> list[E]:
        """Return the values of an option that is given as `kind=a&kind=b` or as `kind=a,b`."""
        try:
            return [enum(part.strip().lower()) for value in self.values(name) for part in value.split(",")]
        except ValueError:
            raise BadInput(f"{name} has to be one of: {', '.join(enum)}.") from None

    def choice(self, name: str, enum: type[E]) -> E | None:
        return next(iter(self.choices(name, enum)), None)

    def render(
        self, template: str, /, *, status_code: int = 200, remote_images: bool = False, **context: Any
    ) -> Response:
        nonce = secrets.token_urlsafe(12)
        html = self.site.templates.get_template(template).render(
            context, request=self._page_request(), now=self.now, nonce=nonce
        )
        html = _POST_FORM.sub(
            rf'\g<0><input type="hidden" name="{FORM_KEY}" value="{secrets.token_urlsafe(9)}">', html
        )
        images = " https: http:" if remote_images else ""
        policy = _POLICY.format(nonce=nonce, style=self.site.assets.style_hash, images=images)
        # Back would show a stored page without asking, even a secret, and even after signing out.
        headers = {"Content-Security-Policy": policy, "Vary": "HX-Request-Type", "Cache-Control": "no-store"}
        return HTMLResponse(html, status_code, headers)

    def redirect(self, url: str) -> Response:
        if self.wants_fragment:
            # A plain redirect would be followed unseen, and the whole page swapped into a part.
            return Response(status_code=204, headers={"HX-Redirect": url})
        return RedirectResponse(url, 303)

    def set_cookie(
        self, response: Response, name: str, value: str, *, seconds: int = COOKIE_SECONDS, path: str = ""
    ) -> None:
        """Set a cookie that scripts can't read. An empty value removes it."""
        secure, path = self.browser_origin.startswith("https:"), path or self.urls.base or "/"
        response.set_cookie(
            name, value, seconds if value else 0, path=path, secure=secure, httponly=True, samesite="lax"
        )

    def _page_request(self) -> PageRequest:
        return PageRequest(self.urls, self.path, self.query, self.form)


class Visit(PublicVisit):
    """A Visit is a request by someone who is signed in, or by their token."""

    def __init__(self, request: Request, site: Site, access: Access, *, may_be_saved: bool = False) -> None:
        super().__init__(request, site, lambda _: access)
        self.access = access
        self._may_be_saved = may_be_saved

    @property
    def location(self) -> Location:
        return self.access.readable.locate(self.params["location"])

    @property
    def project(self) -> Project | None:
        """Return the project that the option `project` names, by its name or its id."""
        return self.access.projects.find(text) if (text := self.query.get("project")) else None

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
