"""These functions compare the paths of working folders, which may come from any computer."""

import re
from pathlib import Path
from typing import NamedTuple

_HOME = re.compile(r"(?:[A-Z]:)?/(?:(?:home|Users)/([^/]+)|root|~)(?:/|\Z)")
_ENCODED = re.compile(r"(?:[A-Za-z]-)?-[^/]*")
_ENCODED_HOME = re.compile(r"(?:[A-Za-z]-)?-(?:(?:home|Users)-([^-]+)|root)(?:-|\Z)")
# Tools put a repository's worktrees inside it, or beside it in `NAME.worktrees`.
_WORKTREE = re.compile(r"(?:/\.(?:claude|codex|gemini|cursor|git)/|/?\.)worktrees/.*")
_ENCODED_WORKTREE = re.compile(r"--(?:claude-)?worktrees-.*")
# Folders in which people keep many projects.
_ENCODED_PARENTS = re.compile(
    r"(?:(?:code|dev|developer|documents|desktop|git|github|opt|projects?|repos?|src|srv|var-www|workspaces?)-+)+",
    re.IGNORECASE,
)
_REMOTE = re.compile(r"(?:[\w+]+://(?:[^/]*@)?([^/:]*)(?::\d*)?/|(?:[^/]*@)?([^/:]{2,}):)([^?#]*).*")


class BelowHome(NamedTuple):
    # Empty where the home folder's path names nobody.
    user: str
    path: str


def normalise(path: str) -> str:
    """Spell a path with forward slashes, a capital drive letter and no slash at its end."""
    path = re.sub(r"[/\\]+", "/", path.strip()).rstrip("/")
    if re.match(r"[a-z]:", path):
        return path[0].upper() + path[1:]
    return f"/{path}" if path.partition("/")[0] == "~" else path


def is_absolute(path: str) -> bool:
    return re.match(r"[/\\]|~[/\\]|[A-Za-z]:[/\\]", path) is not None


def encode(path: str) -> str:
    """Return the name that Claude Code gives a working folder in `projects/`. It can't be decoded."""
    return re.sub(r"[^A-Za-z0-9]", "-", path)


def is_encoded(name: str) -> bool:
    return _ENCODED.fullmatch(name) is not None


def lineage(path: str) -> list[str]:
    """Return the path and the folders above it, innermost first."""
    parts = path.split("/")
    return ["/".join(parts[:length]) for length in range(len(parts), 1, -1)]


def below_home(path: str) -> BelowHome | None:
    """Split a path or an encoded name at the home folder, or return None if it lies in none."""
    encoded = is_encoded(path)
    if found := (_ENCODED_HOME if encoded else _HOME).match(path):
        return BelowHome(found[1] or "", path[found.end() :])
    home, slash = (encode(str(Path.home())), "-") if encoded else (str(Path.home()), "/")
    return BelowHome("", path[len(home) + 1 :]) if f"{path}{slash}".startswith(home + slash) else None


def is_home(path: str) -> bool:
    """Tell whether a path is a home folder, a copy of one, or the root of the disk."""
    if inside := below_home(path):
        return not inside.path
    return not path.strip("-") or path.split("/")[-2:-1] in (["home"], ["Users"])


def without_worktree(path: str) -> str:
    """Return the repository of a worktree that lies in a usual place, and any other path as it is."""
    main = (_ENCODED_WORKTREE if is_encoded(path) else _WORKTREE).sub("", path, count=1)
    return path if is_home(main) else main


def name_of(path: str) -> str:
    """Return a folder's name, or nothing for a home folder. That of an encoded name is a guess."""
    path = without_worktree(path)
    if is_home(path):
        return ""
    if not is_encoded(path):
        return path.rpartition("/")[2]
    rest = (inside.path if (inside := below_home(path)) else path.partition("-")[2]).strip("-")
    return rest[found.end() :] if (found := _ENCODED_PARENTS.match(rest)) else rest


def normalise_remote(url: str) -> str:
    """Return a Git remote as `host/path`, which is the same over SSH and HTTPS and holds no login."""
    url = url.strip()
    if found := _REMOTE.fullmatch(url):
        url = f"{found[1] or found[2] or ''}/{found[3].strip('/')}"
        url = url if url.startswith("/") else url.lower()
    elif not url.startswith("/"):
        # A relative path names another repository in each place where it is written.
        return ""
    return url.rstrip("/").removesuffix(".git").rstrip("/")
