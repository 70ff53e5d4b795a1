"""Turns a handler into a route that checks the origin and the sign-in before anything else."""

import inspect
from collections.abc import Awaitable, Callable

from starlette.concurrency import run_in_threadpool
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pocketleaf.errors import Refused
from pocketleaf.web import guards
from pocketleaf.web.visit import Visit

Handler = Callable[[Visit], Response] | Callable[[Visit], Awaitable[Response]]
MAX_FORM_BYTES = 64 * 1024
# Screens can pair a device, add a source or make a token, any of which would widen its rights.
_FOR_LIMITED_TOKENS = ("/api/", "/raw/", "/mcp")


class _AnyName(PathConvertor):
    # Starlette's own stops at a line break, which a file's name may hold.
    regex = r"[\s\S]*"


register_url_convertor("any", _AnyName())


def route(
    path: str,
    handler: Handler,
    method: str = "GET",
    *,
    public: bool = False,
    in_person: bool = False,
    owner: bool = False,
    saved: bool = False,
    max_body: int | None = MAX_FORM_BYTES,
) -> Route:
    """A plain handler gets a thread and its form. An async one reads the body itself.

    `in_person` turns tokens away. `owner` does too, and everyone but the owner.
    A `saved` page may be kept on the device, for reading offline.
    """

    def admit(visit: Visit) -> None:
        guards.check_origin(visit.request, visit.library)
        if not public:
            access = visit.access
            if not path.startswith(_FOR_LIMITED_TOKENS):
                access.require_unlimited()
        if (in_person or owner) and guards.bearer_token(visit.request):
            raise Refused("A token can't do this. Sign in with a browser.")
        if owner:
            visit.access.require_owner()

    def handle(visit: Visit) -> Response:
        response = handler(visit)
        assert isinstance(response, Response)
        return response

    def admit_and_handle(visit: Visit) -> Response:
        admit(visit)
        return handle(visit)

    async def endpoint(request: Request) -> Response:
        visit = Visit(request)
        visit.may_be_saved = saved and visit.site.settings.offline_mb > 0
        if inspect.iscoroutinefunction(handler):
            await run_in_threadpool(admit, visit)
            response: Response = await handler(visit)
            return response
        if method == "GET":
            return await run_in_threadpool(admit_and_handle, visit)
        await run_in_threadpool(admit, visit)
        async with request.form(max_files=0, max_part_size=max_body or MAX_FORM_BYTES) as form:
            visit.form = {name: str(value) for name, value in form.items()}
        return await run_in_threadpool(handle, visit)

    return Route(path, endpoint, methods=[method], name=handler.__name__, max_body_size=max_body)
