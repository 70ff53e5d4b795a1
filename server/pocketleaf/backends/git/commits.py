"""The commits that changed one file, in a mirror or in the repository around a local folder."""

import stat
import time
from collections.abc import Iterator
from pathlib import Path

from dulwich.errors import NotTreeError
from dulwich.object_store import BaseObjectStore, tree_lookup_path
from dulwich.objects import Commit, ObjectID
from dulwich.repo import Repo

from pocketleaf.backends.git.history import commit_at
from pocketleaf.backends.git.mirror import BRANCH
from pocketleaf.storage import names
from pocketleaf.storage.store import FileCommit

MAX_COMMITS = 50
# How long the walk goes on through a long history.
SECONDS = 1.0


def read_commits(root: Path, path: str, max_bytes: int, *, is_mirror: bool) -> list[FileCommit]:
    """Newest first, along first parents. Empty where there is no repository, or a damaged one."""
    found: list[FileCommit] = []
    try:
        repository, inner, tip = _open_repository(root, path, is_mirror)
        with repository:
            for commit, blob in _changes(repository.object_store, tip, inner):
                data = repository.object_store[blob].as_raw_string() if blob else None
                if len(found) == MAX_COMMITS or len(data or b"") > max_bytes:
                    break
                found.append(_committed(commit, data))
    except Exception:  # noqa: BLE001
        # Damage shows in too many ways to list, and commits only add to a history.
        return found
    return found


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
    deadline = time.monotonic() + SECONDS
    commit: Commit | None = commit_at(objects, tip)
    blob = _blob(objects, commit, path)
    while commit and time.monotonic() < deadline:
        # A shallow repository lacks the parents of its oldest commits.
        parent = next((commit_at(objects, name) for name in commit.parents[:1] if name in objects), None)
        earlier = _blob(objects, parent, path)
        if earlier != blob:
            yield commit, blob
        commit, blob = parent, earlier


def _blob(objects: BaseObjectStore, commit: Commit | None, path: bytes) -> ObjectID | None:
    if commit is None:
        return None
    try:
        mode, name = tree_lookup_path(objects.__getitem__, commit.tree, path)
    except (KeyError, NotTreeError):
        return None
    return name if stat.S_ISREG(mode) else None


def _committed(commit: Commit, data: bytes | None) -> FileCommit:
    author = commit.author.decode(errors="replace").partition(" <")[0]
    subject = commit.message.decode(errors="replace").partition("\n")[0]
    return FileCommit(commit.id.decode(), commit.commit_time, author, subject, data)
