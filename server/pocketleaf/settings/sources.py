"""The settings of one source."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from pocketleaf.errors import BadInput
from pocketleaf.settings import values

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*)://", re.IGNORECASE)
_NAME = re.compile(r"(?!\.\.?\Z)[^/\\\x00-\x1f\ud800-\udfff]{1,100}")


@dataclass(frozen=True)
class SourceSettings:
    name: str
    # A URL, or the absolute path of a local folder.
    url: str
    writable: bool = False
    ignore: tuple[str, ...] = ()
    # Seconds between scans; None leaves it to the scanner.
    poll: float | None = None

    @property
    def scheme(self) -> str:
        return _scheme(self.url)


def from_argument(argument: str) -> SourceSettings:
    """`[NAME=]PATH_OR_URL`, as given on the command line."""
    name, equals, url = argument.partition("=")
    if not equals or "/" in name or os.path.isdir(argument):
        name, url = "", argument
    url = values.checked(f"source {argument!r}", lambda value: _address(value, Path.cwd()), url)
    # A typo is likelier than an unplugged disk here. A source in the config file may start offline.
    if not _scheme(url) and not os.path.isdir(url):
        problem = "is a file; give the folder that holds it" if os.path.exists(url) else "does not exist"
        raise BadInput(f"source {url} {problem}.")
    return SourceSettings(_name(name or url.rstrip("/").rpartition("/")[2] or "root"), url)


def from_table(name: str, table: Any, folder: Path) -> SourceSettings:
    """A `[sources.NAME]` table. A relative path starts at `folder`, where the config file is."""
    prefix = f"sources.{name}."
    if not isinstance(table, Mapping) or "url" not in table:
        raise BadInput(f'{prefix}url is missing. Under [sources.{name}], add a line like url = "~/notes".')
    readers: dict[str, values.Reader] = {
        "url": lambda value: _address(value, folder),
        "writable": values.switch,
        "ignore": _patterns,
        "poll": values.seconds,
    }
    values.refuse_unknown(prefix, table, readers)
    given = {key: values.checked(prefix + key, readers[key], value) for key, value in table.items()}
    return SourceSettings(_name(name), **given)


def _scheme(url: str) -> str:
    return match[1].lower() if (match := _SCHEME.match(url)) else ""


def _address(value: Any, folder: Path) -> str:
    url = values.text(value).removeprefix("file://")
    return url if _scheme(url) else os.path.abspath(folder / values.path(url))


def _name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise BadInput(f"{name!r} can't be a source's name. Use up to 100 characters, without a slash.")
    return name


def _patterns(value: Any) -> tuple[str, ...]:
    patterns = values.texts(value)
    GitIgnoreSpec.from_lines(patterns)
    return patterns
