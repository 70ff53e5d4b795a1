"""Serves the service worker, the list of pages that it is to save, and the screens that show what it has."""

import json

from starlette.responses import JSONResponse, Response

from pocketleaf.library import offline
from pocketleaf.web.assets import folder, join_imports
from pocketleaf.web.visit import PublicVisit, Visit


def send_service_worker(visit: PublicVisit) -> Response:
    """Send the worker's modules as one classic script, which a browser replaces when its version changes."""
    settings = {
        "VERSION": visit.site.assets.version,
        "LIMIT_BYTES": visit.site.settings.offline_mb << 20,
        "ASSETS": visit.site.assets.offline_names(),
    }
    script = join_imports(folder("manifest").resolve() / "worker/main.js", set())
    script = script.replace("export const", "const").replace('"{{ settings }}"', json.dumps(settings))
    headers = {"Content-Security-Policy": "default-src 'self'"}
    return Response(script, headers=headers, media_type="text/javascript")


def send_plan(visit: PublicVisit) -> Response:
    """List the pages to save. Being signed out is no error here: it tells a device to drop its copies."""
    if not (access := visit.find_access()) or access.token:
        return JSONResponse({"reader": None})
    urls, pages = visit.urls, list[dict[str, object]]()
    if visit.site.settings.offline_mb:
        pages.append({"url": urls.to("/"), "version": ""})
        if writable := sorted(access.open_to_new_files):
            pages.append({"url": urls.to("/capture"), "version": "/".join(writable)})
        pages.append({"url": urls.to("/files/"), "version": offline.pins_version(access)})
        for page in offline.pinned(access):
            url = urls.folder(page.location) if page.folder else urls.page(page.location)
            pages.append({"url": url, "version": page.version, "pinned": True})
    return JSONResponse(
        {"reader": offline.reader(access), "version": visit.site.assets.version, "pages": pages}
    )


def show_away(visit: PublicVisit) -> Response:
    return visit.render("offline/no_connection.html")


def show_saved(visit: Visit) -> Response:
    return visit.render("offline/saved.html")
