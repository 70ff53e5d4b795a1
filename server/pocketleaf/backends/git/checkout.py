"""A `Checkout` works out what Git would write for a blob, from a repository's attributes and settings."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from dulwich.attrs import AttributeValue, compile_gitattributes_patterns, match_path, parse_git_attributes
from dulwich.objects import ObjectID
from dulwich.repo import Repo

Attributes = Mapping[bytes, AttributeValue]

# These are left to Git. A filter is a program that the repository names, which is never run here.
_CONVERSIONS = (b"filter", b"ident", b"working-tree-encoding")
_LONE_LF = re.compile(rb"(?<!\r)\n")


class Checkout:
    def __init__(self, repository: Repo, path: bytes) -> None:
        self._repository = repository
        self._path = path
        self._config = repository.get_config_stack()
        default = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git/attributes")
        users = _rules(Path(os.fsdecode(self._setting(b"attributesFile")) or default).expanduser())
        self._defaults = match_path(compile_gitattributes_patterns(users), path)
        # dulwich expands no macros. Only these three files can define one.
        top = _rules(Path(repository.path, ".gitattributes"))
        rules = [*users, *top, *_rules(Path(repository.commondir(), "info/attributes"))]
        self._macros: dict[bytes, Attributes] = {b"binary": {b"text": False}}
        self._macros |= {name[6:]: values for name, values in rules if name.startswith(b"[attr]")}
        self._attributes = self._attributes_in(None)

    def needs_git(self, tree: ObjectID) -> bool:
        """Tell whether the file is converted in a way that only Git can do, now or in that commit's tree."""
        both = (self._attributes, self._attributes_in(tree))
        return any(attributes.get(name) for attributes in both for name in _CONVERSIONS)

    def with_line_ends(self, data: bytes) -> bytes:
        text, eol = self._attributes.get(b"text", self._attributes.get(b"crlf")), self._attributes.get(b"eol")
        autocrlf = self._setting(b"autocrlf").lower()
        converts_all = autocrlf in (b"true", b"yes", b"on", b"1")
        if text is False or (text is None and not eol and not converts_all):
            return data
        if not eol and text != b"input" and autocrlf != b"input":
            eol = b"crlf" if converts_all else self._setting(b"eol").lower()
        guessed = text == b"auto" or (text is None and b"eol" not in self._attributes)
        if eol != b"crlf" or (guessed and (b"\r" in data or b"\0" in data)):
            return data
        return _LONE_LF.sub(b"\r\n", data)

    def _attributes_in(self, tree: ObjectID | None) -> Attributes:
        found = self._defaults | self._repository.get_gitattributes(tree).match_path(self._path)
        for name, values in reversed(self._macros.items()):
            if found.get(name) is True:
                found |= values
        return found

    def _setting(self, name: bytes) -> bytes:
        with suppress(KeyError):
            return self._config.get(b"core", name)
        return b""


def _rules(file: Path) -> list[tuple[bytes, Attributes]]:
    with suppress(FileNotFoundError, NotADirectoryError), file.open("rb") as lines:
        return list(parse_git_attributes(lines))
    return []
