"""This page compares a conflict copy with its original, and keeps one of the two."""

from contextlib import suppress

from starlette.responses import Response

from pocketleaf.content.editable import changed_runs, with_plain_ends
from pocketleaf.content.file import File
from pocketleaf.errors import BadInput, NotFound
from pocketleaf.filetypes.registry import type_by_name
from pocketleaf.library import files
from pocketleaf.library.status import wait_until_idle
from pocketleaf.library.writing import rivals
from pocketleaf.model import Location
from pocketleaf.storage.sync_conflicts import original_names
from pocketleaf.web.visit import Visit


def show_comparison(visit: Visit) -> Response:
    copy = files.open_file(visit.access, visit.location)
    location, original = _original(visit)
    mine, theirs = _text(copy), _text(original) if original else None
    sides = None
    if mine is not None and theirs is not None:
        sides = {"theirs": changed_runs(theirs, mine), "mine": changed_runs(mine, theirs)}
    return visit.render(
        "writing/sync_conflict.html",
        copy=copy,
        location=location,
        original=original,
        sides=sides,
        is_same=sides and mine == theirs,
        tags=[files.file_tag(each) if each else "" for each in (copy, original)],
    )


def settle(visit: Visit) -> Response:
    form, (original, _) = visit.form, _original(visit)
    if form.get("keep") not in ("original", "copy"):
        raise BadInput("keep has to be one of: original, copy.")
    seen = form.get("copy", ""), form.get("original", "")
    rivals.settle_conflict(visit.access, visit.location, original, seen, use_copy=form["keep"] == "copy")
    wait_until_idle(visit.access, 0.5)
    return visit.redirect(visit.urls.page(original))


def _original(visit: Visit) -> tuple[Location, File | None]:
    """Return where the original is or would be, and the file if it is there."""
    copy = visit.location
    if not (places := [copy.parent.child(name) for name in original_names(copy.name)]):
        raise NotFound(f"{copy.name} is not a conflict copy.")
    for place in places:
        with suppress(NotFound):
            return place, files.open_file(visit.access, place)
    return places[0], None


def _text(file: File) -> str | None:
    if file.text_is_partial or type_by_name(file.location).never_text or file.text is None:
        return None
    return with_plain_ends(file.text)
