"""The commits that changed one file, in a mirror or in the repository around a local folder."""

import stat
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dulwich.errors import NotGitRepository, NotTreeError
from dulwich.object_store import BaseObjectStore, tree_lookup_path
from dulwich.objects import Commit, ObjectID
from dulwich.repo import Repo

from pocketleaf.storage import names
from pocketleaf.storage.git.history import commit_at
from pocketleaf.storage.git.mirror import BRANCH
from pocketleaf.storage.store import Store

MAX_COMMITS = 50
# How long the walk goes on through a long history.
SECONDS = 1.0


@dataclass(frozen=True)
class Committed:
    id: str
    time: float
    author: str
    subject: str
    # None where the commit deleted the file.
    data: bytes | None


def commits_of(store: Store, path: str, max_bytes: int) -> list[Committed]:
    """Newest first, along first parents. Empty where there is no repository, or a damaged one."""
    found: list[Committed] = []
    try:
        repository, inner, tip = _opened(store, path)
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


def _opened(store: Store, path: str) -> tuple[Repo, bytes, ObjectID]:
    if store.copy_dir:
        mirror = Repo(store.copy_dir / "repository")
        return mirror, names.to_bytes(path), mirror.refs[BRANCH]
    if not store.local_root:
        raise NotGitRepository
    file = store.local_root.resolve() / path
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


def _committed(commit: Commit, data: bytes | None) -> Committed:
    author = commit.author.decode(errors="replace").partition(" <")[0]
    subject = commit.message.decode(errors="replace").partition("\n")[0]
    return Committed(commit.id.decode(), commit.commit_time, author, subject, data)
