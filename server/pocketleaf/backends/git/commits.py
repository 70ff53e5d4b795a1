"""These functions walk Git history, in a mirror or in the repository around a local folder."""

import heapq
import stat
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from dulwich.diff_tree import tree_changes
from dulwich.errors import NotTreeError
from dulwich.object_store import BaseObjectStore, tree_lookup_path
from dulwich.objects import Commit, ObjectID
from dulwich.reflog import read_reflog
from dulwich.refs import Ref
from dulwich.repo import Repo

from pocketleaf.backends.git.checkout import Checkout
from pocketleaf.storage import names
from pocketleaf.storage.store import FileCommit

BRANCH = Ref(b"refs/heads/mirror")
MAX_COMMITS = 50
# How long the walk goes on through a long history.
MAX_WALK_SECONDS = 1.0

# A command writes its files this long before its line in the reflog, or a scan misses one this long after.
_ARRIVAL_SECONDS = 600


def read_commits(root: Path, path: str, max_bytes: int, *, is_mirror: bool) -> list[FileCommit]:
    """Return the commits that changed a file, along first parents. A missing repository has none."""
    found: list[FileCommit] = []
    # Damage shows in too many ways to list, and commits only add to a history.
    with suppress(Exception):
        repository, inner, tip = _open_repository(root, path, is_mirror)
        with repository:
            checkout = None if is_mirror else Checkout(repository, inner)
            for commit, blob in _changes(repository.object_store, tip, inner):
                data = repository.object_store[blob].as_raw_string() if blob else None
                if len(found) == MAX_COMMITS or len(data or b"") > max_bytes:
                    break
                needs_git = bool(checkout and checkout.needs_git(commit.tree))
                if checkout and data:
                    data = checkout.with_line_ends(data)
                found.append(_file_commit(commit, data, needs_git))
    return found


def read_arrival(root: Path, path: str, changed: float) -> str:
    """Look in a work tree's reflog for the command that last changed a file, unless that was a commit."""
    with suppress(Exception):
        repository, inner, _ = _open_repository(root, path, is_mirror=False)
        with repository, Path(repository.controldir(), "logs/HEAD").open("rb") as log:
            objects, file = repository.object_store, root / path
            for move in reversed(list(read_reflog(log))):
                if move.timestamp < changed - _ARRIVAL_SECONDS:
                    break
                old, new = (commit_at(objects, ObjectID(each)) for each in (move.old_sha, move.new_sha))
                if (blob := _blob(objects, new, inner)) != _blob(objects, old, inner):
                    command = move.message.decode(errors="replace").split()[0].removesuffix(":")
                    held = blob and objects[blob].as_raw_string().splitlines()
                    is_same = held == (file.read_bytes().splitlines() if file.exists() else None)
                    is_then = move.timestamp <= changed + _ARRIVAL_SECONDS and command != "commit"
                    commit = _file_commit(new, None, needs_git=False)
                    return (
                        f"git {command}, at {commit.id[:7]} “{commit.subject}”" if is_same and is_then else ""
                    )
    return ""


def _open_repository(root: Path, path: str, is_mirror: bool) -> tuple[Repo, bytes, ObjectID]:
    if is_mirror:
        mirror = Repo(root)
        return mirror, names.to_bytes(path), mirror.refs[BRANCH]
    file = root.resolve() / path
    repository = Repo.discover(next(folder for folder in file.parents if folder.is_dir()))
    return repository, names.to_bytes(file.relative_to(Path(repository.path)).as_posix()), repository.head()


def _changes(
    objects: BaseObjectStore, tip: ObjectID, path: bytes
) -> Iterator[tuple[Commit, ObjectID | None]]:
    deadline = time.monotonic() + MAX_WALK_SECONDS
    commit: Commit | None = commit_at(objects, tip)
    blob = _blob(objects, commit, path)
    while commit and time.monotonic() < deadline:
        parent = next(_parents(objects, commit.parents[:1]), None)
        earlier = _blob(objects, parent, path)
        if earlier != blob:
            yield commit, blob
        commit, blob = parent, earlier


def _parents(objects: BaseObjectStore, names: Iterable[ObjectID]) -> Iterator[Commit]:
    """Yield the parents that are there. A shallow clone lacks old commits, and a partial one their trees."""
    found = (commit_at(objects, name) for name in names if name in objects)
    return (commit for commit in found if commit.tree in objects)


def _blob(objects: BaseObjectStore, commit: Commit | None, path: bytes) -> ObjectID | None:
    if commit is None:
        return None
    try:
        mode, name = tree_lookup_path(objects.__getitem__, commit.tree, path)
    except (KeyError, NotTreeError):
        return None
    return name if stat.S_ISREG(mode) else None


def _file_commit(commit: Commit, data: bytes | None, needs_git: bool) -> FileCommit:
    author = commit.author.decode(errors="replace").partition(" <")[0]
    subject = commit.message.decode(errors="replace").partition("\n")[0]
    return FileCommit(commit.id.decode(), commit.commit_time, author, subject, data, needs_git)


def commit_at(objects: BaseObjectStore, name: ObjectID) -> Commit:
    commit = objects[name]
    if not isinstance(commit, Commit):
        raise ValueError("the branch does not point at a commit")
    return commit


def last_commit_times(
    objects: BaseObjectStore,
    tip: ObjectID,
    paths: Iterable[bytes],
    known_tip: bytes,
    known: Mapping[bytes, int],
) -> dict[bytes, int]:
    """Return when each path was last committed, as `git log -1 -- PATH` would, in one pass.

    Each path is handed to the first parent that has it unchanged, until none has. `known` is the answer for
    an earlier tip, where the walk can stop.
    """
    times: dict[bytes, int] = {}
    waiting = {tip: set(paths)}
    newest_first = [(0, tip)]
    while newest_first:
        _, name = heapq.heappop(newest_first)
        open_paths = waiting.pop(name)
        if name == known_tip:
            times |= {path: known[path] for path in open_paths}
            continue
        commit = commit_at(objects, name)
        for parent in _parents(objects, commit.parents):
            changes = tree_changes(objects, parent.tree, commit.tree)
            changed = open_paths.intersection(change.new.path for change in changes if change.new)
            open_paths -= changed
            if parent.id in waiting:
                waiting[parent.id] |= open_paths
            elif open_paths:
                waiting[parent.id] = open_paths
                heapq.heappush(newest_first, (-parent.commit_time, parent.id))
            open_paths = changed
            if not open_paths:
                break
        times |= dict.fromkeys(open_paths, commit.commit_time)
    return times
