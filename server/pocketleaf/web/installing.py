"""Serves what makes the site an app: its assets, manifest and icons."""

import json

from starlette.responses import FileResponse, Response

from pocketleaf.errors import NotFound
from pocketleaf.web.assets import folder
from pocketleaf.web.visit import PublicVisit, Visit

_FOR_EVER = "public, max-age=31536000, immutable"


def send_asset(visit: PublicVisit) -> Response:
    asked = visit.params
    asset = visit.site.assets.get(asked["name"])
    if not asset:
        raise NotFound("There is no such asset.")
    current = asked["version"] == visit.site.assets.version
    headers = {"Cache-Control": _FOR_EVER if current else "no-cache", "Vary": "Accept-Encoding"}
    if "gzip" in visit.request.headers.get("accept-encoding", ""):
        return Response(asset.gzipped, 200, headers | {"Content-Encoding": "gzip"}, asset.media_type)
    return Response(asset.content, 200, headers, asset.media_type)


def send_manifest(visit: PublicVisit) -> Response:
    """Send the manifest. Its addresses are relative, to suit any base path; only `id` can't be."""
    manifest = json.loads((folder("manifest") / "manifest.webmanifest").read_bytes())
    return Response(json.dumps(manifest | {"id": visit.urls.to("/")}), media_type="application/manifest+json")


def send_icon(visit: PublicVisit) -> Response:
    icons = {icon.name: icon for icon in (folder("manifest") / "icons").iterdir()}
    if visit.params["name"] not in icons:
        raise NotFound("There is no such icon.")
    return FileResponse(icons[visit.params["name"]], headers={"Cache-Control": "max-age=604800"})


def show_help(visit: Visit) -> Response:
    return visit.render("install.html")
