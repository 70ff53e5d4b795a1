"""The threads of one process lock paths with this."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class PathLocks:
    """Holding a path excludes other threads from it, from all below it, and from the folders above it."""

    def __init__(self) -> None:
        self._held: list[tuple[int, list[str]]] = []
        self._released = threading.Condition()

    @contextmanager
    def hold(self, *paths: str) -> Iterator[None]:
        """Take all the paths at once, so that two callers can't each wait for the other. It may be nested."""
        # A disk may ignore letter case.
        claim = (threading.get_ident(), [f"{path.casefold()}/" for path in paths])
        with self._released:
            self._released.wait_for(lambda: self._is_free(*claim))
            self._held.append(claim)
        try:
            yield
        finally:
            with self._released:
                self._held.remove(claim)
                self._released.notify_all()

    def _is_free(self, thread: int, wanted: list[str]) -> bool:
        others = (path for holder, paths in self._held if holder != thread for path in paths)
        return not any(
            other.startswith(path) or path.startswith(other) for other in others for path in wanted
        )
