"""Previews turn a file into what its page shows. A preview is one file and one name in `PREVIEWS`."""

import logging
from dataclasses import replace
from functools import cache
from importlib import import_module

from pocketleaf.errors import NotFound, Offline, Refused, Unreadable
from pocketleaf.model import Location
from pocketleaf.previews.preview import Choice, Preview, View, Viewing

log = logging.getLogger(__name__)

PREVIEWS = (
    "image",
    "markdown",
    "text",
)


def preview_of(location: Location) -> Preview:
    """What no preview claims is shown as code, if it is text at all."""
    return _by_suffix().get(location.suffix) or _load("code")


def render(viewing: Viewing) -> View:
    """Always a view: a file that can't be shown gets one that says why and offers the download."""
    try:
        if not viewing.file.size:
            raise Unreadable("This file is empty.")
        return _show(preview_of(viewing.file.location), viewing)
    except (Offline, Refused, NotFound):
        raise
    except Unreadable as error:
        cause = str(error)
    except Exception:
        log.exception("The preview of %s failed", viewing.file.location)
        cause = "Its content is not what its name promises, or it is damaged."
    download = viewing.links.raw(viewing.file.location, download=1)
    return View("previews/fallback.html", {"cause": cause, "file": viewing.file, "download": download})


def _show(preview: Preview, viewing: Viewing) -> View:
    if not preview.label:
        return preview.show(viewing)
    source = viewing.options.get("view") == "source"
    try:
        view = (_load("code") if source else preview).show(viewing)
    except Unreadable as error:
        return replace(_load("code").show(viewing), notices=[f"{error} It is shown as it is written."])
    page, location = viewing.links.page, viewing.file.location
    choices = [
        Choice(preview.label, page(location), not source),
        Choice("Source", page(location, view="source"), source),
    ]
    return replace(view, choices=choices)


@cache
def _by_suffix() -> dict[str, Preview]:
    return {suffix: preview for preview in map(_load, PREVIEWS) for suffix in preview.suffixes}


def _load(name: str) -> Preview:
    preview: Preview = import_module(f"{__name__}.{name}").PREVIEW
    return preview
