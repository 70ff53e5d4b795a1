"""One request, as a handler sees it."""

import math
import secrets
from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from pocketleaf.errors import BadInput, SignInNeeded
from pocketleaf.library import offline
from pocketleaf.library.access import Access
from pocketleaf.library.review import queue
from pocketleaf.library.status import Status, status
from pocketleaf.model import Location
from pocketleaf.state.accounts import Account
from pocketleaf.state.review.decisions import Decision
from pocketleaf.state.tokens import Token
from pocketleaf.web import guards
from pocketleaf.web.site import Site
from pocketleaf.web.urls import Urls

E = TypeVar("E", bound=StrEnum)
ZONE_COOKIE = "pocketleaf_zone"
PAGE_ROWS = 30
# Back asks for all the rows that had been paged in.
MAX_ROWS = 3000
# Options that hold for one showing of a page, and are not handed on by its links.
_PASSING = ("cursor", "rows", "at", "done", "asked")

_POLICY = (
    "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'self' '{style}'; "
    "img-src 'self' data: blob:{images}; "
    "media-src 'self' blob:; font-src 'self'; connect-src 'self'; frame-src 'self'; worker-src 'self'; "
    "manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.site: Site = request.app.state.site
        self.library = self.site.library
        self.urls: Urls = self.site.urls
        self.query = request.query_params
        self.form: Mapping[str, str] = {}
        self.may_be_saved = False

    @cached_property
    def token(self) -> Token | None:
        return guards.token_of(self.request, self.library)

    @cached_property
    def account(self) -> Account | None:
        return self.token.account if self.token else guards.account_of(self.request, self.library)

    @cached_property
    def access(self) -> Access:
        if not self.account:
            raise SignInNeeded(
                "Sign in, or send Authorization: Bearer TOKEN. `pocketleaf token create NAME` makes a token."
            )
        access = Access.of(self.library, self.account)
        return access.through(self.token) if self.token else access

    @cached_property
    def status(self) -> Status:
        return status(self.access)

    @cached_property
    def waiting(self) -> int:
        """How many changes there are for this person to review."""
        return queue.count(self.access, queue.Scope(decidable=True))

    @cached_property
    def decided(self) -> Decision | None:
        """The decision that led to this page, while it can be undone."""
        number = self.whole_number("done")
        return queue.decision(self.access, number) if number else None

    @cached_property
    def now(self) -> datetime:
        """In the reader's time zone, which the page's script keeps in a cookie."""
        try:
            return datetime.now(ZoneInfo(self.request.cookies.get(ZONE_COOKIE, "")))
        except (KeyError, ValueError, OSError):
            return datetime.now().astimezone()

    @property
    def path(self) -> str:
        """Without the base path."""
        return str(self.request.scope["path"]).removeprefix(self.urls.base)

    @cached_property
    def location(self) -> Location:
        return Location.parse(self.request.path_params["location"])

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
        """This page from its top, with other options. None removes one."""
        kept = {name: self.query.getlist(name) for name in self.query if name not in _PASSING}
        return self.urls.to(self.path, **kept | changes)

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
            context, visit=self, now=self.now, nonce=nonce
        )
        images = " https: http:" * remote_images
        policy = _POLICY.format(nonce=nonce, style=self.site.assets.style_hash, images=images)
        headers = {"Content-Security-Policy": policy, "Vary": "HX-Request-Type, Cookie"}
        if self.request.method == "POST":
            # The answer to a form may show a secret, once.
            headers["Cache-Control"] = "no-store"
        elif self.may_be_saved and status_code == 200:
            headers["Pocketleaf-Reader"] = offline.reader(self.access)
        return HTMLResponse(html, status_code, headers)

    def redirect(self, url: str) -> Response:
        if self.request.headers.get("hx-request"):
            # A plain redirect would be followed unseen, and the whole page swapped into a part.
            return Response(status_code=204, headers={"HX-Redirect": url})
        return RedirectResponse(url, 303)
