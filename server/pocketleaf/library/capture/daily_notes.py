"""A diary line in a vault goes to the day's note, which is named and begun as the vault's settings say."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from pocketleaf.content.moment import format_moment
from pocketleaf.content.vault import DailyNotes, Vault
from pocketleaf.errors import BadInput, NotFound, Refused, Unreadable
from pocketleaf.library import files
from pocketleaf.library.access import Access
from pocketleaf.model import Location, SourceName

_VARIABLE = re.compile(
    r"\{\{ *(date|time|title|yesterday|tomorrow) *(?:([+-]\d{1,3})([dw]))? *(?::([^{}\n]+))?\}\}",
    re.IGNORECASE,
)


def folder_of(access: Access, source: SourceName, vault: Vault) -> Location:
    """Return where a vault's daily notes are. Its settings don't learn of a folder that was renamed here."""
    return files.followed(access, Location(source, vault.outer((vault.daily_notes or DailyNotes()).folder)))


def vault_with_folder(access: Access, folder: Location) -> Vault | None:
    vault = access.catalog.links.resolver(folder.source).vault_of(folder)
    return vault if vault and folder_of(access, folder.source, vault) == folder else None


def note_for(access: Access, folder: Location, vault: Vault, at: datetime) -> tuple[Location, str]:
    """Return the day's note, and the text that it starts with if it is new."""
    settings = vault.daily_notes or DailyNotes()
    name = format_moment(at, settings.name_format).strip("/ ").removesuffix(".md")
    try:
        note = folder.child(f"{name}.md")
    except BadInput:
        raise BadInput(
            f"The vault's format for daily notes, {settings.name_format}, gives no file name."
        ) from None

    def value(found: re.Match[str]) -> str:
        variable = found[1].lower()
        days = int(found[2] or 0) * (7 if (found[3] or "").lower() == "w" else 1)
        when = at + timedelta(days + {"yesterday": -1, "tomorrow": 1}.get(variable, 0))
        usual = "HH:mm" if variable == "time" else settings.name_format.rpartition("/")[2]
        return note.stem if variable == "title" else format_moment(when, (found[4] or usual).strip())

    return note, _VARIABLE.sub(value, _template(access, folder.source, vault))


def _template(access: Access, source: SourceName, vault: Vault) -> str:
    """Return the text of the template. One that is missing must not keep a thought from being saved."""
    if not (vault.daily_notes and (name := vault.daily_notes.template.removesuffix(".md"))):
        return ""
    file = Location(source, vault.outer(f"{name}.md"))
    found = access.catalog.links.resolver(source).resolve(name, file, by_name=True)
    with suppress(NotFound, Refused, Unreadable):
        template = files.open_file(access, found or files.followed(access, file))
        # The new note would keep the letters of a wrong guess for good.
        if not template.legacy_encoding or template.legacy_encoding.is_chosen:
            return template.text or ""
    return ""
