"""This module keeps the memory use of a long-running process small."""

import ctypes
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_MAX_ARENAS = -8  # glibc's M_ARENA_MAX


def limit_memory() -> None:
    """Limit NumPy's threads and glibc's heaps. Call it before any thread starts.

    Processes that start later inherit the limit on NumPy.
    """
    # No array here is large enough to gain from NumPy's pool of threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Each thread would keep a heap of its own, though the interpreter runs one at a time.
    _call_glibc("mallopt", _MAX_ARENAS, 1)


@contextmanager
def loading_code() -> Iterator[None]:
    """Keep the garbage collector, now and later, from going through what the block imports."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def release_memory() -> None:
    """Return freed memory to the system, which glibc rarely does by itself."""
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
