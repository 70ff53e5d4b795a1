"""Brings the mirror up to date."""

import os
import shutil
import stat
from pathlib import Path

from dulwich.object_store import iter_tree_contents
from dulwich.objects import S_ISGITLINK, ObjectID
from dulwich.refs import Ref
from dulwich.repo import Repo
from filelock import FileLock

from pocketleaf.backends.git.history import commit_at, last_commit_times
from pocketleaf.backends.git.origin import Origin
from pocketleaf.backends.git.snapshot import BLOBS, Item, Snapshot
from pocketleaf.errors import Offline
from pocketleaf.storage import names

BRANCH = Ref(b"refs/heads/mirror")
# Each fetch adds a pack, and each pack is one more open file and one more place to look.
_MAX_PACKS = 30


def update(folder: Path, origin: Origin) -> None:
    tip = origin.tip()
    (folder / BLOBS).mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        old = Snapshot.load(folder)
        unpacked = {file.name: file.stat().st_size for file in os.scandir(folder / BLOBS)}
        if old and old.commit == tip.decode() and _is_whole(old, unpacked):
            return
        try:
            new = _fetch(folder, origin, tip, old)
        except Offline:
            raise
        except Exception:  # noqa: BLE001
            # Damage shows in too many ways to list, and the mirror is only a cache.
            shutil.rmtree(folder / "repository", ignore_errors=True)
            new = _fetch(folder, origin, tip, None)
        new.save(folder)
        for name in unpacked.keys() - {item.blob for item in new.items.values()}:
            (folder / BLOBS / name).unlink(missing_ok=True)


def _is_whole(snapshot: Snapshot, unpacked: dict[str, int]) -> bool:
    return all(unpacked.get(item.blob) == item.size for item in snapshot.items.values() if item.blob)


def _fetch(folder: Path, origin: Origin, tip: ObjectID, old: Snapshot | None) -> Snapshot:
    place = folder / "repository"
    with Repo(place) if place.exists() else Repo.init_bare(place, mkdir=True) as repository:
        objects = repository.object_store
        if tip not in objects:
            origin.fetch(repository, tip)
        repository.refs[BRANCH] = tip
        if len(objects.packs) > _MAX_PACKS:
            objects.repack()

        entries = [
            entry
            for entry in iter_tree_contents(objects, commit_at(objects, tip).tree)
            if all(map(names.is_usable, names.from_bytes(entry.path).split("/")))
        ]
        old = old or Snapshot("", {})
        known = {names.to_bytes(path): item.committed for path, item in old.items.items()}
        times = last_commit_times(objects, tip, (entry.path for entry in entries), old.commit.encode(), known)
        sizes = {item.blob: item.size for item in old.items.values()}

        items = {}
        for entry in entries:
            item = Item("", 0, times[entry.path], None)
            if not S_ISGITLINK(entry.mode):
                file = folder / BLOBS / entry.sha.decode()
                if not file.exists() or file.stat().st_size != sizes.get(file.name):
                    draft = folder / "blob.new"
                    sizes[file.name] = draft.write_bytes(objects[entry.sha].as_raw_string())
                    draft.replace(file)
                target = names.from_bytes(file.read_bytes()) if stat.S_ISLNK(entry.mode) else None
                item = Item(file.name, sizes[file.name], item.committed, target)
            items[names.from_bytes(entry.path)] = item
    return Snapshot(tip.decode(), items)
