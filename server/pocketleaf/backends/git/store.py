"""The GitStore reads the mirror, so that a Git source stays readable while its server is away."""

import posixpath
from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path

from pocketleaf.backends.git import GitSettings, mirrors_dir
from pocketleaf.backends.git.snapshot import BLOBS, TABLE, MirrorSnapshot
from pocketleaf.content.file import MAX_TEXT_BYTES
from pocketleaf.content.folder_paths import normalise_remote
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.model import Node, NodeType
from pocketleaf.settings.urls import default_name
from pocketleaf.storage import failures
from pocketleaf.storage.chunks import read_range
from pocketleaf.storage.repositories import GitFolder, GitLog
from pocketleaf.storage.store import FileCommit, Store

_NOT_FETCHED = "The repository has not been fetched yet. The next scan does that."


class GitStore(Store):
    def __init__(self, settings: GitSettings, data_dir: Path) -> None:
        self.root_parts = (default_name(settings.url),)
        self._settings = settings
        self._data_dir = data_dir
        key = blake2b(repr((settings.name, settings.url, settings.branch)).encode(), digest_size=8)
        self.copy_dir: Path = mirrors_dir(data_dir) / key.hexdigest()
        self._load = lru_cache(maxsize=1)(lambda stamp: MirrorSnapshot.load(self.copy_dir))

    def list(self, path: str) -> list[Node]:
        snapshot = self._snapshot()
        real = snapshot.resolve(path)
        if real not in snapshot.folders:
            raise failures.not_a_folder(path) if real in snapshot.items else failures.missing(path)
        return [_follow_link(snapshot, real, node) for node in snapshot.folders[real].values()]

    def stat(self, path: str) -> Node:
        return _stat(self._snapshot(), path)

    def real_path(self, path: str) -> str:
        return self._snapshot().resolve(path)

    def stream(self, path: str, start: int, end: int) -> Generator[bytes, None, None]:
        node = self.stat(path)
        if node.type is not NodeType.FILE:
            raise failures.not_a_file(path)
        try:
            with (self.copy_dir / BLOBS / node.version).open("rb") as file:
                yield from read_range(file, start, end)
        except OSError:
            raise Offline(f"{path} is missing from the mirror. The next scan restores it.") from None

    def commits(self, path: str, max_bytes: int) -> Sequence[FileCommit]:
        from pocketleaf.backends.git.commits import read_commits

        return read_commits(self.copy_dir / "repository", path, max_bytes, is_mirror=True)

    def git_folder(self, path: str, git: Node | None) -> GitFolder | None:
        return None if path else GitFolder(normalise_remote(self._settings.url.removeprefix("git+")))

    def git_arrival(self, path: str, changed: float) -> str:
        commits = self.commits(path, MAX_TEXT_BYTES)
        return f"git fetch, in {commits[0].id[:7]} “{commits[0].subject}”" if commits else "git fetch"

    def git_log(self, path: str, known: str) -> GitLog | None:
        from pocketleaf.backends.git.log import read_log

        return read_log(self.copy_dir / "repository", known)

    def check(self) -> None:
        from pocketleaf.backends.git.remote import GitRemote

        with failures.explained(self._settings):
            GitRemote(self._settings, self._data_dir).tip()

    def refresh(self) -> None:
        from pocketleaf.backends.git import mirror
        from pocketleaf.backends.git.remote import GitRemote

        with failures.explained(self._settings):
            mirror.update(self.copy_dir, GitRemote(self._settings, self._data_dir))

    def _snapshot(self) -> MirrorSnapshot:
        """Return the snapshot, loading it again whenever the fetching process has replaced it."""
        try:
            status = (self.copy_dir / TABLE).stat()
        except OSError:
            raise Offline(_NOT_FETCHED) from None
        if not (snapshot := self._load((status.st_ino, status.st_mtime_ns, status.st_size))):
            raise Offline(_NOT_FETCHED)
        return snapshot


def _stat(snapshot: MirrorSnapshot, path: str) -> Node:
    folder, _, name = snapshot.resolve(path).rpartition("/")
    node = snapshot.folders.get(folder, {}).get(name) if name else Node("", NodeType.FOLDER)
    if not node:
        raise failures.missing(path)
    return replace(node, name=posixpath.basename(path))


def _follow_link(snapshot: MirrorSnapshot, folder: str, node: Node) -> Node:
    try:
        return replace(_stat(snapshot, posixpath.join(folder, node.name)), link=True) if node.link else node
    except (NotFound, Refused):
        return node
