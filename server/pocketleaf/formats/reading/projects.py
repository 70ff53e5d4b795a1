"""Formats note which folder a file is about. `library/projects/` works out the projects from that."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from pocketleaf.content import folder_paths
from pocketleaf.content.file import File
from pocketleaf.facts import Facts

_TRANSCRIPT_FOLDERS = {".claude": "projects", ".codex": "sessions", ".gemini": "tmp"}
_OPENCLAW_FILES = frozenset({"SOUL.md", "IDENTITY.md", "USER.md", "HEARTBEAT.md"})
_REPOSITORY_FILES = frozenset(
    {"CLAUDE.md", "README.md", "LICENSE", "src", "package.json", "pyproject.toml", "Cargo.toml", "go.mod"}
)
_MAX_PATH_LENGTH = 1000


def in_project(facts: Facts, folder: str) -> Facts:
    """Return the facts with a project that is given by its path, Claude Code's encoding of it, or a name."""
    folder = folder[:_MAX_PATH_LENGTH]
    if not (folder_paths.is_absolute(folder) or folder_paths.is_encoded(folder)):
        return replace(facts, project=project_of_path(folder))
    folder = folder_paths.normalise(folder)
    name = folder_paths.name_of(folder)
    return replace(facts, project=name, project_folder=folder if name else "")


def same_project(first: Facts, second: Facts) -> bool:
    """Tell from two files alone. Names are guesses, so they decide only where a folder is unknown."""
    if first.project_folder and second.project_folder:
        # Names in other scripts may encode alike.
        are_paths = not any(folder_paths.is_encoded(each.project_folder) for each in (first, second))
        if are_paths and first.project != second.project:
            return False
        return _place_of(first.project_folder) == _place_of(second.project_folder)
    return first.project == second.project


def _place_of(folder: str) -> str:
    """Return a spelling that is equal for a path, its encoded name, its worktrees and another home's copy."""
    folder = folder_paths.without_worktree(folder)
    return folder_paths.encode(inside.path if (inside := folder_paths.below_home(folder)) else folder)


def project_of_path(path: str) -> str:
    return folder_paths.normalise(path).rpartition("/")[2]


def path_of(folders: Sequence[str]) -> str:
    path = "".join(f"/{name}" for name in folders)
    return path[1:] if path[2:4] == ":/" else path  # A path on Windows starts with its drive.


def folder_above(file: File, *markers: str) -> str:
    """Return the project's folder that holds the innermost folder with one of these names."""
    depths = [depth for depth, name in enumerate(file.full_parts[:-1]) if name in markers]
    if not depths:
        return ""
    # An agent keeps its transcripts only in its own folder, wherever that was copied to.
    if transcripts := _TRANSCRIPT_FOLDERS.get(file.full_parts[depths[-1]]):
        inside = file.list_folder("../" * (len(file.full_parts) - depths[-1] - 2))
        if any(node.name == transcripts for node in inside):
            return ""
    return path_of(file.full_parts[: depths[-1]])


def claude_slug(file: File) -> tuple[str, int]:
    """Return the name of the folder in `projects/` that holds the file, and how many folders up it is."""
    folders = file.full_parts[:-1]
    for up, name in enumerate(reversed(folders)):
        if folder_paths.is_encoded(name) and (up <= 2 or "projects" in folders):
            return name, up
    return "", 0


def gemini_folder(file: File) -> str:
    """Return the project of a file below Gemini CLI's `tmp/PROJECT/`, or nothing for any other file."""
    folders = file.full_parts[:-1]
    for up, name in enumerate(reversed(folders[1:]), start=1):
        if name in ("chats", "memory"):
            if root := file.sibling("../" * up + ".project_root"):
                return (root.text or "").strip() or folders[-up - 1]
            if name == "chats" or folders[-up - 3 : -up - 1] == (".gemini", "tmp"):
                # The folder is named after the project, or after a digest of its path.
                return folders[-up - 1][:32]
    return ""


def conversation_folder(file: File, working_folder: str) -> str:
    """Return the folder in which a conversation was started."""
    slug, _ = claude_slug(file)
    if not working_folder:
        return (gemini_folder(file) if file.full_parts[-2:-1] == ("chats",) else "") or slug
    above = folder_paths.lineage(folder_paths.normalise(working_folder[:_MAX_PATH_LENGTH]))
    return next((path for path in above if folder_paths.encode(path).lower() == slug.lower()), working_folder)


def is_openclaw_workspace(names: Collection[str]) -> bool:
    """Tell from the names in a folder. A repository may well have an IDENTITY.md or a SOUL.md of its own."""
    own = _OPENCLAW_FILES.intersection(names)
    return len(own) > 2 or (("SOUL.md" in own or len(own) > 1) and _REPOSITORY_FILES.isdisjoint(names))
