"""The service worker, what it is to save, and the pages that list what it has."""

import json

from starlette.responses import JSONResponse, Response

from pocketleaf.library import offline
from pocketleaf.web.assets import folder
from pocketleaf.web.visit import PublicVisit, Visit

# In the order that they build on each other.
_WORKER_FILES = ("worker/network.js", "worker/copies.js", "worker/outbox.js", "sw.js")


def send_service_worker(visit: PublicVisit) -> Response:
    """The version makes its bytes differ with each release, which is what has a browser replace it."""
    assets = visit.site.assets
    facts = {
        "VERSION": assets.version,
        "LIMIT_BYTES": visit.site.settings.offline_mb << 20,
        "ASSETS": ["app.js", *assets.names_in("lazy")],
    }
    lines = [f"const {name} = {json.dumps(value)};" for name, value in facts.items()]
    lines += [(folder("manifest") / name).read_text(encoding="utf-8") for name in _WORKER_FILES]
    headers = {"Content-Security-Policy": "default-src 'self'"}
    return Response("\n".join(lines), headers=headers, media_type="text/javascript")


def send_plan(visit: PublicVisit) -> Response:
    """Signed out is an answer here, not an error: it is how a device learns to drop its copies."""
    if not (access := visit.find_access()) or access.token:
        return JSONResponse({"reader": None})
    urls, pages = visit.urls, list[dict[str, object]]()
    if visit.site.settings.offline_mb:
        pages.append({"url": urls.to("/"), "version": ""})
        if writable := sorted(access.writable):
            pages.append({"url": urls.to("/capture"), "version": "/".join(writable)})
        for page in offline.pinned(access):
            url = urls.folder(page.location) if page.folder else urls.page(page.location)
            pages.append({"url": url, "version": page.version, "pinned": True})
    return JSONResponse(
        {"reader": offline.reader(access), "version": visit.site.assets.version, "pages": pages}
    )


def show_away(visit: PublicVisit) -> Response:
    return visit.render("offline/away.html")


def show_saved(visit: Visit) -> Response:
    return visit.render("offline/saved.html")
