"""The first hook call after a start, beside few transcripts and beside many.

python -m benchmarks.first_hook [MEGABYTES...]
"""

import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks import hook, transcripts
from benchmarks.growing import write
from benchmarks.libraries import wait_until_quiet
from benchmarks.tables import print_table
from tests.support.server import Server
from tests.support.tools import make_token

MEMORIES, STARTS = 200, 9
TRANSCRIPT_MEGABYTES = 5


def indexed(folder: Path, megabytes: int) -> tuple[Server, str]:
    """A server that is stopped again, and a token for it."""
    hook.write_memories(folder / "projects", range(MEMORIES))
    for number in range(megabytes // TRANSCRIPT_MEGABYTES):
        file = folder / f"projects/-home-dev-p{number % hook.PROJECTS}/talk-{number}.jsonl"
        write(file, transcripts.turns(number), TRANSCRIPT_MEGABYTES * 10**6)
    server = Server(folder, folder / "projects")
    try:
        wait_until_quiet(server.start())
        server.password = None
        return server, make_token(server, "Benchmark")
    finally:
        server.stop()


def first_call(server: Server, token: str, number: int) -> tuple[bool, float]:
    try:
        return hook.run_hook(server.start(), token, hook.prompt(number))
    finally:
        server.stop()


def main() -> None:
    sizes = list(map(int, sys.argv[1:])) or [30, 1000]
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["HOME"] = temporary
        servers = [indexed(Path(temporary, str(size)), size) for size in sizes]
        rounds = [[first_call(*each, number) for each in servers] for number in range(STARTS)]
    calls = list(zip(*rounds, strict=True))
    times = [median(taken for _, taken in each) for each in calls]
    rows = [
        ["Median ms", *(f"{one:.0f}" for one in times), f"{times[-1] / times[0]:.2f}"],
        ["Missed", *(f"{sum(not added for added, _ in each)} of {STARTS}" for each in calls), ""],
    ]
    print_table("The first prompt after a start", ("", *(f"{size:,} MB" for size in sizes), "Ratio"), rows)


if __name__ == "__main__":
    main()
