"""The small pictures in lists."""

from markupsafe import Markup

from pocketleaf.model import Location
from pocketleaf.previews.preview import Links
from pocketleaf.previews.registry import has_thumbnail


def thumbnail(urls: Links, location: Location, changed: float, *, large: bool = False) -> Markup:
    """Nothing for a type of file that has none."""
    if not has_thumbnail(location):
        return Markup()
    url = urls.rendition(location, small=None if large else 1, v=round(changed * 1000))
    return Markup('<img class="thumb" src="{}" alt="" loading="lazy" data-needs="thumbnails.js">').format(url)
