"""A zip or tar archive, browsed like a folder."""

import re
from dataclasses import replace

from pocketleaf.content import decoding
from pocketleaf.content.documents import ARCHIVE_SUFFIXES
from pocketleaf.previews import render
from pocketleaf.previews.markup.matches import Marker
from pocketleaf.previews.paging import pager
from pocketleaf.previews.preview import Choice, Preview, View, Viewing

PAGE_ROWS = 100

_INCOMPLETE = "The list is not complete: the archive is cut off, or too long to read through."


def show(viewing: Viewing) -> View:
    folder = viewing.options.get("folder", "").strip("/")
    listing = decoding.run("archive.listing", viewing.file, folder=folder)
    if list(listing["files"].values()) == [None]:  # One compressed file, such as an old log.
        return render(replace(viewing, options={**viewing.options, "member": next(iter(listing["files"]))}))
    # Most archives wrap all they hold in one folder.
    if "folder" not in viewing.options and len(listing["folders"]) == 1 and not listing["files"]:
        folder = next(iter(listing["folders"]))
        listing = decoding.run("archive.listing", viewing.file, folder=folder)
    prefix, start = f"{folder}/" if folder else "", viewing.number("skip") or 0
    names = [(name, kind) for kind in ("folders", "files") for name in sorted(listing[kind], key=_natural)]
    page, location, marker = viewing.links.page, viewing.file.location, Marker(viewing.find)
    rows = [
        {
            "name": marker.text(name),
            "is_folder": kind == "folders",
            "amount": listing[kind][name],
            "url": page(location, **{"folder" if kind == "folders" else "member": prefix + name}),
        }
        for name, kind in names[start : start + PAGE_ROWS]
    ]
    parts = folder.split("/") if folder else []
    trail = [
        Choice(name, page(location, folder="/".join(parts[:at]) or "/"))
        for at, name in enumerate(["Top", *parts])
    ]
    return View(
        "previews/archive.html",
        {"rows": rows, "trail": trail if parts else []},
        notices=() if listing["complete"] else [_INCOMPLETE],
        pager=pager(viewing, "Names", start, len(rows), PAGE_ROWS, more=start + PAGE_ROWS < len(names)),
    )


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.casefold())


PREVIEW = Preview(ARCHIVE_SUFFIXES, show, unpacked_by="archive", signature=b"PK\3\4")
