"""This module fetches a branch into its mirror, and unpacks its files."""

import os
import shutil
import stat
from pathlib import Path

from dulwich.object_store import iter_tree_contents
from dulwich.objects import S_ISGITLINK, ObjectID
from dulwich.repo import Repo
from filelock import FileLock

from pocketleaf.backends.git.commits import BRANCH, commit_at, last_commit_times
from pocketleaf.backends.git.remote import GitRemote
from pocketleaf.backends.git.snapshot import BLOBS, MirrorSnapshot, TreeFile
from pocketleaf.errors import Offline
from pocketleaf.storage import names

# Each fetch adds a pack, and each pack is one more open file and one more place to look.
_MAX_PACKS = 30
_INCOMPLETE = (
    "The repository lacks this branch's files, as a partial clone does until the branch is checked out. "
    "Check it out once, or give the address that it was cloned from."
)


def update(folder: Path, remote: GitRemote) -> None:
    tip = remote.tip()
    (folder / BLOBS).mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        old = MirrorSnapshot.load(folder)
        unpacked = {file.name: file.stat().st_size for file in os.scandir(folder / BLOBS)}
        if old and old.commit == tip.decode() and _is_complete(old, unpacked):
            return
        try:
            new = _fetch(folder, remote, tip, old)
        except Offline:
            raise
        except Exception:  # noqa: BLE001
            # Damage shows in too many ways to list, and the mirror is only a cache.
            shutil.rmtree(folder / "repository", ignore_errors=True)
            try:
                new = _fetch(folder, remote, tip, None)
            except KeyError:
                raise Offline(_INCOMPLETE) from None
        new.save(folder)
        for name in unpacked.keys() - {item.blob for item in new.items.values()}:
            (folder / BLOBS / name).unlink(missing_ok=True)


def _is_complete(snapshot: MirrorSnapshot, unpacked: dict[str, int]) -> bool:
    return all(unpacked.get(item.blob) == item.size for item in snapshot.items.values() if item.blob)


def _fetch(folder: Path, remote: GitRemote, tip: ObjectID, old: MirrorSnapshot | None) -> MirrorSnapshot:
    place = folder / "repository"
    with Repo(place) if place.exists() else Repo.init_bare(place, mkdir=True) as repository:
        objects = repository.object_store
        remote.fetch(repository, tip)
        repository.refs[BRANCH] = tip
        if len(objects.packs) > _MAX_PACKS:
            objects.repack()

        entries = [
            entry
            for entry in iter_tree_contents(objects, commit_at(objects, tip).tree)
            if all(map(names.is_usable, names.from_bytes(entry.path).split("/")))
        ]
        old = old or MirrorSnapshot("", {})
        known = {names.to_bytes(path): item.committed for path, item in old.items.items()}
        times = last_commit_times(objects, tip, (entry.path for entry in entries), old.commit.encode(), known)
        sizes = {item.blob: item.size for item in old.items.values()}

        items = {}
        for entry in entries:
            item = TreeFile("", 0, times[entry.path], None)
            file = folder / BLOBS / entry.sha.decode()
            # A partial clone lacks the files that were never checked out.
            if not S_ISGITLINK(entry.mode) and (file.name in sizes or entry.sha in objects):
                if not file.exists() or file.stat().st_size != sizes.get(file.name):
                    draft = folder / "blob.new"
                    sizes[file.name] = draft.write_bytes(objects[entry.sha].as_raw_string())
                    draft.replace(file)
                target = names.from_bytes(file.read_bytes()) if stat.S_ISLNK(entry.mode) else None
                item = TreeFile(file.name, sizes[file.name], item.committed, target)
            items[names.from_bytes(entry.path)] = item
    if any(not S_ISGITLINK(entry.mode) for entry in entries) and not any(i.blob for i in items.values()):
        raise Offline(_INCOMPLETE)
    return MirrorSnapshot(tip.decode(), items)
