"""This module sends a file's own bytes, and a folder as a zip."""

import re
import time
from collections.abc import Generator
from contextlib import suppress
from email.utils import formatdate, mktime_tz, parsedate_tz
from urllib.parse import quote

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response

from pocketleaf.content.file import File
from pocketleaf.content.media_types import media_type_of
from pocketleaf.library import archives, files
from pocketleaf.model import Location
from pocketleaf.previews.members import open_member
from pocketleaf.web.streaming import Download
from pocketleaf.web.visit import PublicVisit, Visit

# The file may be a hostile page: it runs no script, has no origin, and reaches no other site.
POLICY = "sandbox; default-src 'none'; img-src 'self' data:; media-src 'self'; style-src 'unsafe-inline'"
# With `nosniff`, no page can use a file of these types as its script, worker or stylesheet.
_SENT_AS_TEXT = ("javascript", "ecmascript", "/css")
MAX_NAMES_BYTES = 64 * 1024 * 1024
_ONE_RANGE = re.compile(r"\s*bytes\s*=\s*([0-9]{0,30})\s*-\s*([0-9]{0,30})\s*", re.IGNORECASE)


def send_file(visit: Visit) -> Response:
    return send(visit, files.open_consistent(visit.access, visit.location))


def send(visit: PublicVisit, file: File) -> Response:
    file = open_member(files.with_exact_version(file), visit.query.get("member", ""))
    received, tag = visit.request.headers, f'"{files.version_tag(file.node)}"'
    headers = {
        "ETag": tag,
        "Accept-Ranges": "bytes",
        "Content-Security-Policy": POLICY,
        "Content-Disposition": _disposition(file.location.name, download="download" in visit.query),
    }
    modified = int(file.node.time.timestamp())
    # Until its second is over, a time does not tell this version from the next.
    if time.time() >= modified + 1:
        headers["Last-Modified"] = formatdate(modified, usegmt=True)
    if not _is_expected_version(received, tag, modified):
        return JSONResponse({"error": f"{file.location.name} has changed. Download it from its start."}, 412)
    if _names_tag(received.get("if-none-match", ""), tag):
        return Response(status_code=304, headers=headers)

    unchanged = received.get("if-range", tag) in (tag, headers.get("Last-Modified"))
    part = parse_range(received.get("range", ""), file.size) if unchanged else None
    if part is None:
        status, part = 200, range(file.size)
    elif part:
        status, headers["Content-Range"] = 206, f"bytes {part.start}-{part.stop - 1}/{file.size}"
    else:
        error = {"error": f"The range is outside this file, which has {file.size} bytes."}
        return JSONResponse(error, 416, {"Content-Range": f"bytes */{file.size}"})
    headers["Content-Length"] = str(len(part))
    if visit.request.method == "HEAD":
        return Response(None, status, headers, _media_type(file.location))
    return Download(file.stream(part.start, part.stop), status, headers, _media_type(file.location))


def send_folder(visit: Visit) -> Response:
    """Send a folder, or what is selected in it. A form's `names`, parted by slashes, can be any number."""
    only = [name for name in (visit.form or visit.query).get("names", "").split("/") if name]
    return send_zip(visit.location, archives.zip_folder(visit.access, visit.location, only))


def send_zip(folder: Location, archive: Generator[bytes, None, None]) -> Response:
    return send_download(f"{folder.name}.zip", archive, "application/zip")


def send_download(name: str, chunks: Generator[bytes, None, None], media_type: str) -> Response:
    return Download(chunks, 200, {"Content-Disposition": _disposition(name, download=True)}, media_type)


def parse_range(header: str, size: int) -> range | None:
    """Return the bytes that a `Range` header asks for. An empty range can't be satisfied.

    None means the whole file, which is a valid answer to several ranges or to a malformed one.
    """
    match = _ONE_RANGE.fullmatch(header)
    if not match or not any(match.groups()):
        return None
    first, last = match.groups()
    if not first:
        return range(max(size - int(last), 0), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size) if last else size)


def _is_expected_version(received: Headers, tag: str, modified: int) -> bool:
    """Evaluate `If-Match`, or else `If-Unmodified-Since`, which is ignored unless it is a date."""
    if "if-match" in received:
        return _names_tag(received["if-match"], tag)
    since = parsedate_tz(received.get("if-unmodified-since", ""))
    with suppress(ValueError, OverflowError):
        return not since or modified <= mktime_tz(since)
    return True


def _names_tag(header: str, tag: str) -> bool:
    # A proxy that compresses marks the tag as weak.
    return any(one.strip().removeprefix("W/") in (tag, "*") for one in header.split(","))


def _media_type(location: Location) -> str:
    media_type = media_type_of(location.name) or "application/octet-stream"
    return "text/plain" if media_type.endswith(_SENT_AS_TEXT) else media_type


def _disposition(name: str, *, download: bool) -> str:
    return f"{'attachment' if download else 'inline'}; filename*=UTF-8''{quote(name, safe='')}"
