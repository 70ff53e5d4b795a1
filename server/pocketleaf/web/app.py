"""The ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from anyio import to_thread
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware

from pocketleaf.errors import PocketleafError
from pocketleaf.library.core import Library
from pocketleaf.library.writing import unfinished
from pocketleaf.storage.concurrency import run_in_background
from pocketleaf.web import errors
from pocketleaf.web.routes import ROUTES
from pocketleaf.web.site import Site
from pocketleaf.web.transport.middleware import BasePath, Compression, SafetyHeaders
from pocketleaf.web.transport.proxy import Forwarded

# Handlers block on sources, so a stalled NAS must not be able to take every thread.
THREADS = 200


def create_app(library: Library) -> Starlette:
    app = Starlette(
        routes=ROUTES,
        middleware=[
            Middleware(Forwarded, library.settings.trusted_proxies, library.settings.auth_header),
            Middleware(BasePath, prefix=library.settings.base_path),
            Middleware(SafetyHeaders),
            Middleware(Compression),
        ],
        exception_handlers=dict.fromkeys((PocketleafError, HTTPException, Exception), errors.respond),
        lifespan=_lifespan,
    )
    # Its redirects name a scheme and a host, which behind a proxy are the wrong ones.
    app.router.redirect_slashes = False
    app.state.site = Site(library)
    return app


@asynccontextmanager
async def _lifespan(app: Starlette) -> AsyncIterator[None]:
    to_thread.current_default_thread_limiter().total_tokens = THREADS
    library = app.state.site.library
    for name, source in library.sources.items():
        if source.settings.writable:
            run_in_background(partial(unfinished.sweep, library, name))
    yield
