"""A whole search request, with 20 snippets, beside `/healthz`: at rest, and while indexing runs.

python -m benchmarks.search_requests [DOCUMENTS] [--keep FOLDER] [--semantic]
"""

import argparse
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import quantiles
from urllib.parse import urlencode

from benchmarks import corpus, usage
from benchmarks.libraries import serving, wait_until_idle, wait_until_quiet
from benchmarks.search_queries import QUERIES, typed
from benchmarks.tables import print_table
from tests.support.server import Server, eventually

ROUNDS = 60
HEALTH = "/healthz"
PATHS = {HEALTH: [HEALTH]} | {
    kind: ["/api/v1/search?" + urlencode({"q": typed(query), "limit": 20}) for query in queries]
    for kind, queries in QUERIES.items()
}


def fetch(connection: HTTPConnection, path: str) -> None:
    connection.request("GET", path)
    response = connection.getresponse()
    response.read()
    assert response.status == 200


def request_times(server: Server, go_on: Callable[[int], bool]) -> dict[str, float]:
    """The lower quartile in milliseconds, which other work on the machine moves least."""
    times, turn = defaultdict(list), 0
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        while turn < 2 or go_on(turn):
            for kind, paths in PATHS.items():
                start = time.perf_counter()
                fetch(connection, paths[turn % len(paths)])
                times[kind].append(1000 * (time.perf_counter() - start))
            turn += 1
    return {kind: quantiles(found)[0] for kind, found in times.items()}


def cpu_times(server: Server) -> dict[str, float]:
    """Of the server and the client together, in milliseconds. Waiting for a busy machine is not in them."""
    times = {}

    def spent() -> float:
        return time.process_time() + usage.cpu_seconds(server.process.pid, alone=True)

    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        for kind, paths in PATHS.items():
            start, count = spent(), 1000 if kind == HEALTH else 200
            for turn in range(count):
                fetch(connection, paths[turn % len(paths)])
            times[kind] = 1000 * (spent() - start) / count
    return times


def first_indexing(server: Server, name: str) -> None:
    start = time.perf_counter()
    eventually(lambda: any(path.endswith(name) for path in server.paths("search", q=name)), seconds=300)
    named = time.perf_counter() - start
    wait_until_idle(server)
    indexed = time.perf_counter() - start
    files = server.api("status")["sources"][0]["files"]
    print(f"The oldest of {files:,} files is found by name after {named:.1f} s.")
    print(f"All contents are searchable after {indexed:.1f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=int, nargs="?", default=10_000)
    parser.add_argument("--keep", type=Path, help="keep the files and their index here for the next run")
    parser.add_argument("--semantic", action="store_true", help="with search by meaning")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)) / f"requests-{options.documents}"
        root, copies = folder / "library", folder / "library" / "copies"
        shutil.rmtree(copies, ignore_errors=True)
        if not root.exists():
            corpus.write(options.documents, root)
        oldest = min(
            (file for file in root.rglob("*") if file.is_file()), key=lambda file: file.stat().st_mtime
        )
        with serving(folder, root, *["--semantic"] * options.semantic) as server:
            first_indexing(server, oldest.name)
            wait_until_quiet(server)
            resting = request_times(server, lambda turn: turn < ROUNDS)
            cpu = cpu_times(server)
            corpus.write(options.documents // 2, copies)
            server.client.post("/api/v1/sync")
            busy = request_times(server, lambda turn: turn < ROUNDS and not server.api("status")["idle"])
    print_table(
        f"{options.documents:,} documents",
        ["Request", "At rest, ms", "÷ /healthz", "CPU, ms", "÷ /healthz", "While indexing, ms", "÷ /healthz"],
        (
            [
                kind,
                *(
                    f"{one:.1f}"
                    for times in (resting, cpu, busy)
                    for one in (times[kind], times[kind] / times[HEALTH])
                ),
            ]
            for kind in resting
        ),
    )


if __name__ == "__main__":
    main()
