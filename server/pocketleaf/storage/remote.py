"""What every source on a server needs, whatever its protocol: limits, retries and plain errors."""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager
from typing import TypeVar, cast
from urllib.parse import unquote

from pocketleaf.errors import NotFound, Offline, PocketleafError, Refused
from pocketleaf.model import Node
from pocketleaf.settings import SourceSettings, urls
from pocketleaf.storage import failures, names
from pocketleaf.storage.concurrency import Slots, run_in_background
from pocketleaf.storage.failures import Rejected
from pocketleaf.storage.host_keys import HostKeyPin
from pocketleaf.storage.store import Store
from pocketleaf.storage.writer import Commit, Content, Writer

T = TypeVar("T")

# How long a call waits to learn whether a server that was down is back.
_PROBE_PATIENCE = 1.0
# Repeated bad logins get an address banned.
_REJECTED_PAUSE = 30.0
_RETRY_PAUSE = 0.05


class RemoteStore(Store):
    """After a failure, calls share one look at the root instead of each waiting out a timeout."""

    can_write = True

    def __init__(
        self,
        settings: SourceSettings,
        load: Callable[[], Store],
        concurrency: int,
        host_key_pin: HostKeyPin | None = None,
    ) -> None:
        self.root_parts = tuple(filter(None, unquote(urls.split(settings.address).path).split("/")))
        self.concurrency = settings.concurrency or concurrency
        self.host_key_pin = host_key_pin
        self._settings = settings
        self._load = load
        self._store: Store | None = None
        self._loading = threading.Lock()
        self._slots = Slots(self.concurrency, settings.server)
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
                with self._slots.taken(), self._explained(path):
                    chunk = next(chunks, None)

    def writer(self) -> Writer:
        return RemoteWriter(lambda: cast(Writer, self._backend()), self._settings)

    def check(self) -> None:
        self.forget_failure()
        self.list("")

    def silence(self) -> float:
        return self._slots.silence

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
        with self._slots.taken():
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
        """Libraries' errors are not chained on: they can quote secrets."""
        try:
            yield
        except (NotFound, Refused) as error:
            if not path:
                raise self._note(self._bad_root(error)) from None
            # Everything is missing from a disk that was unplugged, and none of it was deleted.
            if isinstance(error, NotFound):
                self._look_at_root()
            raise error from None
        except Exception as error:  # noqa: BLE001
            raise self._note(failures.explain(error, self._settings)) from None

    def _bad_root(self, error: NotFound | Refused) -> Offline:
        if isinstance(error, Refused):
            return Rejected(f"This login may not open {self._settings.address}. Check its permissions.")
        return Offline(f"There is no folder at {self._settings.address}. Check the path, and the disk.")

    def _note(self, failure: Offline) -> Offline:
        self._failed_at = time.monotonic()
        # A copy, so that the traceback and all that it holds can go.
        self._failure = type(failure)(str(failure))
        return failure

    def _look_at_root(self) -> None:
        with self._explained(""):
            store = self._backend()
            with self._slots.counted():
                store.stat("")
        self._failure = None

    def _await_recovery(self) -> None:
        if not (failure := self._failure):
            return
        if not isinstance(failure, Rejected) or time.monotonic() > self._failed_at + _REJECTED_PAUSE:
            with self._probing:
                if not self._probe or self._probe.done():
                    self._probe = run_in_background(self._look_at_root)
                probe = self._probe
            wait([probe], min(_PROBE_PATIENCE, self._settings.timeout / 2))
        if failure := self._failure:
            raise type(failure)(str(failure))


class RemoteWriter(Writer):
    def __init__(self, backend: Callable[[], Writer], settings: SourceSettings) -> None:
        self._backend = backend
        self._settings = settings

    def begin(self, path: str) -> str:
        return self._call(lambda writer: writer.begin(path))

    def stage(self, path: str, waiting: str, content: Content, old: Node | None) -> Commit:
        commit = self._call(lambda writer: writer.stage(path, waiting, content, old))
        return lambda: self._call(lambda _: commit())

    def discard(self, path: str, waiting: str) -> None:
        self._call(lambda writer: writer.discard(path, waiting))

    def recover(self, path: str, waiting: str) -> None:
        self._call(lambda writer: writer.recover(path, waiting))

    def make_folder(self, path: str) -> None:
        self._call(lambda writer: writer.make_folder(path))

    def keep_folder(self, path: str) -> None:
        self._call(lambda writer: writer.keep_folder(path))

    def rename(self, path: str, to: str, node: Node) -> None:
        self._call(lambda writer: writer.rename(path, to, node))

    def remove_file(self, path: str) -> None:
        self._call(lambda writer: writer.remove_file(path))

    def remove_folder(self, path: str) -> None:
        self._call(lambda writer: writer.remove_folder(path))

    def mode(self, path: str) -> int | None:
        return self._call(lambda writer: writer.mode(path))

    def _call(self, action: Callable[[Writer], T]) -> T:
        try:
            return action(self._backend())
        except PocketleafError:
            raise
        except Exception as error:  # noqa: BLE001
            raise failures.explain(error, self._settings) from None
