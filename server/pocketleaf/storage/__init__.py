"""Sources: folder trees behind fsspec. A backend is one `Store` and one line in `_SERVERS`."""

import shutil
import warnings
from collections.abc import Iterable
from pathlib import Path

from pocketleaf.settings import Settings, SourceSettings
from pocketleaf.storage.git.store import GitStore, mirrors_dir
from pocketleaf.storage.local import LocalStore
from pocketleaf.storage.remote import Backend, RemoteStore
from pocketleaf.storage.source import Source
from pocketleaf.storage.store import Store

# asyncssh names key types that cryptography has deprecated, which is no news for the person running this.
warnings.filterwarnings("ignore", module="asyncssh")

# By URL scheme. Named, not imported, so that a backend's libraries load only when it is used.
_SERVERS = {
    "sftp": Backend("pocketleaf.storage.writing.sftp:WritableSftp", concurrency=32),
    "s3": Backend("pocketleaf.storage.writing.s3:WritableS3", concurrency=16),
    "webdav": Backend("pocketleaf.storage.writing.webdav:WritableWebdav", concurrency=16),
    "webdavs": Backend("pocketleaf.storage.writing.webdav:WritableWebdav", concurrency=16),
}
_ANY_PROTOCOL = Backend("pocketleaf.storage.writing.any_protocol:WritableAnyProtocol", concurrency=4)


def open_source(source: SourceSettings, settings: Settings) -> Source:
    """Does no I/O on the source, so one that is down can't delay the start."""
    return Source(source, _store(source, settings.data_dir), settings.private_paths)


def remove_stale_copies(sources: Iterable[Source], settings: Settings) -> None:
    """Deletes the mirrors of repositories that are no longer sources."""
    for folder in set(mirrors_dir(settings.data_dir).glob("*")) - {s.store.copy_dir for s in sources}:
        shutil.rmtree(folder, ignore_errors=True)


def _store(source: SourceSettings, data_dir: Path) -> Store:
    if not source.scheme:
        return LocalStore(source, data_dir)
    if source.scheme.startswith("git+"):
        return GitStore(source, data_dir)
    return RemoteStore(source, data_dir, _SERVERS.get(source.scheme, _ANY_PROTOCOL))
