"""A rename's time should depend on how many notes link to the file, and not on the size of the vault."""

import random
import statistics
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from benchmarks.libraries import wait_until_idle
from tests.support.server import Server

SIZES = (500, 10_000)
LINKING = 20


def measure(folder: Path, size: int) -> tuple[float, float]:
    """Milliseconds for renaming a note that `LINKING` others link to, and a folder of 100 notes."""
    rng, vault = random.Random(size), folder / "vault"
    (vault / ".obsidian").mkdir(parents=True)
    for number in range(size):
        links = [f"[[Note {rng.randrange(size)}]]" for _ in range(5)] + ["[[Kyoto]]"] * (number < LINKING)
        (note := vault / f"Folder {number // 100}" / f"Note {number}.md").parent.mkdir(exist_ok=True)
        note.write_text(f"Some words, and {' and '.join(links)}.\n")
    (vault / "Kyoto.md").write_text("Temples.\n")
    server = Server(folder, vault, "--writable").start()

    def median(names: list[str]) -> float:
        times = []
        for origin, target in pairwise(names):
            wait_until_idle(server, 0.1)
            started = time.perf_counter()
            move = {"from": f"vault/{origin}", "to": f"vault/{target}"}
            server.client.post("/api/v1/move", json=move).raise_for_status()
            times.append(time.perf_counter() - started)
        return 1000 * statistics.median(times)

    try:
        notes = ["Kyoto.md", *(f"Kioto {number}.md" for number in range(5))]
        return median(notes), median(["Folder 1", *(f"Moved {number}" for number in range(5))])
    finally:
        server.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as top:
        small, large = (measure(Path(top, str(size)), size) for size in SIZES)
    print(f"| Rename | {SIZES[0]:,} notes | {SIZES[1]:,} notes | Ratio |\n| --- | --- | --- | --- |")
    for name, few, many in zip(
        (f"A note with {LINKING} links to it", "A folder of 100 notes"), small, large, strict=True
    ):
        print(f"| {name} | {few:.0f} ms | {many:.0f} ms | {many / few:.1f} |")
