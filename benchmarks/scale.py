"""Whole servers over libraries of 1,000, 10,000 and 100,000 files, side by side.

python -m benchmarks.scale [SIZE...] [--keep FOLDER] [--chart FILE.svg] [--copied]
"""

import argparse
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks import usage
from benchmarks.chart import draw_bars
from benchmarks.libraries import FLAT_FOLDER, serving, wait_until_idle, wait_until_quiet, write_library
from benchmarks.tables import print_table
from tests.support.pages import next_page
from tests.support.server import Server, eventually

PAGES = {
    "Feed": "/",
    "Memory": "/memory",
    "Diary": "/diary",
    "Folder": f"/files/library/{FLAT_FOLDER}/",
    "Search": "/search?q=socket+timeout",
}
# The chart leaves these out.
OTHER_PAGES = {
    "Feed of agents": "/?agents",
    "Feed of notes": "/?kind=note",
    "Feed of a project": "/?project=work-project0",
    "Feed as JSON": "/api/v1/recent",
    "Review": "/review/all",
    "Projects": "/projects",
    "A project": "/projects/work-project0",
    "Grid": f"/files/library/{FLAT_FOLDER}/?view=grid",
}
ROUNDS = 40
IDLE_SECONDS = 60


@dataclass
class Run:
    size: int
    folder: Path
    text_bytes: int

    @property
    def root(self) -> Path:
        return self.folder / "library"


def seconds_of(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def first_indexing(run: Run) -> list[str]:
    shutil.rmtree(run.folder / "data", ignore_errors=True)
    started, peak = time.perf_counter(), 0.0
    with serving(run.folder, run.root) as server:
        while not server.api("status")["idle"]:
            peak = max(peak, usage.megabytes(server.process.pid))
            time.sleep(0.25)
        elapsed, cpu = time.perf_counter() - started, usage.cpu_seconds(server.process.pid)
    text = run.text_bytes / 1e6
    return [f"{run.size:,}", f"{text:.1f}", f"{elapsed:.1f}", f"{cpu / text:.2f}", f"{peak:.0f}"]


def page_times(servers: Sequence[Server], paths: Sequence[str]) -> list[float]:
    """The servers take turns, so that noise falls on all alike."""
    rounds = [
        [
            seconds_of(lambda server=server, path=path: server.client.get(path).raise_for_status())
            for server, path in zip(servers, paths, strict=True)
        ]
        for _ in range(ROUNDS)
    ]
    return [median(times) * 1000 for times in zip(*rounds, strict=True)]


def hundredth_page(server: Server, path: str) -> str | None:
    following: str | None = path
    for _ in range(99):
        following = following and next_page(server.client.get(following).text)
    return following


def bare_walk(folder: str) -> None:
    with os.scandir(folder) as names:
        for name in names:
            name.stat(follow_symlinks=False)
            if name.is_dir(follow_symlinks=False):
                bare_walk(name.path)


def rescan_and_walk(server: Server, root: Path, size: int) -> tuple[float, float]:
    def rescan() -> None:
        server.client.post("/api/v1/sync")
        wait_until_idle(server, max(size / 4e6, 0.005))

    pairs = [(seconds_of(rescan), seconds_of(lambda: bare_walk(str(root)))) for _ in range(5)]
    ours, bare = map(median, zip(*pairs, strict=True))
    return ours, bare


def upkeep(run: Run, server: Server) -> list[str]:
    def save() -> None:
        word = f"word{time.time_ns()}"
        (run.root / FLAT_FOLDER / "saved.md").write_text(word)
        eventually(lambda: server.paths("search", q=f'"{word}"'))

    ours, bare = rescan_and_walk(server, run.root, run.size)
    saves = [seconds_of(save) for _ in range(5)]
    (run.root / FLAT_FOLDER / "saved.md").unlink()
    return [f"{run.size:,}", f"{ours:.3f}", f"{bare:.3f}", f"{ours / bare:.1f}", f"{max(saves):.2f}"]


def measure(runs: Sequence[Run], chart: Path | None, *, reindex: bool, only_pages: bool) -> None:
    if reindex and not only_pages:
        heads = ("Files", "Text, MB", "Seconds", "CPU seconds per MB", "Peak memory, MB")
        print_table("First indexing", heads, [first_indexing(run) for run in runs])
    with ExitStack() as stack:
        servers, starts, unused = [], [], []
        for run in runs:
            started = time.perf_counter()
            servers.append(stack.enter_context(serving(run.folder, run.root)))
            servers[-1].client.get("/").raise_for_status()
            starts.append(time.perf_counter() - started)
            wait_until_idle(servers[-1])
            unused.append(usage.megabytes(servers[-1].process.pid))

        sizes = [f"{run.size:,} files" for run in runs]
        for server in servers:
            wait_until_quiet(server)
        pages = PAGES | OTHER_PAGES
        times = {name: page_times(servers, [path] * len(servers)) for name, path in pages.items()}
        rows = [
            [name, *(f"{one:.1f}" for one in row), f"{row[-1] / row[0]:.2f}"] for name, row in times.items()
        ]
        print_table("A page, ms", ("", *sizes, "Largest to smallest"), rows)
        if chart:
            chart.write_text(
                draw_bars("Milliseconds for a page", sizes, {name: times[name] for name in PAGES})
            )
        if only_pages:
            return

        rows = []
        for name in ("Feed", "Folder"):
            if deep := hundredth_page(servers[-1], PAGES[name]):
                first, later = page_times(servers[-1:] * 2, [PAGES[name], deep])
                rows.append([name, f"{first:.1f}", f"{later:.1f}", f"{later / first:.2f}"])
        print_table(f"Paging at {sizes[-1]}, ms", ("", "First page", "Hundredth", "Ratio"), rows)

        heads = ("Files", "Rescan, s", "Bare walk, s", "Ratio", "Saved to searchable, worst of 5, s")
        print_table("Keeping up", heads, [upkeep(*pair) for pair in zip(runs, servers, strict=True)])

        for server in servers:
            wait_until_quiet(server)
        before = [usage.cpu_seconds(server.process.pid) for server in servers]
        time.sleep(IDLE_SECONDS)
        shares = [
            (usage.cpu_seconds(one.process.pid) - cpu) / IDLE_SECONDS
            for one, cpu in zip(servers, before, strict=True)
        ]
        rows = [
            [
                size,
                f"{start:.2f}",
                f"{share:.2%}",
                f"{fresh:.0f}",
                f"{usage.megabytes(server.process.pid):.0f}",
            ]
            for size, start, share, fresh, server in zip(sizes, starts, shares, unused, servers, strict=True)
        ]
        heads = ("", "First page, s", "Share of a core", "MB after starting", "MB after all of the above")
        print_table("Starting and idling", heads, rows)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1000, 10_000, 100_000])
    parser.add_argument("--keep", type=Path, help="keep the libraries here, for the next run")
    parser.add_argument("--indexed", action="store_true", help="use the kept indexes as they are")
    parser.add_argument("--chart", type=Path)
    parser.add_argument(
        "--copied", action="store_true", help="give all files the time of a copy, and time only pages"
    )
    given = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as temporary:
        home, ending = given.keep or Path(temporary), "-copied" if given.copied else ""
        folders = {size: home / f"{size}{ending}" for size in given.sizes}
        runs = [
            Run(size, folder, write_library(folder / "library", size, copied=given.copied))
            for size, folder in folders.items()
        ]
        measure(runs, given.chart, reindex=not given.indexed, only_pages=given.copied)


if __name__ == "__main__":
    main()
