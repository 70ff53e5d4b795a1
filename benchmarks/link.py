"""What a linked computer costs: an append to a long transcript, and the link at rest among 2,000 files."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import usage
from benchmarks.tables import print_table
from benchmarks.transcripts import grow
from pocketleaf.link.config import IMPORT_LINK
from tests.support.laptops import DAY, Laptop, topic, turn
from tests.support.server import Server, eventually
from tests.support.servers.relay import Relay

PROJECTS, MEMORIES, TRANSCRIPTS = 40, 19, 29
MEGABYTES = (2, 200)
APPENDS = 7
IDLE_SECONDS = 120


def fill(laptop: Laptop) -> dict[int, str]:
    """Return the paths of the long transcripts, by their size."""
    for number in range(PROJECTS):
        folder = f"code/project-{number}"
        kept = laptop.project(folder, f"git@example.com:acme/{number}.git")
        laptop.write(f"{folder}/CLAUDE.md", f"- Rule {number}.\n")
        for each in range(MEMORIES):
            laptop.write(
                f"{kept}/memory/{each}.md", topic(f"topic {each}", f"Fact {number} {each}."), age=DAY
            )
        for each in range(TRANSCRIPTS):
            laptop.write(f"{kept}/{each}.jsonl", turn(f"Task {each}", laptop.home / folder), age=DAY)
    for megabytes in MEGABYTES:
        grow(
            laptop.write(f"{kept}/{megabytes}-mb.jsonl", turn("Begin", laptop.home / folder)),
            megabytes * 10**6,
        )
    return {megabytes: f"{kept}/{megabytes}-mb.jsonl" for megabytes in MEGABYTES}


@contextmanager
def service(laptop: Laptop) -> Iterator[subprocess.Popen[bytes]]:
    """Install the link, and run it as its service would."""
    laptop.run("--url", laptop.url, input="\ny\ny\nn\nn\n", check=True)
    start = [sys.executable, "-IS", "-c", f"{IMPORT_LINK}; link.serve()", laptop.home / ".pocketleaf/link.py"]
    with subprocess.Popen(start, env=laptop.env) as process:
        try:
            yield process
        finally:
            process.kill()


def append(laptop: Laptop, relay: Relay, path: str) -> tuple[float, float]:
    """Return the bytes moved for each byte appended, and the seconds until it is found."""
    word = f"marker{time.monotonic_ns()}"
    text, before = turn(f"{word} " + "filler " * 1400, "/x"), relay.bytes_up + relay.bytes_down
    began = time.monotonic()
    laptop.append(path, text)
    eventually(lambda: laptop.found(word))
    return (relay.bytes_up + relay.bytes_down - before) / len(text), time.monotonic() - began


def rest(pid: int) -> tuple[float, float]:
    """Return the share of a core and the MB that a process takes."""
    before = usage.cpu_seconds(pid)
    time.sleep(IDLE_SECONDS)
    return (usage.cpu_seconds(pid) - before) / IDLE_SECONDS, usage.megabytes(pid)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        server = Server(Path(name, "server")).start()
        try:
            with Relay(server.port) as relay:
                laptop = Laptop(server, "laptop", Path(name, "laptop"), f"http://127.0.0.1:{relay.port}")
                paths, count = fill(laptop), len(laptop.listed())
                with service(laptop) as link:
                    eventually(
                        lambda: sum(each["files"] for each in server.api("status")["sources"]) == count, 900
                    )
                    eventually(lambda: server.api("status")["idle"], 900)
                    share, memory = rest(link.pid)
                    resumed = append(
                        laptop, relay, min(each for each in laptop.listed() if each.endswith(".jsonl"))
                    )
                    runs = {
                        size: [append(laptop, relay, path) for _ in range(APPENDS)]
                        for size, path in paths.items()
                    }
        finally:
            server.stop()
    small, large = runs.values()
    rows = [
        (title, f"{pick(small):.2f}", f"{pick(large):.2f}", f"{pick(large) / pick(small):.1f}")
        for title, pick in {
            "Bytes moved ÷ bytes appended, median": lambda run: statistics.median(each[0] for each in run),
            "Seconds until searchable, median": lambda run: statistics.median(each[1] for each in run),
            "Seconds until searchable, longest": lambda run: max(each[1] for each in run),
        }.items()
    ]
    print_table("An append of 10 KB", ("", *(f"{each} MB" for each in MEGABYTES), "Ratio"), rows)
    print(f"\nAn append to a transcript that had rested is searchable after {resumed[1]:.2f} s.")
    print(f"At rest among {count:,} files: {share:.2%} of a core, {memory:.1f} MB.")


if __name__ == "__main__":
    main()
