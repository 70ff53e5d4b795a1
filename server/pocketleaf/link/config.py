"""The link keeps its settings, its token and a note of what it has sent in `~/.pocketleaf`."""

from __future__ import annotations

import json
import os
import socket
import sys
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from pocketleaf.agents.installer import save_files
from pocketleaf.link.hook import OWN_FOLDER
from pocketleaf.settings.agent_folders import AGENT_FOLDERS

SCRIPT_FILE = Path(OWN_FOLDER, "link.py")
CONFIG_FILE = Path(OWN_FOLDER, "link.json")
PROGRESS_FILE = Path(OWN_FOLDER, "link-progress.json")
# Each line has a path that the server was told to drop, and how.
DROPPED_FILE = Path(OWN_FOLDER, "link-dropped.jsonl")
# While it exists, nothing is written.
READ_ONLY_FILE = Path(OWN_FOLDER, "read-only")
# The name has a backup or a source that holds this folder treat the file as a secret.
TOKEN_FILE = Path(OWN_FOLDER, ".env.link")
# Python keeps what it has compiled only of a file that is imported. That halves the hook's time.
IMPORT_LINK = "import os, sys; sys.path.append(os.path.dirname(sys.argv.pop(1))); import link"
# A service does not get the shell's variables, so these are saved.
_VARIABLES = ("SSL_CERT_FILE", *(each.variable for each in AGENT_FOLDERS if each.variable))

# It starts with the time of modification in nanoseconds, and the size.
Stamp = tuple[int, ...]


class LinkError(Exception):
    """Its message is for the person, and names the cause."""


class Checkout(NamedTuple):
    """A project's top folder differs from its repository if it is a worktree."""

    top: str
    repository: str
    remote: str


class Config:
    """Making it reads the saved settings, and sets the saved variables that are not set already."""

    def __init__(self) -> None:
        try:
            saved = _read_json(CONFIG_FILE)
            self.url: str = saved.get("url", "")
            # The agents whose settings were changed.
            self.agents: list[str] = saved.get("agents", [])
            os.environ.update({**saved.get("environment", {}), **os.environ})
        except (AttributeError, TypeError, ValueError) as error:
            raise LinkError(f"{CONFIG_FILE} can't be read ({error}). Mend it, or delete it.") from None
        self.environment = {name: os.environ[name] for name in _VARIABLES if os.environ.get(name)}

    def save(self, token: str) -> None:
        save_files({CONFIG_FILE: json.dumps(vars(self), indent=2) + "\n", TOKEN_FILE: token})


class Progress:
    """Making it reads what was saved. Without that, every file is compared with the server's again."""

    def __init__(self) -> None:
        # Tells the server that it is still the same computer, also under another host name.
        self.machine = sha256(ascii((socket.gethostname(), OWN_FOLDER)).encode()).hexdigest()
        # For each file that the server got: its stamp then, its SHA-256, and when it was modified.
        self.sent: dict[str, tuple[Stamp, str, float]] = {}
        # The folder in which each conversation was started, by its `conversation_key`.
        self.working_folders: dict[str, str] = {}
        # What each of those was when it was last seen under Git. A worktree is deleted after use.
        self.checkouts: dict[str, Checkout] = {}
        with suppress(AttributeError, LookupError, TypeError, ValueError):
            saved, one = _read_json(PROGRESS_FILE), sys.intern
            self.machine = str(saved["machine"])
            self.sent = {
                one(path): (tuple(stamp), one(sha), at) for path, (stamp, sha, at) in saved["sent"].items()
            }
            self.working_folders = {one(key): one(name) for key, name in saved["working_folders"].items()}
            self.checkouts = {one(name): Checkout(*each) for name, each in saved["checkouts"].items()}

    def save(self, doubted: Iterable[str]) -> None:
        """The `doubted` files are saved without their stamps, so that the next start compares them."""
        unstamped = {path: ((), "", self.sent[path][2]) for path in doubted if path in self.sent}
        save_files({PROGRESS_FILE: json.dumps({**vars(self), "sent": {**self.sent, **unstamped}})})


def note_dropped(path: str, query: dict[str, Any]) -> None:
    with suppress(OSError):
        DROPPED_FILE.touch(0o600)
        with open(DROPPED_FILE, "a") as file:
            file.write(json.dumps([path, query]) + "\n")


def dropped_among(paths: set[str]) -> dict[str, dict[str, Any]]:
    found = {}
    with suppress(OSError), open(DROPPED_FILE, "rb") as file:
        for line in file if paths else ():
            with suppress(TypeError, ValueError):
                path, query = json.loads(line)
                if path in paths:
                    found[path] = dict(query)
    return found


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}
