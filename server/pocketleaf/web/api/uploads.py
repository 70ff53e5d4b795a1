"""These routes take uploads by the tus protocol 1.0, with its creation, expiration and termination."""

import math
from base64 import b64decode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from email.utils import formatdate
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse, Response

from pocketleaf.content.text import clean
from pocketleaf.errors import BadInput, PocketleafError
from pocketleaf.library.writing import Content, uploads
from pocketleaf.library.writing.uploads import IfTaken, UploadState
from pocketleaf.model import LATEST_TIME
from pocketleaf.web.errors import status_of
from pocketleaf.web.streaming import read_upload
from pocketleaf.web.visit import Visit

VERSION = "1.0.0"
PIECE_TYPE = "application/offset+octet-stream"


def describe(visit: Visit) -> Response:
    return Response(None, 204, {"Tus-Version": VERSION, "Tus-Extension": "creation,expiration,termination"})


def _tus(handler: Callable[[Visit], Response]) -> Callable[[Visit], Awaitable[Response]]:
    """Check the protocol's version, and name it in every answer, even in an error."""

    async def respond(visit: Visit) -> Response:
        if visit.request.headers.get("tus-resumable") != VERSION:
            response: Response = JSONResponse(
                {"error": f"Send Tus-Resumable: {VERSION}."}, 412, {"Tus-Version": VERSION}
            )
        else:
            try:
                response = await run_in_threadpool(handler, visit)
            except PocketleafError as error:
                response = JSONResponse({"error": clean(str(error))}, status_of(error))
        response.headers.update({"Tus-Resumable": VERSION, "Cache-Control": "no-store"})
        return response

    return respond


@_tus
def create(visit: Visit) -> Response:
    described = visit.request.headers.get("upload-metadata", "")
    metadata = _parse_metadata(described)
    if not (metadata.get("folder") and metadata.get("filename")):
        raise BadInput("Upload-Metadata needs `folder`, which is SOURCE/PATH, and `filename`.")
    if (if_taken := metadata.get("if_taken") or IfTaken.REFUSE) not in list(IfTaken):
        raise BadInput(f"if_taken has to be one of: {', '.join(IfTaken)}.")
    state = uploads.create(
        visit.access,
        visit.access.readable.locate(metadata["folder"]).child(metadata["filename"]),
        _byte_count(visit, "Upload-Length"),
        modified=_parse_time(metadata["mtime"]) if metadata.get("mtime") else None,
        if_taken=IfTaken(if_taken),
        metadata=described,
    )
    return _answer(state, 201, {"Location": visit.urls.to(f"/api/v1/uploads/{state.upload.id}")})


@_tus
def carry_on(visit: Visit) -> Response:
    """Answer HEAD, PATCH or DELETE on an upload. A client that lacks a method names it in a header."""
    headers, wanted = visit.request.headers, visit.params["id"]
    method = headers.get("x-http-method-override", visit.request.method).upper()
    if method == "HEAD":
        state = uploads.state(visit.access, wanted)
        upload = state.upload
        return _answer(state, 200, {"Upload-Length": str(upload.size), "Upload-Metadata": upload.metadata})
    if method == "DELETE":
        uploads.cancel(visit.access, wanted)
        return Response(None, 204)
    if method != "PATCH":
        raise BadInput("An upload takes HEAD, PATCH and DELETE.")
    if headers.get("content-type") != PIECE_TYPE or headers.get("content-encoding", "identity") != "identity":
        return JSONResponse({"error": f"Send the bytes as they are, with Content-Type: {PIECE_TYPE}."}, 415)
    size = _byte_count(visit, "Content-Length") if "content-length" in headers else None
    piece = Content(read_upload(visit.request), size)
    return _answer(uploads.append(visit.access, wanted, _byte_count(visit, "Upload-Offset"), piece), 204, {})


def _answer(state: UploadState, status: int, headers: dict[str, str]) -> Response:
    headers |= {"Upload-Offset": str(state.offset), "Upload-Expires": formatdate(state.expires, usegmt=True)}
    if state.upload.finished:
        headers["Pocketleaf-Location"] = quote(str(state.location))
    return Response(None, status, headers)


def _byte_count(visit: Visit, header: str) -> int:
    text = visit.request.headers.get(header, "")
    if not (text.isascii() and text.isdecimal() and len(text) < 18):
        raise BadInput(f"{header} has to be a number of bytes.")
    return int(text)


def _parse_metadata(header: str) -> dict[str, str]:
    pairs = [pair.strip().partition(" ")[::2] for pair in header.split(",") if pair.strip()]
    with suppress(ValueError):
        metadata = {key: b64decode(value, validate=True).decode() for key, value in pairs}
        if len(metadata) == len(pairs):
            return metadata
    raise BadInput("Upload-Metadata has to name each key once, with a space and its UTF-8 value in Base64.")


def _parse_time(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(seconds := float(text)) and 0 <= seconds < LATEST_TIME:
            return seconds
    raise BadInput("mtime has to be the seconds since 1970.")
