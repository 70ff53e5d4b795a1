"""A form that is sent twice acts once, and its answer is always a redirect.

Each page gives its forms a random key. The same key with the same fields is a double tap, and gets the first
answer again. A page that a form is answered with is kept for a while, and the browser is sent to fetch it, so
that neither a reload nor Back sends the form anew. A program's request has no key, and passes as it is.
"""

import re
import secrets
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Generic, TypeVar
from urllib.parse import urlsplit

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import URL, Headers
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pocketleaf.web.page_data import RESULT_OPTION
from pocketleaf.web.routing import has_small_body
from pocketleaf.web.site import Site
from pocketleaf.web.visit import FORM_KEY, PublicVisit

T = TypeVar("T")
REPEAT_SECONDS = 30
RESULT_SECONDS = 600
_MAX_KEPT = 200
_HAS_KEY = re.compile(rf"(?:\A|&){FORM_KEY}=[\w-]{{12}}".encode())
# These belong to the answer itself, and must not be given again with each showing of its page.
_ONE_TIME_HEADERS = (b"set-cookie", b"clear-site-data")


class _Expiring(Generic[T]):
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._kept: OrderedDict[str, tuple[float, T]] = OrderedDict()

    def get(self, key: str) -> T | None:
        while self._kept and next(iter(self._kept.values()))[0] < time.monotonic():
            self._kept.popitem(last=False)
        return self._kept[key][1] if key in self._kept else None

    def put(self, key: str, value: T) -> None:
        self._kept.pop(key, None)
        self._kept[key] = time.monotonic() + self._seconds, value
        if len(self._kept) > _MAX_KEPT:
            self._kept.popitem(last=False)


@dataclass
class _Submission:
    done: anyio.Event = field(default_factory=anyio.Event)
    # None for a download, which is not kept.
    answer: Response | None = None


class SentOnce:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app = app
        self._site = site
        self._running: dict[str, _Submission] = {}
        self._answers = _Expiring[Response](REPEAT_SECONDS)
        # Each page with whom it is for.
        self._results = _Expiring[tuple[object, Response]](RESULT_SECONDS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        method = scope.get("method")
        if method == "GET" and f"{RESULT_OPTION}=".encode() in scope["query_string"]:
            await (await self._result(Request(scope)) or self._app)(scope, receive, send)
        elif method == "POST" and _is_small_form(request := Request(scope, receive)):
            await self._submit(request, await request.body(), send)
        else:
            await self._app(scope, receive, send)

    async def _submit(self, request: Request, body: bytes, send: Send) -> None:
        scope, receive = request.scope, _giving(body, request.receive)
        if not _HAS_KEY.search(body):
            await self._app(scope, receive, send)
            return
        # The cookie is no part of it, as the first of the two may have signed in or changed the password.
        kind = [request.headers.get(name) for name in ("hx-request-type", "accept")]
        key = sha256(ascii((scope["path"], scope["query_string"], kind, body)).encode()).hexdigest()
        answer = self._answers.get(key)
        if first := self._running.get(key):
            await first.done.wait()
            answer = first.answer
        if not answer:
            submission = self._running[key] = _Submission()
            try:
                if given := await _captured(self._app, scope, receive, send):
                    answer = submission.answer = await self._as_redirect(request, given)
                    # What has failed may be tried again at once.
                    if given.status_code < 400:
                        self._answers.put(key, answer)
            finally:
                self._running.pop(key, None)
                submission.done.set()
        if answer:
            await _copy_of(answer)(scope, receive, send)

    async def _as_redirect(self, request: Request, answer: Response) -> Response:
        if "hx-request" in request.headers or not _is_page(answer.headers):
            return answer
        result = secrets.token_urlsafe(12)
        # It lies at the form's own address, which shows the form again once the page is no longer kept.
        origin = urlsplit(request.headers.get("referer") or str(request.url))
        address = URL(self._site.urls.within_app(f"{origin.path}?{origin.query}"))
        redirect = RedirectResponse(address.include_query_params(**{RESULT_OPTION: result}), 303)
        redirect.raw_headers += [each for each in answer.raw_headers if each[0] in _ONE_TIME_HEADERS]
        answer.raw_headers = [each for each in answer.raw_headers if each[0] not in _ONE_TIME_HEADERS]
        self._results.put(result, (await self._asker(request), answer))
        return redirect

    async def _result(self, request: Request) -> Response | None:
        asker, page = self._results.get(request.query_params.get(RESULT_OPTION, "")) or (None, None)
        return _copy_of(page) if page and asker == await self._asker(request) else None

    async def _asker(self, request: Request) -> object:
        """Return what differs for anyone else, and for the same device once it is signed out."""
        visit = PublicVisit(request, self._site)
        holder = await run_in_threadpool(self._site.sign_in.session_holder, visit.session)
        return visit.proxy_user, visit.session if holder else ""


async def _captured(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> Response | None:
    """Return the app's answer. A download is sent on instead."""
    answer, parts, is_download = Response(), list[bytes](), False

    async def capture(message: Message) -> None:
        nonlocal is_download
        if message["type"] == "http.response.start":
            answer.status_code, answer.raw_headers = message["status"], list(message["headers"])
            is_download = "content-disposition" in Headers(raw=answer.raw_headers)
        if is_download:
            await send(message)
        else:
            parts.append(message.get("body", b""))

    await app(scope, receive, capture)
    answer.body = b"".join(parts)
    return None if is_download else answer


def _copy_of(answer: Response) -> Response:
    """Compression changes the headers that it is sent, and they have to serve again."""
    twin = Response(answer.body, answer.status_code)
    twin.raw_headers = list(answer.raw_headers)
    return twin


def _giving(body: bytes, receive: Receive) -> Receive:
    """Return a `receive` that gives the body, which has been read already, once more."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def give() -> Message:
        return unread.pop() if unread else await receive()

    return give


def _is_small_form(request: Request) -> bool:
    is_form = request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded")
    return is_form and has_small_body(request)


def _is_page(headers: Headers) -> bool:
    return headers.get("content-type", "").startswith("text/html")
