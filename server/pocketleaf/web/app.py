"""This module puts the ASGI application together."""

import asyncio
import importlib
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from anyio import to_thread
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.types import ASGIApp

from pocketleaf.agents import hook
from pocketleaf.errors import PocketleafError
from pocketleaf.library.access import Access
from pocketleaf.library.core import Library
from pocketleaf.library.household.guests import ShareLinks
from pocketleaf.library.writing import temp_files, uploads
from pocketleaf.memory.learning.model.reflector import reflecting
from pocketleaf.memory.recall.log import RecallLog
from pocketleaf.memory.review import undo
from pocketleaf.notifications.notifier import notifying
from pocketleaf.storage.concurrency import run_in_background
from pocketleaf.web import errors
from pocketleaf.web.base_path import BasePath
from pocketleaf.web.middleware import Forwarded, with_compression, with_safety_headers
from pocketleaf.web.routes import ROUTES
from pocketleaf.web.site import Site
from pocketleaf.web.submissions import SentOnce

# Handlers block on sources, so a stalled NAS must not be able to take every thread.
THREADS = 200
# By then the first page has been served, and the first scan has had its start.
PRELOAD_SECONDS = 15
_EVERYDAY_TEMPLATES = re.compile("(parts|shell|recent|memory|search|diary|files|reader|entries|previews)/")


def create_app(library: Library) -> ASGIApp:
    site = Site(library.settings.without_secrets(), library.sign_in, ShareLinks(library))
    routes = [endpoint.bind(library, site) for endpoint in ROUTES]
    app = Starlette(
        routes=routes,
        middleware=[
            Middleware(Forwarded, library.settings.trusted_proxies, library.settings.auth_header),
            Middleware(BasePath, library.settings.base_path, routes),
            Middleware(with_compression),
            Middleware(SentOnce, site),
        ],
        exception_handlers=dict.fromkeys(
            (PocketleafError, HTTPException, Exception), partial(errors.respond, site)
        ),
        lifespan=partial(_lifespan, library, site),
    )
    # Its redirects name a scheme and a host, which behind a proxy are the wrong ones.
    app.router.redirect_slashes = False
    # It goes around the app, as the answer to an unexpected error passes none of the app's own middleware.
    return with_safety_headers(app)


@asynccontextmanager
async def _lifespan(library: Library, site: Site, app: Starlette) -> AsyncIterator[None]:
    to_thread.current_default_thread_limiter().total_tokens = THREADS
    access = Access.unrestricted(library)
    for name in access.writable:
        run_in_background(partial(temp_files.sweep, access, name))
    run_in_background(partial(uploads.sweep, access))
    run_in_background(partial(undo.take_back, access, undo.unfinished_decisions(access)))
    # An agent's first prompt may come at once.
    if access.tokens().all() or RecallLog(access.grant).is_in_use() or library.settings.agents:
        hook.warm_up(access)
    preloading = asyncio.get_running_loop().call_later(
        PRELOAD_SECONDS, run_in_background, partial(_preload, access, site)
    )
    with notifying(library), reflecting(library):
        yield
    preloading.cancel()


def _preload(access: Access, site: Site) -> None:
    """Load what would otherwise hold up someone's first search, first note and first look at a tab."""
    access.index.warm_up()
    for name in site.templates.list_templates(filter_func=lambda name: bool(_EVERYDAY_TEMPLATES.match(name))):
        site.templates.get_template(name)
    importlib.import_module("pocketleaf.rendering.prose")
