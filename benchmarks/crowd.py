"""Fifty readers at once while more files are indexed, beside one reader before that.

    python -m benchmarks.crowd

A probe of /healthz every 50 ms shows how long the server kept anyone waiting.
"""

import random
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import quote

import httpx2

from benchmarks.libraries import FLAT_FOLDER, serving, wait_until_quiet, write_library
from benchmarks.tables import print_table
from tests.support.server import Server

FILES, MORE_FILES = 10_000, 60_000
READERS = 50
SECONDS = 30
# A person looks at a page before asking for the next.
THINKING = 1.0


def read(
    server: Server, paths: list[str], seed: int, stop: threading.Event, thinking: float = THINKING
) -> list[tuple[float, bool]]:
    chance, answers = random.Random(seed), []
    with server.stranger() as client:
        while not stop.wait(chance.uniform(0, 2 * thinking)):
            started = time.perf_counter()
            try:
                fine = client.get(chance.choice(paths)).is_success
            except httpx2.HTTPError:
                fine = False
            answers.append((time.perf_counter() - started, fine))
    return answers


def row(name: str, answers: list[tuple[float, bool]]) -> list[object]:
    times = [seconds * 1000 for seconds, _ in answers]
    figures = (median(times), quantiles(times, n=100, method="inclusive")[98], max(times))
    return [name, len(answers), sum(not fine for _, fine in answers), *(f"{ms:.0f}" for ms in figures)]


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary, "library")
        write_library(root, FILES)
        write_library(Path(temporary, "more"), MORE_FILES)
        files = [
            f"/files/library/{FLAT_FOLDER}/{quote(file.name)}" for file in (root / FLAT_FOLDER).iterdir()
        ]
        paths = ["/", "/memory", "/diary", f"/files/library/{FLAT_FOLDER}/", *files[:4]]
        paths += [f"/search?q={word}" for word in ("socket", "file+name", "con", "how+to+read+a+file")]
        stop, probes = threading.Event(), []
        with serving(Path(temporary), root) as server, ThreadPoolExecutor(READERS) as pool:
            wait_until_quiet(server)
            for path in paths * 3:  # Or the first loads would count for the one reader alone.
                server.client.get(path)
            threading.Timer(SECONDS / 2, (done := threading.Event()).set).start()
            alone = read(server, paths, READERS, done, THINKING / READERS)
            Path(temporary, "more").rename(root / "more")
            readers = [pool.submit(read, server, paths, seed, stop) for seed in range(READERS)]
            end = time.monotonic() + SECONDS
            while time.monotonic() < end:
                started = time.perf_counter()
                fine = server.client.get("/healthz").is_success
                probes.append((time.perf_counter() - started, fine))
                time.sleep(0.05)
            assert not server.api("status")["idle"], "Indexing ended before the readers did."
            stop.set()
            answers = [answer for reader in readers for answer in reader.result()]
    heads = ("", "Requests", "Errors", "Median, ms", "99th percentile", "Longest")
    rows = [row("One reader", alone), row(f"{READERS} readers while indexing", answers), row("Probe", probes)]
    print_table("Many readers", heads, rows)


if __name__ == "__main__":
    main()
