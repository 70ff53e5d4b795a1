"""Folders of real text, of any size, and servers over them."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

from benchmarks import corpus, usage
from tests.support.server import Server

# A tenth of the files lie in one folder, and a fiftieth each are memories and diary days.
FLAT_FOLDER = "flat"
FILES_PER_FOLDER = 40


def write_library(root: Path, count: int, *, copied: bool = False) -> int:
    """Gives the bytes of text. A library that is there already is kept."""
    if not root.exists():
        for number, entry in enumerate(corpus.documents(count)):
            file = root / _path(number, entry.location.name)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(entry.text, encoding="utf-8")
            changed = time.time() - 3600 - number * (0.001 if copied else 900)
            os.utime(file, (changed, changed))
    return sum(file.stat().st_size for file in root.rglob("*") if file.is_file())


def _path(number: int, name: str) -> str:
    if number % 10 == 0:
        return f"{FLAT_FOLDER}/{number}-{name}"
    if number % 50 == 1:
        return f".claude/projects/-work-project{number // 2500}/memory/topic{number}.md"
    if number % 50 == 2:
        return f"journal/{date.today() - timedelta(days=number // 50)}.md"
    folder = number // FILES_PER_FOLDER
    return f"area{folder % 20}/folder{folder}/{number}-{name}"


@contextmanager
def serving(folder: Path, *arguments: object) -> Iterator[Server]:
    server = Server(folder, *arguments, "--no-auth", password=None, env={"HOME": str(folder)})
    try:
        yield server.start()
    finally:
        server.stop()


def wait_until_idle(server: Server, pause: float = 0.2) -> None:
    while not server.api("status")["idle"]:
        time.sleep(pause)


def wait_until_quiet(server: Server) -> None:
    """Wait for indexing and what follows it: merging, and the comparing of memories that the feed starts."""
    wait_until_idle(server, 1)
    server.client.get("/").raise_for_status()
    before = -1.0
    while (cpu := usage.cpu_seconds(server.process.pid)) - before > 0.1:
        before = cpu
        time.sleep(3)
