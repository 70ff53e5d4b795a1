"""What files cost that keep growing: logs that gain ten lines a second, and four conversations at once.

python -m benchmarks.growing [--seconds 90]

Each has a server of its own, and all run at once.
"""

import argparse
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from statistics import median

from benchmarks import transcripts, usage
from benchmarks.libraries import serving, wait_until_quiet
from benchmarks.tables import print_table
from tests.support.server import Server, eventually

LOG_BYTES = {"app.log": (10**4, 15 * 10**5, 50 * 10**6), "app.txt": (15 * 10**5,)}
TRANSCRIPT_BYTES = 2 * 10**6
WARM_UP_SECONDS = 40


def log_lines() -> Iterator[str]:
    for number in count():
        clock = f"{number // 600 % 60:02}:{number / 10 % 60:04.1f}"
        yield f"2026-03-14 09:{clock} INFO served /item/{number * 7919} in {number % 97} ms\n"


def write(file: Path, lines: Iterator[str], size: int) -> Iterator[str]:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w") as opened:
        while size > 0:
            size -= opened.write(next(lines))
    return lines


@contextmanager
def growing(files: Mapping[Path, Iterator[str]], pause: float) -> Iterator[None]:
    stop = threading.Event()

    def append() -> None:
        while not stop.wait(pause):
            for file, lines in files.items():
                with file.open("a") as opened:
                    opened.write(next(lines))

    thread = threading.Thread(target=append)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def cost(server: Server, files: Mapping[Path, Iterator[str]], pause: float, seconds: int) -> list[str]:
    """Once the files have been growing for a while."""

    def totals() -> tuple[float, ...]:
        pid, size = server.process.pid, sum(file.stat().st_size for file in files)
        return time.perf_counter(), usage.cpu_seconds(pid), usage.bytes_written(pid), size

    with growing(files, pause):
        time.sleep(WARM_UP_SECONDS)
        before = totals()
        time.sleep(seconds)
        after = totals()
    elapsed, cpu, written, appended = (now - then for then, now in zip(before, after, strict=True))
    return [
        f"{cpu / elapsed:.1%}",
        f"{appended / 1e3:,.0f}",
        f"{written / 1e3:,.0f}",
        f"{written / appended:.0f}",
    ]


def saved_to_searchable(server: Server, root: Path) -> float:
    times = []
    for _ in range(15):
        word, started = f"word{time.time_ns()}", time.perf_counter()
        (root / f"{word}.md").write_text(f"in{word}")
        eventually(lambda word=word: server.paths("search", q=f'"in{word}"'))
        times.append(time.perf_counter() - started)
        time.sleep(1)
    return median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=90)
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as temporary, ExitStack() as stack:
        cases = {
            f"`{name}` of {size / 1e6:g} MB": (
                root,
                {root / name: write(root / name, log_lines(), size)},
                0.1,
            )
            for name, sizes in LOG_BYTES.items()
            for size in sizes
            for root in [Path(temporary, f"{name}-{size}", "library")]
        }
        root = Path(temporary, "talks", "library")
        talks = {
            file: write(file, transcripts.turns(number), TRANSCRIPT_BYTES)
            for number in range(4)
            for file in [root / f".claude/projects/-home-u-garden/talk-{number}.jsonl"]
        }
        cases["Four transcripts, a record a second each"] = (root, talks, 1)
        servers = [stack.enter_context(serving(folder.parent, folder)) for folder, _, _ in cases.values()]
        for server in servers:
            wait_until_quiet(server)
        with ThreadPoolExecutor(len(cases)) as pool:
            costs = pool.map(lambda server, case: cost(server, *case[1:], seconds), servers, cases.values())
            rows = [[name, *figures] for name, figures in zip(cases, costs, strict=True)]
        print_table("Growing files", ("", "Share of a core", "KB appended", "KB written", "Ratio"), rows)
        wait_until_quiet(servers[-1])
        idle = saved_to_searchable(servers[-1], root)
        with growing(talks, 1):
            busy = saved_to_searchable(servers[-1], root)
    row = [f"{idle:.2f}", f"{busy:.2f}", f"{busy / idle:.1f}"]
    print_table("Saved to searchable, s", ("When idle", "While transcripts grow", "Ratio"), [row])


if __name__ == "__main__":
    main()
