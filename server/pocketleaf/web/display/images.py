"""This module writes the HTML of icons and thumbnails."""

import tomllib
from functools import cache
from pathlib import Path

from markupsafe import Markup

from pocketleaf.filetypes.registry import type_by_name
from pocketleaf.model import Entry, Location
from pocketleaf.rendering.view import FileUrls

_ICON_PATHS = tomllib.loads(Path(__file__).with_name("icons.toml").read_text(encoding="utf-8"))


@cache
def icon(name: str) -> Markup:
    """Return an inline SVG, which costs no request and takes the text's colour."""
    svg = Markup('<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="{}"/></svg>')
    return svg.format(_ICON_PATHS[name])


def thumbnail(
    urls: FileUrls, location: Location, changed: float, *, large: bool = False, many: bool = True
) -> Markup:
    """Return a file's thumbnail, if its type has one. Among `many`, a script loads the visible ones first."""
    if not type_by_name(location).draw:
        return Markup()
    url = urls.rendition(location, small=None if large else 1, v=round(changed * 1000))
    script = Markup(' data-needs="previews/thumbnails.js"') if many else ""
    return Markup('<img class="thumb" src="{}" alt="" loading="lazy"{}>').format(url, script)


def strip(urls: FileUrls, entries: list[Entry]) -> Markup:
    """Return the thumbnails of several entries as one picture."""
    first, *others = (entry.location for entry in entries)
    changed = round(sum(entry.changed for entry in entries) * 1000)
    url = urls.rendition(first, beside=list(map(str, others)), v=changed)
    return Markup('<img class="thumb joined" src="{}" alt="" loading="lazy">').format(url)
