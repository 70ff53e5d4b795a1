"""These types and functions describe a folder's Git repository, whichever store holds it."""

import posixpath
import re
from dataclasses import dataclass

from pocketleaf.content.folder_paths import is_absolute, normalise, normalise_remote
from pocketleaf.content.text import decode_damaged

_REMOTE_SECTION = re.compile(r'^\s*\[remote\s+"([^"]*)"\]([^\[]*)', re.MULTILINE | re.IGNORECASE)
_URL = re.compile(r'^\s*url\s*=\s*"?([^"\r\n]*)', re.MULTILINE | re.IGNORECASE)
_WORKTREE_LINK = re.compile(r"gitdir: *(.+?)(?:[/\\]\.(?:git|bare)|\.git)?[/\\]worktrees[/\\][^/\\]+")
_REFLOG_LINE = re.compile(
    r"^([0-9a-f]{40,64}) ([0-9a-f]{40,64}) [^\t\n]* (\d{1,11}) [-+]\d{4}\t"
    r"commit(?:( \(amend\))| \(\w+\))?: ([^\r\n]*)",
    re.MULTILINE,
)
# How many of a repository's latest commits are known.
MAX_LOGGED = 300


@dataclass(frozen=True)
class LoggedCommit:
    id: str
    time: float
    subject: str


@dataclass(frozen=True)
class GitLog:
    # It differs whenever the commits do.
    version: str
    commits: list[LoggedCommit]


@dataclass(frozen=True)
class GitFolder:
    # As `normalise_remote` spells it.
    remote: str = ""
    # Of a worktree, the path of its repository.
    main: str = ""
    # Of a repository, the paths of its worktrees.
    worktrees: tuple[str, ...] = ()


def from_config(data: bytes) -> GitFolder:
    """Read `.git/config`. Only the address of `origin`, or else of the first remote, is taken from it."""
    sections = _REMOTE_SECTION.findall(decode_damaged(data))
    urls = {name: found[1] for name, body in sections if (found := _URL.search(body))}
    return GitFolder(normalise_remote(urls.get("origin") or next(iter(urls.values()), "")))


def from_link(data: bytes, folder: str) -> GitFolder:
    """Read the `.git` file that a worktree or a submodule at this absolute path has in place of a folder."""
    if not (found := _WORKTREE_LINK.fullmatch(decode_damaged(data).strip())):
        return GitFolder()
    main = found[1] if is_absolute(found[1]) else posixpath.normpath(f"{folder}/{found[1]}")
    return GitFolder(main=normalise(main))


def worktree_from(data: bytes, folder: str) -> str:
    """Read the `gitdir` file in this folder of `.git/worktrees`, which names a worktree's `.git`."""
    link = normalise(decode_damaged(data))
    link = link if is_absolute(link) else posixpath.normpath(f"{folder}/{link}")
    return link.removesuffix("/.git") if link.endswith("/.git") else ""


def from_reflog(data: bytes) -> list[LoggedCommit]:
    """Read `.git/logs/HEAD`, which tells of the commits that were made in that checkout."""
    commits: dict[str, LoggedCommit] = {}
    for before, after, time, amended, subject in _REFLOG_LINE.findall(data.decode(errors="replace")):
        if amended:
            commits.pop(before, None)
        commits[after] = LoggedCommit(after, int(time), subject)
    return list(commits.values())[-MAX_LOGGED:]
