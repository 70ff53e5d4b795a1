"""The link keeps its settings, its token and a note of what it has sent in `~/.pocketleaf`."""

from __future__ import annotations

import json
import os
import socket
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

from pocketleaf.agents.installer import save_files
from pocketleaf.link.hook import OWN_FOLDER
from pocketleaf.settings.agent_folders import AGENT_FOLDERS

SCRIPT_FILE = Path(OWN_FOLDER, "link.py")
CONFIG_FILE = Path(OWN_FOLDER, "link.json")
PROGRESS_FILE = Path(OWN_FOLDER, "link-progress.json")
# The name has a backup or a source that holds this folder treat the file as a secret.
TOKEN_FILE = Path(OWN_FOLDER, ".env.link")
# A service does not get the shell's variables, so these are saved.
_VARIABLES = ("SSL_CERT_FILE", "GEMINI_CLI_HOME", *(each.variable for each in AGENT_FOLDERS if each.variable))

# It starts with the time of modification in nanoseconds, and the size.
Stamp = tuple[int, ...]


class LinkError(Exception):
    """Its message is for the person, and names the cause."""


@dataclass
class Config:
    url: str = ""
    read_only: bool = False
    environment: dict[str, str] = field(default_factory=dict)
    # The agents whose settings were changed.
    agents: list[str] = field(default_factory=list)

    @classmethod
    def load(cls) -> Config:
        """Read the saved settings, and set the saved variables that are not set already."""
        try:
            config = cls(**_read_json(CONFIG_FILE))
        except (TypeError, ValueError) as error:
            raise LinkError(f"{CONFIG_FILE} can't be read ({error}). Mend it, or delete it.") from None
        os.environ.update({**config.environment, **os.environ})
        config.environment = {name: os.environ[name] for name in _VARIABLES if os.environ.get(name)}
        return config

    def save(self, token: str) -> None:
        save_files({CONFIG_FILE: json.dumps(asdict(self), indent=2) + "\n", TOKEN_FILE: token})


@dataclass
class Progress:
    """Progress only saves work. Without it, every file is compared with the server's again."""

    # Tells the server that it is still the same computer, also under another host name.
    machine: str = field(
        default_factory=lambda: sha256(ascii((socket.gethostname(), OWN_FOLDER)).encode()).hexdigest()
    )
    # For each file that the server got: its stamp then, its SHA-256, and when it was modified.
    sent: dict[str, tuple[Stamp, str, float]] = field(default_factory=dict)
    # The folder in which each conversation was started, by its `conversation_key`.
    working_folders: dict[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls) -> Progress:
        try:
            saved = cls(**_read_json(PROGRESS_FILE))
            saved.sent = {path: (tuple(stamp), sha, at) for path, (stamp, sha, at) in saved.sent.items()}
            return saved
        except (AttributeError, TypeError, ValueError):
            return cls()

    def save(self) -> None:
        save_files({PROGRESS_FILE: json.dumps(vars(self))})


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}
