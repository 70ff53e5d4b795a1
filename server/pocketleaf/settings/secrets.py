"""A secret is written in place, or as `{ env = "NAME" }` or `{ file = "PATH" }`."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pocketleaf.content.text import decode
from pocketleaf.settings import values

_MAX_BYTES = 64 * 1024
_BLANK_EDGES = re.compile(r"\A\s*[\r\n]|[\r\n]\s*\Z")


class SecretReader:
    """A SecretReader reads one source's secrets, and remembers their files so that those can be hidden."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.files: list[Path] = []

    def secret(self, value: Any) -> str:
        if not _is_reference(value):
            if not isinstance(value, str) or not value:
                raise ValueError('give "some text", { env = "VARIABLE" } or { file = "PATH" }')
            return value
        if "env" in value:
            if not (secret := os.environ.get(values.text(value["env"]))):
                raise ValueError(f"the variable {value['env']} is not set")
            return secret
        path = self.file(value["file"])
        try:
            with path.open("rb") as file:
                text = decode(file.read(_MAX_BYTES))
        except OSError as error:
            raise ValueError(f"{path} can't be read: {error.strerror}") from None
        # Blank lines around it go. A space on its own line may be part of a password.
        if not (secret := _BLANK_EDGES.sub("", text or "")):
            raise ValueError(f"{path} holds no text")
        return secret

    def path(self, value: Any) -> Path:
        return self._folder / values.path(value)

    def file(self, value: Any) -> Path:
        self.files.append(self.path(value))
        return self.files[-1]

    def options(self, value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise ValueError('give a table, such as { token = "cache" }')
        return {key: self._option(item) for key, item in value.items()}

    def _option(self, value: Any) -> Any:
        if _is_reference(value):
            return self.secret(value)
        return self.options(value) if isinstance(value, Mapping) else value


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from texts_in(item)


def _is_reference(value: Any) -> bool:
    return isinstance(value, Mapping) and value.keys() in ({"env"}, {"file"})
