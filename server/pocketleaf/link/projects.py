"""These functions find the projects that conversations name, and what belongs to one that is left out."""

from __future__ import annotations

import configparser
import json
import os
import re
from contextlib import suppress
from pathlib import Path

from pocketleaf.link.config import Checkout
from pocketleaf.link.hook import composed, lies_in
from pocketleaf.settings.agent_folders import OUTSIDE_HOME

_WORKING_FOLDER = re.compile(rb'"cwd"\s*:\s*("(?:[^"\\\n]|\\.)+")')
_SEARCHED_BYTES = 4 << 20
_HOME = re.compile(r"/(?:home|Users)/[^/]+/")
_ENCODED_HOME = re.compile(r"-(?:home|Users)-[^-]+-")
CLAUDE_PROJECT = re.compile(r"\.claude/projects/([^/]+)/")
_GEMINI_PROJECT = re.compile(r"\.gemini/tmp/[^/]+/")


def is_transcript(path: str) -> bool:
    return path.endswith((".json", ".jsonl", ".zst"))


def working_folder(file: str) -> str:
    """Return the folder that a transcript or Gemini CLI's `.project_root` names first, if it names one."""
    with suppress(OSError, ValueError), open(file, "rb") as stream:
        if file.endswith(".project_root"):
            return stream.read(4096).decode().strip()
        while stream.tell() < _SEARCHED_BYTES and (line := stream.readline(_SEARCHED_BYTES)):
            if found := _WORKING_FOLDER.search(line):
                return str(json.loads(found[1]))
    return ""


def on_this_computer(folder: str) -> str:
    """Return a working folder, or if that is in a former home folder, the same place in the present one."""
    former = _HOME.match(folder)
    moved = Path.home() / folder[former.end() :] if former else None
    return str(moved) if moved and not os.path.exists(folder) and os.path.isdir(moved) else folder


def decode_folder(name: str) -> str:
    """Return the one folder that Claude Code would give this name. Its memory outlasts its conversations."""
    drive, _, rest = name.lower().partition("-")
    found = _with_name(f"{drive.upper()}:/" if drive else "/", rest[1:] if drive else rest)
    if not found and (former := _ENCODED_HOME.match(name)):
        found = _with_name(str(Path.home()), name[former.end() :].lower())
    return found[0] if len(found) == 1 else ""


def _with_name(folder: str, rest: str) -> list[str]:
    found = []
    with suppress(OSError):
        for name in os.listdir(folder) if os.path.isabs(folder) else ():
            inner, encoded = os.path.join(folder, name), _encoded(name)
            if rest == encoded and os.path.isdir(inner):
                found.append(os.path.normpath(inner))
            elif rest.startswith(f"{encoded}-"):
                found += _with_name(inner, rest[len(encoded) + 1 :])
    return found


def checkout_of(folder: str, known: dict[str, Checkout]) -> Checkout | None:
    """Return the project of a working folder, as it was if it has gone. `known` is `Progress.checkouts`."""
    if not (top := _project_top(Path(folder))):
        return known.get(folder)
    git = _git_folder(top)
    found = Checkout(str(top), str(git.parent if git.name == ".git" else top), _remote_of(top))
    if os.path.exists(git):
        known[folder] = found
    return known.get(folder, found)


def _project_top(folder: Path) -> Path | None:
    """Return the repository around a working folder, or else that folder. A home folder is no project."""
    # Agents name a home folder that is a link by where it leads.
    homes = {each for home in (Path.home(), Path.home().resolve()) for each in (home, *home.parents)}
    inside = [each for each in (folder, *folder.parents) if each not in homes]
    with suppress(OSError, ValueError):
        if inside and folder.is_absolute() and ".." not in folder.parts:
            top = next((each for each in inside if (each / ".git").exists()), folder)
            return top if top.is_dir() and top != top.parent else None
    return None


def _remote_of(top: Path) -> str:
    """Return the address of `origin`, or else of the first remote, without any login in it."""
    config = configparser.RawConfigParser(strict=False, allow_no_value=True)
    with suppress(configparser.Error, ValueError):
        config.read(_git_folder(top) / "config", encoding="utf-8-sig")
    remotes = [name for name in config if name.startswith("remote ") and config[name].get("url")]
    url = config[min(remotes, key=lambda name: name != 'remote "origin"')]["url"] if remotes else ""
    return re.sub(r"(?<=://).*@|[?#].*", "", url.strip('"'))


def path_on_server(folder: Path) -> str:
    with suppress(ValueError):
        return folder.relative_to(Path.home()).as_posix()
    return f"{OUTSIDE_HOME}/{folder.as_posix().lstrip('/')}"


def path_on_disk(path: str) -> Path:
    top, _, rest = path.partition("/")
    return Path("/", rest) if top == OUTSIDE_HOME else Path.home() / path


class LeftOut:
    """It tells which of the agents' files belong to these folders. `named` is `Progress.working_folders`."""

    def __init__(
        self, folders: list[str], named: dict[str, str], checkouts: dict[str, Checkout | None]
    ) -> None:
        self.folders = folders
        self._named = named
        # The working folders that lie in one of them, or in a worktree of one.
        self.excluded = {
            folder
            for folder, checkout in checkouts.items()
            if lies_in(folder, folders) or (checkout and lies_in(checkout.repository, folders))
        }
        spellings = (os.path.abspath, os.path.realpath)
        self._encoded = {_encoded(spell(each)) for each in (*folders, *self.excluded) for spell in spellings}
        # Claude Code shortens a long name, so its conversations are asked too.
        self._encoded |= {
            claude[1].lower()
            for key, folder in named.items()
            if folder in self.excluded and (claude := CLAUDE_PROJECT.match(key))
        }
        self._known = {_encoded(each) for each in named.values()} - self._encoded

    def holds(self, path: str, file: str) -> bool:
        """Tell whether a file stays here. If its project can't be told, it does."""
        if not self.folders:
            return False
        folder = self._named.get(conversation_key(path))
        if folder in self.excluded or lies_in(file, self.folders):
            return True
        if claude := CLAUDE_PROJECT.match(path):
            name = claude[1].lower()
            # `app-old` and `app/old` are encoded alike, so only a conversation can tell them apart.
            below = name not in self._known and name.startswith(tuple(f"{each}-" for each in self._encoded))
            return name in self._encoded or below
        if gemini := _GEMINI_PROJECT.match(path):
            folder = self._named.get(f"{gemini[0]}.project_root")
            return not folder or folder in self.excluded
        if is_transcript(path):
            return not folder
        # A database holds all projects, and Codex's memories and diaries say which folder they are about.
        is_summary = path.startswith((".codex/memories", ".claude/memory/", ".claude/diary/"))
        return path.endswith(".db") or (is_summary and self._is_named_in(file))

    def _is_named_in(self, file: str) -> bool:
        with suppress(OSError):
            text = composed(Path(file).read_bytes().decode(errors="replace")).lower()
            folders = (*self.folders, *self.excluded)
            return any(composed(os.path.abspath(each)).lower() in text for each in folders)
        return False


def conversation_key(path: str) -> str:
    """Return a name that stays when Codex moves or compresses a transcript, which can't be read then."""
    return (path.rpartition("/")[2] if path.startswith(".codex/") else path).removesuffix(".zst")


def _encoded(folder: str) -> str:
    """Return what Claude Code calls a working folder in `projects/`."""
    # JavaScript counts an emoji as two characters.
    return re.sub(r"[^A-Za-z0-9]", "-", re.sub("[\U00010000-\U0010ffff]", "--", composed(folder))).lower()


def _git_folder(top: Path) -> Path:
    git = top / ".git"
    # A worktree or a submodule has a file that leads there.
    with suppress(OSError, ValueError):
        git = top / git.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        git = git / (git / "commondir").read_text(encoding="utf-8").strip()
    return Path(os.path.normpath(git))
