"""An `Inventory` holds the files that may leave this computer, and notices when they change."""

from __future__ import annotations

import os
import re
import sys
import time
from pathlib import Path

from pocketleaf.link.config import Checkout, Progress, Stamp
from pocketleaf.link.hook import LEFT_OUT_FILE, left_out_folders, lies_in
from pocketleaf.link.projects import (
    CLAUDE_PROJECT,
    LeftOut,
    checkout_of,
    conversation_key,
    decode_folder,
    on_this_computer,
    path_on_disk,
    path_on_server,
    working_folder,
)
from pocketleaf.settings.agent_folders import AGENT_FOLDERS, PROJECT_FOLDER, AgentFolder, is_linked_path
from pocketleaf.settings.allow_list import SECRET_NAME, AllowList

# Other people's code has instruction files too.
_DEPENDENCIES = frozenset(("vendor", "third_party", "venv", ".venv", "site-packages"))
# A database goes as one snapshot, which holds what these do.
_LOGS = (".db-wal", ".db-journal")
# A folder's time may be too coarse to show a change that follows its listing this closely.
_CLOCK_STEP = 2
_JUNCTION = 0xA0000003
# The server takes only so many projects, and deleted worktrees add up.
_MAX_GONE_PROJECTS = 1000
_NAMES_FOLDER = re.compile(
    r"\.claude/projects/[^/]+/[^/]+\.jsonl|\.codex/.+\.jsonl|\.gemini/.+/\.project_root"
)


def stamp_of(file: str) -> Stamp:
    """Return numbers that change whenever the file or folder does, or none for one that is missing."""
    try:
        status = os.stat(file)
    except OSError:
        return ()
    stamp = status.st_mtime_ns, status.st_size, status.st_ctime_ns, status.st_ino
    return stamp + stamp_of(f"{file}-wal") if file.endswith(".db") else stamp


class _Folder:
    """It holds what a folder has that may be sent, or may lead to that. No link is among it."""

    def __init__(self, place: str, prefix: str, allowed: AllowList) -> None:
        self.place, self.prefix, self.allowed = place, prefix, allowed
        self._stamp: Stamp | None = None
        # Tells for each name whether it is a folder's.
        self.members = self._list()

    def has_changed(self) -> bool:
        return stamp_of(self.place) != self._stamp and self._list() != self.members

    def _list(self) -> dict[str, bool]:
        stamp = stamp_of(self.place)
        is_fresh = stamp and abs(time.time() - stamp[0] / 1e9) < _CLOCK_STEP
        self._stamp = None if is_fresh else stamp
        try:
            with os.scandir(self.place) as listing:
                return {each.name: each.is_dir() for each in listing if self._may_send(each)}
        except OSError:
            return {}

    def _may_send(self, member: os.DirEntry[str]) -> bool:
        name, is_folder = member.name, member.is_dir(follow_symlinks=False)
        if not (is_folder or member.is_file(follow_symlinks=False)) or name.endswith(_LOGS):
            return False
        # Windows has a second kind of link to a folder.
        if os.name == "nt" and getattr(member.stat(follow_symlinks=False), "st_reparse_tag", 0) == _JUNCTION:
            return False
        is_hidden = name == "node_modules" or SECRET_NAME.fullmatch(name)
        return not is_hidden and self.allowed.allows(self.prefix + name, folder=is_folder)


class Inventory:
    """Paths are those that files have on the server. It adds the folders that it learns of to `progress`."""

    def __init__(self, progress: Progress) -> None:
        # Where each lies on this computer.
        self.files: dict[str, str] = {}
        self.folders: dict[str, Path] = {}
        # The Git remote of each project.
        self.projects: dict[str, str] = {}
        self.stamps: dict[str, Stamp] = {}
        self._watched: list[_Folder] = []
        self._left_out_stamp = stamp_of(LEFT_OUT_FILE)
        self._named = named = progress.working_folders
        for agent in AGENT_FOLDERS:
            self._add_folder(agent.below_home, agent.locate(Path.home(), os.environ), agent)
        self._agents_folders = [str(each) for each in self.folders.values()]
        self._searched: dict[str, Stamp] = {}
        self._unnamed = [each for each in self.files.items() if not self._note_working_folder(*each)]
        projects = {each[0]: each[1] for each in map(CLAUDE_PROJECT.match, self.files) if each}
        for key, name in projects.items():
            if key not in named and (folder := decode_folder(name)):
                named[key] = folder
        checkouts = {each: checkout_of(each, progress.checkouts) for each in dict.fromkeys(named.values())}
        self._left_out = LeftOut(left_out_folders(), named, checkouts)
        shared = [each for name, each in checkouts.items() if each and name not in self._left_out.excluded]
        gone = [each for each in shared if not os.path.isdir(each.top)]
        for checkout in sorted({*shared} - {*gone[:-_MAX_GONE_PROJECTS]}):
            self._add_project(checkout)
        self.withheld = {path for path, file in self.files.items() if self._left_out.holds(path, file)}
        self.files = {path: file for path, file in self.files.items() if path not in self.withheld}
        self.look_at(list(self.files))

    def look_at(self, paths: list[str]) -> bool:
        """Bring the stamps of these files up to date, and tell whether any has changed."""
        files = self.files
        stamps = {path: stamp_of(files[path]) for path in paths if path in files}
        has_changed = not stamps.items() <= self.stamps.items()
        self.stamps.update(stamps)
        return has_changed

    def modified(self, path: str) -> float:
        stamp = self.stamps[path]
        return stamp[0] / 1e9 if stamp else 0

    def is_outdated(self) -> bool:
        """Tell whether files may have come or gone, or a conversation has named its folder at last."""
        if self.has_left_out_changed() or any(map(_Folder.has_changed, self._watched)):
            return True
        return any(self._note_working_folder(*each) for each in self._unnamed)

    def has_left_out_changed(self) -> bool:
        return stamp_of(LEFT_OUT_FILE) != self._left_out_stamp

    def has_moved(self, path: str) -> bool:
        """Tell whether a file's project has left a folder that is still there, and is now found elsewhere."""
        top = max((each for each in self.projects if path.startswith(f"{each}/")), key=len, default="")
        folder, remote = path_on_disk(top), self.projects.get(top)
        # Outside the home folder, it may be a disk that is not mounted.
        if not remote or os.path.lexists(folder) or Path.home() not in folder.parents:
            return False
        return os.path.isdir(folder.parent) and any(
            self.projects.get(each) == remote for each in self.folders
        )

    def locate(self, path: str) -> tuple[Path, str] | None:
        """Return the agent's or the project's folder in which a path lies, and the rest of the path."""
        top = max((each for each in self.folders if path.startswith(f"{each}/")), key=len, default=None)
        return (self.folders[top], path[len(top) + 1 :]) if top else None

    def is_left_out(self, path: str) -> bool:
        """Tell this also of a file that does not exist, or whose project is no longer looked at."""
        return self._left_out.holds(path, str(Path(*self.locate(path) or [path_on_disk(path)])))

    def _add_project(self, checkout: Checkout) -> None:
        for each in (checkout.top, checkout.repository):
            path = path_on_server(Path(each))
            is_agents = any(f"{path}/".startswith(f"{agent.below_home}/") for agent in AGENT_FOLDERS)
            if path in self.projects or is_agents or lies_in(each, self._agents_folders):
                continue
            if is_linked_path(f"{path}/AGENTS.md", [path]):
                self.projects[path] = checkout.remote
                # A worktree's files are copies of its repository's.
                if each == checkout.repository:
                    self._add_folder(path, Path(each), PROJECT_FOLDER)

    def _add_folder(self, top: str, folder: Path, rules: AgentFolder) -> None:
        if os.path.isdir(folder):
            self.folders[top] = folder
        self._walk(top, _Folder(str(folder), "", AllowList((*rules.writable, *rules.read_only))))

    def _walk(self, top: str, folder: _Folder) -> None:
        count, is_project = len(self.files), top in self.projects
        for name, is_folder in folder.members.items():
            inside, place = folder.prefix + name, os.path.join(folder.place, name)
            if not is_folder:
                if is_linked_path(f"{top}/{inside}", self.projects):
                    self.files[sys.intern(f"{top}/{inside}")] = place
            # A repository within a project is sent only once a conversation names it.
            elif not (is_project and (name in _DEPENDENCIES or os.path.exists(f"{place}/.git"))):
                self._walk(top, _Folder(place, f"{inside}/", folder.allowed))
        # A project may have thousands of folders, of which few hold instructions.
        if not is_project or not folder.prefix or len(self.files) > count:
            self._watched.append(folder)

    def _note_working_folder(self, path: str, file: str) -> bool:
        """Return False for a conversation that does not name its folder yet."""
        key = conversation_key(path)
        if key in self._named or not _NAMES_FOLDER.fullmatch(path):
            return True
        if self._searched.get(path) != (stamp := stamp_of(file)):
            self._searched[path] = stamp
            if folder := working_folder(file):
                self._named[key] = sys.intern(on_this_computer(folder))
        return key in self._named
