"""An SSH server's key is pinned at first contact, in a file under `host_keys/` in the data directory."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from pocketleaf.errors import BadInput
from pocketleaf.settings import urls


class HostKey(NamedTuple):
    algorithm: str
    fingerprint: str


class HostKeyPin:
    def __init__(self, url: str, data_dir: Path) -> None:
        host, port = urls.split(url).host_and_port()
        self.file = data_dir / "host_keys" / f"{quote(host.lower(), safe='')}_{port or 22}"
        self._offer = self.file.with_name(self.file.name + ".offered")

    @property
    def key(self) -> HostKey | None:
        return _read(self.file)

    @property
    def offered(self) -> HostKey | None:
        """Return the different key that the server showed last, while it waits to be accepted."""
        return _read(self._offer)

    def verify(self, key: HostKey) -> bool:
        """Pin the key if none is pinned yet, and tell whether it is the pinned one."""
        self.file.parent.mkdir(parents=True, exist_ok=True)
        # A link appears whole and only once, so two processes can't pin different keys.
        with tempfile.NamedTemporaryFile("w", dir=self.file.parent) as draft:
            print(*key, file=draft, flush=True)
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, self.file)
        if self.key == key:
            self._offer.unlink(missing_ok=True)
            return True
        self._offer.write_text(" ".join(key))
        return False

    def accept(self, fingerprint: str) -> None:
        """Pin the offered key, but only if it is still the one that the person was shown."""
        if not (offered := self.offered) or offered.fingerprint != fingerprint:
            raise BadInput("The server no longer offers that key. Scan the source again, and compare anew.")
        self._offer.replace(self.file)


def _read(file: Path) -> HostKey | None:
    try:
        algorithm, _, fingerprint = file.read_text(errors="replace").strip().partition(" ")
    except FileNotFoundError:
        return None
    return HostKey(algorithm, fingerprint)
