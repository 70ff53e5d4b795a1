"""What the first indexing of real notes costs beside FTS5's, and a rename and a rewrite beside that.

python -m benchmarks.indexing [--notes 20000] [--folder FOLDER]

The notes are cut from the installed documentation, unless a folder of your own is given, which is copied.
"""

import argparse
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from benchmarks import corpus, usage
from benchmarks.libraries import serving, wait_until_idle, wait_until_quiet
from benchmarks.tables import print_table
from tests.support.server import Server

WORD = "quillwort"


def write_notes(folder: Path, count: int) -> None:
    for number, entry in enumerate(corpus.documents(count, only_notes=True)):
        file = folder / f"shelf-{number // 200}" / entry.location.name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(entry.text, encoding="utf-8")


def fts5_seconds(folder: Path, database: Path) -> float:
    database.unlink(missing_ok=True)
    started = time.process_time()
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("CREATE VIRTUAL TABLE notes USING fts5(path, text, tokenize=porter)")
        texts = ((str(file), file.read_text("utf-8", "replace")) for file in folder.rglob("*.md"))
        connection.executemany("INSERT INTO notes VALUES (?, ?)", texts)
    return time.process_time() - started


def worker_seconds(server: Server) -> float:
    """Without the server's own, which go to the benchmark's questions."""
    return usage.children_cpu_seconds(server.process.pid)


def cost(server: Server, change: Callable[[], object]) -> tuple[float, float, int]:
    """The CPU seconds and the seconds until a change is indexed, and how many searches missed a note."""
    cpu, started, misses = worker_seconds(server), time.perf_counter(), 0
    change()
    server.client.post("/api/v1/sync")
    while not server.api("status")["idle"]:
        misses += not server.paths("search", q=WORD)
        time.sleep(0.25)
    return worker_seconds(server) - cpu, time.perf_counter() - started, misses


def rewrite(files: list[Path]) -> None:
    for file in files:
        file.write_bytes(file.read_bytes())


def measure(home: Path, notes: Path) -> None:
    files = sorted(notes.rglob("*.md"))
    count, size = len(files), sum(file.stat().st_size for file in files)
    with min(files, key=lambda file: file.stat().st_mtime).open("a") as oldest:
        oldest.write(f"\n{WORD}\n")
    fts5 = min(fts5_seconds(notes, home / "fts5.db") for _ in range(3))
    started = time.perf_counter()
    with serving(home, notes.parent) as server:
        wait_until_idle(server, 0.25)
        first, elapsed = usage.cpu_seconds(server.process.pid), time.perf_counter() - started
        indexing = worker_seconds(server)
        server.paths("search", q=WORD)
        wait_until_quiet(server)
        rewritten = cost(server, lambda: rewrite(files[: count // 4]))
        wait_until_quiet(server)
        scattered = cost(server, lambda: rewrite(files[::4]))
        wait_until_quiet(server)
        renamed = cost(server, lambda: notes.rename(notes.with_name("renamed")))
    heads = ("", "CPU seconds", "Seconds", "Beside", "Ratio", "Searches that missed")
    rows = [
        ["First indexing, beside FTS5", (first, elapsed, ""), fts5],
        ["Rewriting a quarter with the same bytes, beside indexing those", rewritten, indexing / 4],
        ["The same with every fourth note of each folder", scattered, indexing / 4],
        ["Renaming their folder, beside indexing it", renamed, indexing],
    ]
    print_table(
        f"{count:,} notes, {size / 1e6:.1f} MB",
        heads,
        [
            [name, f"{cpu:.1f}", f"{seconds:.1f}", f"{beside:.2f}", f"{cpu / beside:.2f}", misses]
            for name, (cpu, seconds, misses), beside in rows
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=20_000)
    parser.add_argument("--folder", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        notes = Path(temporary, "library", "notes")
        if given.folder:
            shutil.copytree(given.folder, notes)
        else:
            write_notes(notes, given.notes)
        measure(Path(temporary), notes)


if __name__ == "__main__":
    main()
