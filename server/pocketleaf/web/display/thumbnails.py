"""The small pictures in lists."""

from markupsafe import Markup

from pocketleaf.filetypes.registry import type_by_name
from pocketleaf.model import Entry, Location
from pocketleaf.rendering.view import FileUrls


def thumbnail(
    urls: FileUrls, location: Location, changed: float, *, large: bool = False, many: bool = True
) -> Markup:
    """Nothing for a type of file that has none. Among `many`, a script loads those on screen first."""
    if not type_by_name(location).draw:
        return Markup()
    url = urls.rendition(location, small=None if large else 1, v=round(changed * 1000))
    script = Markup(' data-needs="previews/thumbnails.js"') if many else ""
    return Markup('<img class="thumb" src="{}" alt="" loading="lazy"{}>').format(url, script)


def strip(urls: FileUrls, entries: list[Entry]) -> Markup:
    """Several thumbnails as one picture."""
    first, *others = (entry.location for entry in entries)
    changed = round(sum(entry.changed for entry in entries) * 1000)
    url = urls.rendition(first, beside=list(map(str, others)), v=changed)
    return Markup('<img class="thumb joined" src="{}" alt="" loading="lazy">').format(url)
