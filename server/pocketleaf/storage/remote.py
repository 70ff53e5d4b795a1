"""A RemoteStore wraps a server's store with what every protocol needs: limits, retries and plain errors."""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, TypeVar, cast
from urllib.parse import unquote

from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.model import Node
from pocketleaf.settings import SourceSettings, urls
from pocketleaf.storage import failures, names
from pocketleaf.storage.concurrency import CallLimiter, run_in_background
from pocketleaf.storage.failures import Rejected
from pocketleaf.storage.store import Store
from pocketleaf.storage.writer import Commit, Content, Writer

T = TypeVar("T")

# How long a call waits to learn whether a server that was down is back.
_PROBE_WAIT_SECONDS = 1.0
# Repeated bad logins get an address banned.
_REJECTED_PAUSE = 30.0
_RETRY_PAUSE = 0.05


class RemoteStore(Store):
    """After a failure, calls share one probe of the root instead of each waiting out a timeout."""

    can_write = True

    def __init__(self, settings: SourceSettings, load: Callable[[], Store], concurrency: int) -> None:
        self.root_parts = tuple(filter(None, unquote(urls.split(settings.address).path).split("/")))
        self.concurrency = settings.concurrency or concurrency
        self._settings = settings
        self._load = load
        self._store: Store | None = None
        self._loading = threading.Lock()
        self._limiter = CallLimiter(self.concurrency, settings.server)
        self._failure: Offline | None = None
        self._failed_at = 0.0
        self._probe: Future[None] | None = None
        self._probing = threading.Lock()

    def list(self, path: str) -> list[Node]:
        nodes = self._call(path, lambda store: store.list(path))
        return [node for node in nodes if names.is_usable(node.name)]

    def stat(self, path: str) -> Node:
        return self._call(path, lambda store: store.stat(path))

    def real_path(self, path: str) -> str:
        return self._call(path, lambda store: store.real_path(path)) if path else ""

    def ask_identity(self) -> str:
        """Ask the server for the root's identity. `identity` does not, as it is polled."""
        return self._call("", lambda store: store.identity())

    def stream(self, path: str, start: int, end: int) -> Generator[bytes, None, None]:
        def begin(store: Store) -> tuple[Generator[bytes, None, None], bytes | None]:
            chunks = store.stream(path, start, end)
            return chunks, next(chunks, None)

        if start >= end:
            return
        chunks, chunk = self._call(path, begin)
        with closing(chunks):
            while chunk is not None:
                yield chunk
                # A slot is held only while bytes move, so paused videos can't use them all up.
                with self._limiter.slot(), self._explained(path):
                    chunk = next(chunks, None)

    def _writer(self) -> Writer:
        return cast(Writer, _RemoteWriter(self._backend, self._settings))

    def silence(self) -> float:
        return self._limiter.silence

    def expect_failure(self, error: str) -> None:
        self._failure = self._failure or Offline(error)

    def forget_failure(self) -> None:
        self._failure = None

    def close(self) -> None:
        with self._loading:
            store, self._store = self._store, None
        if store:
            store.close()

    def _call(self, path: str, action: Callable[[Store], T]) -> T:
        self._await_recovery()
        with self._explained(path):
            store = self._backend()  # Apart, as the time that its imports take is not the server's silence.
        with self._limiter.slot():
            # Those who queued behind a call that timed out need not find that out again.
            self._await_recovery()
            with self._explained(path):
                began = time.monotonic()
                try:
                    return action(store)
                except (NotFound, Refused, Rejected):
                    raise
                except Exception:
                    # A quick failure is often a connection that went stale while it was idle.
                    if time.monotonic() - began > self._settings.timeout / 4:
                        raise
                time.sleep(_RETRY_PAUSE)
                return action(store)

    def _backend(self) -> Store:
        with self._loading:
            self._store = self._store or self._load()
            return self._store

    @contextmanager
    def _explained(self, path: str) -> Iterator[None]:
        """Explain and record a failure. A library's error is not chained on, as it can quote secrets."""
        try:
            yield
        except (NotFound, Refused) as error:
            if not path:
                raise self._record_failure(self._bad_root(error)) from None
            # Everything is missing from a disk that was unplugged, and none of it was deleted.
            if isinstance(error, NotFound):
                self._probe_root()
            raise error from None
        except Exception as error:  # noqa: BLE001
            raise self._record_failure(failures.explain(error, self._settings)) from None

    def _bad_root(self, error: NotFound | Refused) -> Offline:
        if isinstance(error, Refused):
            return Rejected(f"This login may not open {self._settings.address}. Check its permissions.")
        return Offline(f"There is no folder at {self._settings.address}. Check the path, and the disk.")

    def _record_failure(self, failure: Offline) -> Offline:
        self._failed_at = time.monotonic()
        # A copy, so that the traceback and all that it holds can go.
        self._failure = type(failure)(str(failure))
        return failure

    def _probe_root(self) -> None:
        with self._explained(""):
            store = self._backend()
            with self._limiter.counted():
                store.stat("")
        self._failure = None

    def _await_recovery(self) -> None:
        if not (failure := self._failure):
            return
        if not isinstance(failure, Rejected) or time.monotonic() > self._failed_at + _REJECTED_PAUSE:
            with self._probing:
                if not self._probe or self._probe.done():
                    self._probe = run_in_background(self._probe_root)
                probe = self._probe
            wait([probe], min(_PROBE_WAIT_SECONDS, self._settings.timeout / 2))
        if failure := self._failure:
            raise type(failure)(str(failure))


class _RemoteWriter:
    """This passes each call to the backend's `Writer`, and explains its errors.

    Nothing is tried twice, as the change may have been made and only the reply lost.
    """

    def __init__(self, backend: Callable[[], Store], settings: SourceSettings) -> None:
        self._backend = backend
        self._settings = settings

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._call, method)

    def stage(self, path: str, staged: str, content: Content, old: Node | None) -> Commit:
        commit: Commit = self._call("stage", path, staged, content, old)
        return failures.explained(self._settings)(commit)

    def _call(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        with failures.explained(self._settings):
            return getattr(self._backend(), method)(*arguments, **keywords)
