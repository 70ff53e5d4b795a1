"""Makes the card that stands for an Obsidian Base, be it a file, an embed or a code block."""

from collections.abc import Sequence

from markupsafe import Markup

from pocketleaf.content import front_matter
from pocketleaf.content.vault import Vault
from pocketleaf.errors import Unreadable
from pocketleaf.model import Location


def views_of(text: str) -> list[str]:
    """Return the names of a Base's views. Raise `Unreadable` for another text that ends in `.base`."""
    fields = front_matter.as_yaml(text[: 4 * front_matter.MAX_HEADER_LENGTH])
    if text.strip() and fields.keys().isdisjoint(("views", "filters", "formulas", "properties")):
        raise Unreadable("This is not an Obsidian Base.")
    views = fields.get("views")
    names = (each.get("name") for each in views if isinstance(each, dict)) if isinstance(views, list) else ()
    return [name for name in names if isinstance(name, str) and name]


def card(name: str, views: Sequence[str], file: Location, vault: Vault | None) -> Markup:
    about = " · ".join(["Base", *views])
    html = Markup("<span><b>{}</b><small>{}</small></span>").format(name, about)
    if url := vault and vault.app_url(file.path):
        return Markup('<a class="base" href="{}">{}<span>Open in Obsidian</span></a>').format(url, html)
    return Markup('<span class="base">{}</span>').format(html)
