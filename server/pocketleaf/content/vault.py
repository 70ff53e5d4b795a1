"""A vault is a folder of notes that Obsidian or Logseq looks after. This module reads its settings."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any
from urllib.parse import quote, unquote, urlencode

from pocketleaf.content.text import clean
from pocketleaf.model import Location, fold_path

# Returns the text of a file, by its path from the vault's top. It is empty if there is none.
ReadText = Callable[[str], str]

_EDN_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|;[^\n]*')
_UNFIT_FOR_FILE_NAMES = re.compile(r'[<>:"\\|?*#]')
# Logseq writes dates as date-fns does, whose letters for years, days and weekdays differ from Moment's.
_AS_MOMENT = {"yyyy": "YYYY", "yy": "YY", "dd": "DD", "do": "Do", "d": "D", "EEEE": "dddd"}


class App(StrEnum):
    OBSIDIAN = "Obsidian"
    LOGSEQ = "Logseq"


@dataclass(frozen=True)
class DailyNotes:
    """These settings say where a day's note is. Paths start at the vault's top."""

    folder: str = ""
    # In the letters of Moment.js. Slashes make folders.
    name_format: str = "YYYY-MM-DD"
    template: str = ""
    # What links call a day's note, if that is not its file's name.
    title_format: str = ""


@dataclass(frozen=True)
class Vault:
    app: App
    # Its top folder in the source.
    path: str
    # What Obsidian calls it. A guest is not told.
    name: str = ""
    strict_line_breaks: bool = False
    # Each is the start of a path, or a regular expression between slashes.
    excluded: tuple[str, ...] = ()
    # None if the vault has no settings for them.
    daily_notes: DailyNotes | None = None
    # Where a note is made for a link that leads nowhere. None is beside the note with the link.
    new_notes: str | None = ""
    markdown_links: bool = False
    # What stands for the slash of a Logseq page's name in its file's name.
    slash: str = ""

    def holds(self, path: str) -> bool:
        return not self.path or f"{path}/".startswith(f"{self.path}/")

    def inner(self, path: str) -> str:
        """Turn a path in the source into one from the vault's top."""
        return path.removeprefix(self.path).lstrip("/")

    def outer(self, path: str) -> str:
        return f"{self.path}/{path}".strip("/")

    def excludes(self, path: str) -> bool:
        return any(_matches(pattern, self.inner(path)) for pattern in self.excluded)

    def app_url(self, path: str) -> str:
        """Return the address that opens a file in Obsidian, on a device that has the vault."""
        if self.app is not App.OBSIDIAN or not self.name:
            return ""
        return "obsidian://open?" + urlencode({"vault": self.name, "file": self.inner(path)}, quote_via=quote)

    def page_name(self, location: Location) -> str:
        """Return what links call a note, going by its file's name alone."""
        return unquote(location.stem.replace(self.slash, "/")) if self.slash else location.stem

    def file_stems(self, page: str) -> list[str]:
        """Return the names, without an ending, that Logseq may have given the file of a page."""
        safe = _UNFIT_FOR_FILE_NAMES.sub(lambda found: quote(found[0]), page)
        slashes = ("___", "%2F") if self.slash == "___" else ("%2F", ".")
        return list(dict.fromkeys(name.replace("/", slash) for name in (safe, page) for slash in slashes))


def is_logseq(vault: Vault | None) -> bool:
    return vault is not None and vault.app is App.LOGSEQ


def innermost(vaults: Iterable[Vault], path: str) -> Vault | None:
    return max((each for each in vaults if each.holds(path)), key=lambda each: len(each.path), default=None)


def obsidian_vault(path: str, name: str, read: ReadText) -> Vault:
    app, daily = _json(read(".obsidian/app.json")), read(".obsidian/daily-notes.json")
    filters = app.get("userIgnoreFilters")
    given = _json(daily)
    daily_notes = DailyNotes(
        _folder(given.get("folder")),
        _text(given.get("format")) or DailyNotes.name_format,
        _folder(given.get("template")),
    )
    new_notes = {"current": None, "folder": _folder(app.get("newFileFolderPath"))}
    return Vault(
        App.OBSIDIAN,
        path,
        name,
        strict_line_breaks=app.get("strictLineBreaks") is True,
        excluded=tuple(filter(None, map(_text, filters))) if isinstance(filters, list) else (),
        daily_notes=daily_notes if daily else None,
        new_notes=new_notes.get(_text(app.get("newFileLocation")), ""),
        markdown_links=app.get("useMarkdownLinks") is True,
    )


def logseq_graph(path: str, name: str, read: ReadText) -> Vault:
    config = _EDN_TOKEN.sub(lambda token: token[0] * token[0].startswith('"'), read("logseq/config.edn"))

    def setting(key: str, default: str = "") -> str:
        found = re.search(rf'{key}\s+"([^"]+)"', config)
        return found[1] if found else default

    hidden = re.search(r":hidden\s+\[([^\]]*)\]", config)
    daily_notes = DailyNotes(
        _folder(setting(":journals-directory", "journals")),
        _as_moment(setting(":journal/file-name-format", "yyyy_MM_dd")),
        title_format=_as_moment(setting(":journal/page-title-format", "MMM do, yyyy")),
    )
    return Vault(
        App.LOGSEQ,
        path,
        name,
        excluded=tuple(re.findall(r'"/?([^"]+)"', hidden[1])) if hidden else (),
        daily_notes=None if re.search(r":feature/enable-journals\?\s+false", config) else daily_notes,
        new_notes=_folder(setting(":pages-directory", "pages")),
        slash="___" if re.search(r":file/name-format\s+:triple-lowbar", config) else ".",
    )


def _matches(pattern: str, path: str) -> bool:
    if len(pattern) <= 2 or not pattern[0] == pattern[-1] == "/":
        return fold_path(path).startswith(fold_path(pattern))
    import regex  # Unlike `re`, it can give up on a pattern that would run for hours.

    try:
        return bool(regex.search(pattern[1:-1], path, regex.IGNORECASE, timeout=0.05))
    except (regex.error, TimeoutError):
        return False


def _json(text: str) -> dict[str, Any]:
    try:
        value = clean(json.loads(text))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""


def _folder(value: object) -> str:
    return "/".join(part for part in _text(value).replace("\0", "").split("/") if part not in ("", ".", ".."))


def _as_moment(letters: str) -> str:
    return re.sub(r"yyyy|yy|dd|do|d|E+", lambda found: _AS_MOMENT.get(found[0], "ddd"), letters)
