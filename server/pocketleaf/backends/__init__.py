"""Each folder here is one protocol, with its settings, its store and its writer."""

import shutil
from collections.abc import Iterable
from functools import partial
from typing import Any

from pocketleaf.backends import computer, fsspec, git, local, s3, sftp, smb, webdav
from pocketleaf.backends.backend import Backend
from pocketleaf.settings import Settings, SourceSettings
from pocketleaf.storage.archive import Archive
from pocketleaf.storage.host_keys import HostKeyPin
from pocketleaf.storage.remote import RemoteStore
from pocketleaf.storage.source import Source

# The first that takes a scheme wins. fsspec takes any.
BACKENDS: tuple[Backend[Any], ...] = (
    local.BACKEND,
    sftp.BACKEND,
    smb.BACKEND,
    webdav.BACKEND,
    s3.BACKEND,
    git.BACKEND,
    computer.BACKEND,
    fsspec.BACKEND,
)


def find_backend(scheme: str) -> Backend[Any]:
    return next(each for each in BACKENDS if scheme in each.aliases or each.keys_for(scheme) is not None)


def open_source(source: SourceSettings, settings: Settings) -> Source:
    """Make a `Source` without any I/O on it, so that one that is down can't delay the start."""
    backend = find_backend(source.scheme)
    load = partial(backend.open_store, source, settings.data_dir)
    store = RemoteStore(source, load, backend.concurrency) if backend.concurrency else load()
    store.may_pack = backend.may_pack
    if source.pins_host_key:
        store.host_key_pin = HostKeyPin(source.url, settings.data_dir)
    root = store.local_root if source.id and (source.agent or source.only) else None
    archive = Archive(store, root, source, settings) if root else None
    return Source(source, store, settings.private_paths, archive)


def remove_stale_copies(sources: Iterable[Source], settings: Settings) -> None:
    """Delete the mirrors of repositories that are no longer sources."""
    for folder in set(git.mirrors_dir(settings.data_dir).glob("*")) - {s.store.copy_dir for s in sources}:
        shutil.rmtree(folder, ignore_errors=True)
