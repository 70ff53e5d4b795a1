"""Previews turn a file into what its page shows. `registry` says which shows what."""

import logging
from dataclasses import replace

from pocketleaf.errors import BadInput, NotFound, Offline, Refused, Unreadable
from pocketleaf.previews import members
from pocketleaf.previews.preview import Choice, Preview, View, Viewing
from pocketleaf.previews.registry import load, preview_of

log = logging.getLogger(__name__)


def render(viewing: Viewing) -> View:
    """Always a view: a file that can't be shown gets one that says why and offers the download."""
    member = members.describe(viewing)
    try:
        viewing = members.enter(_at_entry(viewing))
        if not viewing.file.size:
            raise Unreadable("This file is empty.")
        return replace(_show(preview_of(viewing.file), viewing), member=member)
    except (BadInput, Offline, Refused, NotFound):
        raise
    except Unreadable as error:
        cause = str(error)
    except Exception:
        log.exception("The preview of %s failed", viewing.file.location)
        cause = "Its content is not what its name promises, or it is damaged."
    download = viewing.links.raw(viewing.file.location, download=1)
    data = {"cause": cause, "file": viewing.file, "download": download}
    return View("previews/fallback.html", data, member=member)


def _at_entry(viewing: Viewing) -> Viewing:
    """A search hit names a page, sheet or chapter by its entry's key, such as `page=3`."""
    options = dict(viewing.options)
    name, _, value = options.pop("entry", "").partition("=")
    return (
        replace(viewing, options={name: value} | options) if name in ("page", "sheet", "chapter") else viewing
    )


def _show(preview: Preview, viewing: Viewing) -> View:
    if not preview.label:
        return preview.show(viewing)
    source = viewing.options.get("view") == "source"
    try:
        view = (load("code") if source else preview).show(viewing)
    except Unreadable as error:
        return replace(load("code").show(viewing), notices=[f"{error} It is shown as it is written."])
    page, location = viewing.links.page, viewing.file.location
    own = view.choices or [Choice(preview.label, page(location), not source)]
    return replace(view, choices=[*own, Choice("Source", page(location, view="source"), source)])
