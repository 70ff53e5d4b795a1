"""Turns a file into what its page shows, with the view of its type in `filetypes`."""

import logging
from dataclasses import replace

from pocketleaf.content.note import MARKDOWN_SUFFIXES
from pocketleaf.errors import BadInput, NotFound, Offline, Refused, Unreadable
from pocketleaf.filetypes import code
from pocketleaf.filetypes.registry import type_of
from pocketleaf.previews import members
from pocketleaf.previews.encodings import legacy_encoding
from pocketleaf.rendering.view import Choice, View, ViewRequest

log = logging.getLogger(__name__)


def render(request: ViewRequest) -> View:
    """Return the file's view. A file that can't be shown gets one that says why."""
    member = members.describe(request)
    try:
        request = members.enter(_at_entry(request))
        if not request.file.size:
            raise Unreadable("This file is empty.")
        view = _show(request)
        return replace(view, member=member, encoding=view.encoding or legacy_encoding(request.file))
    except (BadInput, Offline, Refused, NotFound):
        raise
    except Unreadable as error:
        cause = str(error)
    except Exception:
        log.exception("The preview of %s failed", request.file.location)
        cause = "Its content is not what its name promises, or it is damaged."
    return replace(download_view(request, cause), member=member)


def download_view(request: ViewRequest, cause: str) -> View:
    """Return the view that says why a file is not shown, and offers its download."""
    download = request.urls.raw(request.file.location, download=1)
    return View("previews/fallback.html", {"cause": cause, "size": request.file.size, "download": download})


def _at_entry(request: ViewRequest) -> ViewRequest:
    """Turn the key of a search hit's entry, such as `page=3`, into the option that opens that part."""
    options = dict(request.options)
    name, _, value = options.pop("entry", "").partition("=")
    is_part = name in ("page", "sheet", "chapter", "byte")
    return replace(request, options={name: value} | options) if is_part else request


def _show(request: ViewRequest) -> View:
    file_type = type_of(request.file)
    if file_type.only_member and (member := file_type.only_member(request.file)):
        return render(replace(request, options={**request.options, "member": member}))
    if not file_type.view_name:
        return file_type.show(request)
    # A table or a tree can't open at a byte.
    at_byte = "byte" in request.options and request.file.location.suffix not in MARKDOWN_SUFFIXES
    source = at_byte or request.options.get("view") == "source"
    try:
        view = code.show(request) if source else file_type.show(request)
    except Unreadable as error:
        return replace(code.show(request), notices=[f"{error} It is shown as it is written."])
    page, location = request.urls.page, request.file.location
    own = view.choices or [Choice(file_type.view_name, page(location), not source)]
    return replace(view, choices=[*own, Choice("Source", page(location, view="source"), source)])
