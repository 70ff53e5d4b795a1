"""An `Inventory` holds the files that may leave this computer, and notices when they change."""

from __future__ import annotations

import os
import re
import time
from pathlib import Path

from pocketleaf.link.config import Stamp
from pocketleaf.link.hook import LEFT_OUT_FILE, left_out_folders
from pocketleaf.link.projects import (
    CLAUDE_PROJECT,
    LeftOut,
    conversation_key,
    decode_folder,
    on_this_computer,
    path_on_disk,
    path_on_server,
    project_top,
    remote_of,
    repository_of,
    working_folder,
)
from pocketleaf.settings.agent_folders import AGENT_FOLDERS, PROJECT_FOLDER, AgentFolder, is_linked_path
from pocketleaf.settings.allow_list import SECRET_NAME, AllowList

# Other people's code has instruction files too.
_DEPENDENCIES = frozenset(("node_modules", "vendor", "third_party", "venv", ".venv", "site-packages"))
# A database goes as one snapshot, which holds what these do.
_LOGS = ("-wal", "-journal")
# A folder's time may be too coarse to show a change that follows its listing this closely.
_CLOCK_STEP = 2
_JUNCTION = 0xA0000003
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


class Inventory:
    """Paths are those that files have on the server. `named` is `Progress.working_folders`."""

    def __init__(self, named: dict[str, str]) -> None:
        # Where each lies on this computer.
        self.files: dict[str, str] = {}
        self.folders: dict[str, Path] = {}
        # The Git remote of each project.
        self.projects: dict[str, str] = {}
        self.stamps: dict[str, Stamp] = {}
        # The folders whose change calls for a new inventory, each with its stamp.
        self._watched = {LEFT_OUT_FILE: stamp_of(LEFT_OUT_FILE)}
        self._named = named
        for agent in AGENT_FOLDERS:
            self._add_folder(agent.below_home, agent.locate(Path.home(), os.environ), agent)
        self._found, self._searched = dict(self.files), dict[str, Stamp]()
        self._unnamed = [path for path in self.files if not self._note_working_folder(path)]
        projects = {each[0]: each[1] for each in map(CLAUDE_PROJECT.match, self.files) if each}
        for key, name in projects.items():
            if key not in named and (folder := decode_folder(name)):
                named[key] = folder
        self._left_out = LeftOut(left_out_folders(), named)
        for folder in sorted(set(named.values())):
            self._add_project(folder)
        self.files = {path: file for path, file in self.files.items() if not self._left_out.holds(path, file)}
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
        if any(stamp_of(folder) != stamp for folder, stamp in self._watched.items()):
            return True
        return any(map(self._note_working_folder, self._unnamed))

    def locate(self, path: str) -> tuple[Path, str] | None:
        """Return the agent's or the project's folder in which a path lies, and the rest of the path."""
        top = max((each for each in self.folders if path.startswith(f"{each}/")), key=len, default=None)
        return (self.folders[top], path[len(top) + 1 :]) if top else None

    def is_left_out(self, path: str) -> bool:
        """Tell this also of a file that does not exist, or whose project is no longer looked at."""
        return self._left_out.holds(path, str(Path(*self.locate(path) or [path_on_disk(path)])))

    def _add_project(self, folder: str) -> None:
        top = project_top(Path(folder))
        if not top or self._left_out.holds_project(folder):
            return
        repository = repository_of(top)
        for each in (top, repository):
            path = path_on_server(each)
            is_agents = any(f"{path}/".startswith(f"{agent.below_home}/") for agent in AGENT_FOLDERS)
            if path not in self.projects and not is_agents and is_linked_path(f"{path}/AGENTS.md", [path]):
                self.projects[path] = remote_of(each)
                # A worktree's files are copies of its repository's.
                if each == repository:
                    self._add_folder(path, each, PROJECT_FOLDER)

    def _add_folder(self, top: str, folder: Path, rules: AgentFolder) -> None:
        self._watched[str(folder)] = stamp_of(str(folder))
        if os.path.isdir(folder):
            self.folders[top] = folder
            self._walk(top, str(folder), "", AllowList((*rules.writable, *rules.read_only)))

    def _walk(self, top: str, folder: str, prefix: str, allowed: AllowList) -> None:
        """Add the allowed files in a folder and below it. No link is followed."""
        count, stamp, is_project = len(self.files), stamp_of(folder), top in self.projects
        try:
            is_fresh = abs(time.time() - os.stat(folder).st_mtime) < _CLOCK_STEP
            with os.scandir(folder) as listing:
                found = [each for each in listing if not (each.is_symlink() or each.name.endswith(_LOGS))]
        except OSError:
            return
        for each in found:
            inside, is_folder = prefix + each.name, each.is_dir()
            if not allowed.allows(inside, folder=is_folder):
                continue
            if not is_folder:
                if each.is_file() and is_linked_path(f"{top}/{inside}", self.projects):
                    self.files[f"{top}/{inside}"] = each.path
            elif not _is_skipped(each, in_project=is_project):
                self._walk(top, each.path, f"{inside}/", allowed)
        # Watching all of a project's folders would make a new inventory at every build.
        if not is_project or not prefix or len(self.files) > count:
            self._watched[folder] = (0,) if is_fresh else stamp

    def _note_working_folder(self, path: str) -> bool:
        """Return False for a conversation that does not name its folder yet."""
        key, file = conversation_key(path), self._found[path]
        if key in self._named or not _NAMES_FOLDER.fullmatch(path):
            return True
        if self._searched.get(path) != (stamp := stamp_of(file)):
            self._searched[path] = stamp
            if folder := working_folder(file):
                self._named[key] = on_this_computer(folder)
        return key in self._named


def _is_skipped(folder: os.DirEntry[str], *, in_project: bool) -> bool:
    # Windows has a second kind of link to a folder.
    is_junction = (
        os.name == "nt" and getattr(folder.stat(follow_symlinks=False), "st_reparse_tag", 0) == _JUNCTION
    )
    # A repository within a project is sent only once a conversation names it.
    is_foreign = in_project and (folder.name in _DEPENDENCIES or os.path.exists(f"{folder.path}/.git"))
    return (
        is_junction or is_foreign or folder.name == "node_modules" or bool(SECRET_NAME.fullmatch(folder.name))
    )
