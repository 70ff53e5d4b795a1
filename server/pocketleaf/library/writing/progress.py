"""A long copy or move says how far it is, and can be stopped."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace

from pocketleaf.errors import Conflict
from pocketleaf.model import Node, NodeType
from pocketleaf.storage.writer import Content


class Stopped(Conflict):
    """The person has stopped the operation."""


@dataclass
class Progress:
    """The thread that works updates this, and any other may read it or set `stopped`."""

    files: int = 0
    files_done: int = 0
    size: int = 0
    size_done: int = 0
    stopped: bool = False

    def expect(self, nodes: Iterable[Node]) -> None:
        sizes = [node.size for node in nodes if node.type is NodeType.FILE]
        self.files, self.size = len(sizes), sum(sizes)

    def check(self) -> None:
        if self.stopped:
            raise Stopped("It was stopped, and the original is still whole where it was.")

    def counted(self, content: Content) -> Content:
        """Return a file's content so that reading it counts, and ends as soon as it is stopped."""

        def chunks() -> Iterator[bytes]:
            for chunk in content.chunks:
                self.check()
                self.size_done += len(chunk)
                yield chunk
            self.files_done += 1

        self.check()
        return replace(content, chunks=chunks())


_current: ContextVar[Progress] = ContextVar("progress")


@contextmanager
def reporting_to(progress: Progress) -> Iterator[None]:
    token = _current.set(progress)
    try:
        yield
    finally:
        _current.reset(token)


def current() -> Progress:
    """Return the progress that this thread reports to, or one that nobody watches."""
    return _current.get(None) or Progress()
