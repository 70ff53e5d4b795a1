"""What a folder's page shows of its content: its README, and its pictures as a grid."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from markupsafe import Markup

from pocketleaf.content.note import Note
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.filetypes.registry import is_picture
from pocketleaf.library import files, outages
from pocketleaf.library.folders import Child
from pocketleaf.model import Location
from pocketleaf.rendering.prose import Prose
from pocketleaf.rendering.view import ViewRequest
from pocketleaf.web.visit import Visit

README_NAMES = ("readme.md", "readme.markdown", "readme.txt", "readme")
README_LENGTH = 8000
GRID_FROM = 6


@dataclass(frozen=True)
class Readme:
    location: Location
    html: Markup


def shows_grid(visit: Visit, children: Sequence[Child]) -> bool:
    """As asked, else for a folder that is nearly all photos and films."""
    pictures = sum(is_picture(child.location) for child in children)
    mostly = pictures >= max(GRID_FROM, 0.8 * len(children))
    return visit.query.get("view", "grid" if mostly else "list") == "grid"


def readme(visit: Visit, folder: Location, children: Sequence[Child]) -> Readme | None:
    """Its beginning. It never keeps the folder from showing."""
    if not visit.access.catalog.progress.source(folder.source).online:
        return None
    source = visit.access.source(folder.source)
    named = partial(visit.access.catalog.tree.named, folder.source)
    listed = {child.node.name.lower(): child.location for child in children}
    for name in README_NAMES:
        found = listed.get(name) or next((other for other in named(name) if other.parent == folder), None)
        with suppress(NotFound, Offline, Refused):
            file = found and outages.call_with_deadline(source, partial(files.open_file, visit.access, found))
            if found and file and (text := file.text):
                prose = Prose(ViewRequest(file, visit.urls, files_named=named))
                if found.suffix in ("", ".txt"):
                    return Readme(found, prose.plain(text[:README_LENGTH]))
                return Readme(found, prose.markdown(Note.parse(text).body[:README_LENGTH]))
    return None
