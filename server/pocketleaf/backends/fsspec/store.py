"""The FsspecStore reads through any installed fsspec protocol.

Little can be assumed of one: it may have no timeouts, cache its listings, and not be safe to share between
threads. So each call borrows a file system of its own, which is dropped after any trouble.
"""

import errno
import ftplib
import inspect
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

import fsspec
from dateutil.parser import parse as parse_time

from pocketleaf.backends.fsspec import FsspecSettings
from pocketleaf.errors import NotFound, Refused
from pocketleaf.model import Node, NodeType
from pocketleaf.storage import failures, names
from pocketleaf.storage.chunks import CHUNK_BYTES
from pocketleaf.storage.concurrency import run_in_background
from pocketleaf.storage.failures import Rejected
from pocketleaf.storage.store import Store

T = TypeVar("T")

_TYPES = {"file": NodeType.FILE, "directory": NodeType.FOLDER}
# fsspec does not settle what these are called.
_TIME_KEYS = (
    *("mtime", "modify", "modified", "last_modified", "lastmodified", "modifiedtime", "updated"),
    *("modified_at", "modification_time", "server_modified", "modtime", "created"),
)
_TAG_KEYS = ("etag", "md5checksum", "md5hash", "content_hash", "sha")


class FsspecStore(Store):
    def __init__(self, settings: FsspecSettings) -> None:
        self._settings = settings
        self._idle: SimpleQueue[tuple[Any, str]] = SimpleQueue()
        try:
            accepted = inspect.signature(fsspec.get_filesystem_class(settings.scheme).__init__).parameters
        except ImportError as error:
            raise Rejected(f"{settings.scheme}:// needs a package that is not installed: {error}") from None
        except ValueError:
            raise Rejected(f"{settings.scheme}:// is not a protocol that fsspec knows.") from None
        given: dict[str, Any] = {"username": settings.username, "password": settings.password}
        if "timeout" in accepted:
            given["timeout"] = settings.timeout
        self._options = {key: value for key, value in given.items() if value} | dict(settings.options or {})

    def list(self, path: str) -> list[Node]:
        with self._borrow(path) as (files, remote):
            # Some protocols answer a failed listing with an empty one, so that is asked twice.
            listed = self._with_timeout(files.ls, remote, detail=True) or self._with_timeout(
                files.ls, remote, detail=True
            )
            members = [info for info in listed if info["name"].strip("/") != remote.strip("/")]
            nodes = [_node(info) for info in members]
            # A file is listed as nothing, or as a folder that holds only itself.
            may_be_file = all(node.name == path.rpartition("/")[2] for node in nodes)
            if may_be_file and self._with_timeout(files.info, remote)["type"] != "directory":
                raise failures.not_a_folder(path)
        return nodes

    def stat(self, path: str) -> Node:
        with self._borrow(path) as (files, remote):
            # Some protocols describe their root without asking the server.
            if not path:
                self._with_timeout(files.ls, remote, detail=True)
            return _node(self._with_timeout(files.info, remote))

    def stream(self, path: str, start: int, end: int) -> Generator[bytes, None, None]:
        with self._borrow(path) as (files, remote):
            node = _node(self._with_timeout(files.info, remote))
            if node.type is not NodeType.FILE:
                raise failures.not_a_file(path)
            end = min(end, node.size)
            if start >= end:
                return
            file = self._with_timeout(files.open, remote, "rb", cache_type="none")
            try:
                self._with_timeout(file.seek, start)
                while start < end and (chunk := self._with_timeout(file.read, min(CHUNK_BYTES, end - start))):
                    start += len(chunk)
                    yield chunk
            except BaseException:
                run_in_background(file.close)
                raise
            self._with_timeout(file.close)

    def close(self) -> None:
        self._idle = SimpleQueue()

    @contextmanager
    def _borrow(self, path: str) -> Iterator[tuple[Any, str]]:
        try:
            files, root = self._idle.get_nowait()
        except Empty:
            files, root = self._connect()
        try:
            with _errors(path):
                files.invalidate_cache()
                yield files, f"{root.rstrip('/')}/{names.to_disk(path)}" if path else root
        except (NotFound, Refused):
            self._idle.put((files, root))
            raise
        except Exception:
            # What broke this connection has most likely broken the idle ones too.
            self.close()
            raise
        self._idle.put((files, root))

    def _connect(self) -> tuple[Any, str]:
        options = {"use_listings_cache": False, "skip_instance_cache": True} | self._options
        try:
            files, root = self._with_timeout(fsspec.url_to_fs, self._settings.url, **options)
        except (PermissionError, ftplib.error_perm):
            raise failures.login_refused(self._settings) from None
        return files, root

    def _with_timeout(self, call: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
        return run_in_background(lambda: call(*arguments, **keywords)).result(self._settings.timeout)


@contextmanager
def _errors(path: str) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        raise failures.missing(path) from None
    except PermissionError:
        raise failures.forbidden(path) from None
    except UnicodeError:
        raise Refused(f"{path} holds a name that this protocol can't spell.") from None
    except OSError as error:
        if error.errno == errno.EBUSY:
            raise Refused(f"Another program has locked {path}. Close it there.") from None
        raise


def _node(info: dict[str, Any]) -> Node:
    known = {key.lower(): value for key, value in info.items() if value}
    # Where a link leads can't be checked here, so none is followed.
    link = bool(known.get("islink")) or info["type"] == "link"
    node_type = NodeType.OTHER if link else _TYPES.get(info["type"], NodeType.OTHER)
    size = int(known.get("size", 0)) if node_type is NodeType.FILE else 0
    modified = next((_seconds(known[key]) for key in _TIME_KEYS if key in known), 0.0)
    tag = next((str(known[key]).strip('"') for key in _TAG_KEYS if key in known), repr(modified))
    name = names.from_disk(info["name"].rstrip("/").rpartition("/")[2])
    return Node(name, node_type, size, modified, f"{size}-{tag}", link)


def _seconds(value: Any) -> float:
    if isinstance(value, int | float):
        return float(value)
    try:
        time = value if isinstance(value, datetime) else parse_time(str(value))
    except (ValueError, OverflowError):
        return 0.0
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
