"""The processor time, memory and writes of a program, with its children unless it is taken `alone`."""

import threading
from collections.abc import Callable
from contextlib import suppress

import psutil


def cpu_seconds(pid: int, *, alone: bool = False) -> float:
    """Those of children that have ended count too."""
    return _total(pid, alone, lambda process: sum(process.cpu_times()[: 2 if alone else 4]))


def children_cpu_seconds(pid: int) -> float:
    return cpu_seconds(pid) - cpu_seconds(pid, alone=True)


def megabytes(pid: int, *, alone: bool = False) -> float:
    return _total(pid, alone, lambda process: process.memory_info().rss) / 1e6


def peak_megabytes(pid: int, job: Callable[[], object]) -> float:
    """Run the job, and give the most memory that the program, without its children, had meanwhile."""
    done, samples = threading.Event(), [megabytes(pid, alone=True)]

    def watch() -> None:
        while not done.wait(0.02):
            samples.append(megabytes(pid, alone=True))

    threading.Thread(target=watch, daemon=True).start()
    try:
        job()
    finally:
        done.set()
    return max(samples)


def bytes_written(pid: int) -> float:
    return _total(pid, False, lambda process: process.io_counters().write_bytes)


def _total(pid: int, alone: bool, measure: Callable[[psutil.Process], float]) -> float:
    main, total = psutil.Process(pid), 0.0
    for process in (main, *(() if alone else main.children(recursive=True))):
        with suppress(psutil.NoSuchProcess):
            total += measure(process)
    return total
