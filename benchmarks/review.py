"""What keeping versions adds to a first scan, and what a decision costs as its file grows."""

import json
import os
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import usage
from benchmarks.tables import print_table
from pocketleaf.bootstrap import hold_library
from pocketleaf.library import status
from pocketleaf.library.access import Access
from pocketleaf.memory.review import queue
from pocketleaf.memory.review.decide import actions
from pocketleaf.memory.review.decide.corrections import Correction
from pocketleaf.memory.review.observe import writes
from pocketleaf.memory.review.tables import ReviewStore
from pocketleaf.memory.review.undo import undo_decision
from pocketleaf.model import Location, SourceName
from pocketleaf.settings import Settings, SourceSettings
from tests.support.server import Server

NOTES = 2000
REPEATS = 5
_WORDS = [f"{start}{end}" for start in ("pump", "soil", "bed", "valve", "rain") for end in range(400)]


def sentences(count: int, seed: int = 0) -> list[str]:
    chance = random.Random(seed)
    return [" ".join(chance.choices(_WORDS, k=14)).capitalize() + "." for _ in range(count)]


def as_list(said: list[str]) -> str:
    return "".join(f"- {each}\n" for each in said)


def as_store(said: list[str]) -> str:
    return json.dumps(
        [{"id": n, "text": each, "importance": 0.5} for n, each in enumerate(said, 1)], indent=2
    )


@contextmanager
def scanned(files: dict[str, str]) -> Iterator[tuple[Access, Path, float]]:
    """The worker has read them and ended. The number is the CPU seconds that it and its helpers took."""
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary, "files")
        root.mkdir()
        for name, text in files.items():
            (root / name).write_text(text)
        settings = Settings(Path(temporary, "data"), (SourceSettings("files", str(root), writable=True),))
        with hold_library(settings) as library:
            before = usage.children_cpu_seconds(os.getpid())
            with library.syncing():
                while not status.status(Access.unrestricted(library)).idle:
                    time.sleep(0.1)
                seconds = usage.children_cpu_seconds(os.getpid()) - before
            yield Access.unrestricted(library), root, seconds


def milliseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000


def decisions(name: str, spell: Callable[[list[str]], str], count: int) -> list[float]:
    """The median of each decision, and of taking it back."""
    said, correction = sentences(count + 3 * REPEATS), Correction("Water at dawn.")
    with scanned({name: spell(said[:count])}) as (access, root, _):
        (root / name).write_text(spell(said))
        noticed = milliseconds(lambda: writes.observe_file(access, Location(SourceName("files"), name)))
        waiting = queue.ids(access, queue.QueueFilter())
        acts = (actions.keep, partial(actions.correct, words=correction), actions.forget)
        times = [[milliseconds(partial(act, access, waiting.pop())) for _ in range(REPEATS)] for act in acts]
        latest = queue.decisions(access, REPEATS)
        times.append([milliseconds(partial(undo_decision, access, each.id)) for each in latest])
        return [noticed, *map(median, times)]


def requests(count: int) -> list[float]:
    """The median time until the server answers each decision on a store, with its worker running."""
    said = sentences(count + 3 * REPEATS)
    with tempfile.TemporaryDirectory() as temporary:
        file = Path(temporary, "files/memories.json")
        file.parent.mkdir()
        file.write_text(as_store(said[:count]))
        server = Server(Path(temporary), file.parent, "--writable")
        try:
            server.start().idle()
            file.write_text(as_store(said))
            waiting, times = [item["id"] for item in server.sync().api("review")["items"]], []
            for action in ("keep", "correct", "forget"):
                for _ in range(REPEATS):
                    address, start = f"/api/v1/entries/{waiting.pop()}/{action}", time.perf_counter()
                    server.client.post(address, json={"text": "Water at dawn."}).raise_for_status()
                    times.append((time.perf_counter() - start) * 1000)
        finally:
            server.stop()
    return [median(times[start : start + REPEATS]) for start in range(0, len(times), REPEATS)]


def with_ratio(name: str, sizes: dict[int, list[float]]) -> list[list[str]]:
    small, large = sizes.values()
    rows = [[f"`{name}`, {count:,}", *(f"{each:,.0f}" for each in times)] for count, times in sizes.items()]
    return [*rows, ["Ratio", *(f"{b / a:.1f}×" for a, b in zip(small, large, strict=True))]]


def first_scan(suffix: str) -> list[str]:
    files = {f"{number}{suffix}": as_list(sentences(20, number)) for number in range(NOTES)}
    with scanned(files) as (access, _, seconds), ReviewStore(access.grant).read() as tables:
        share = tables.versions.bytes_used() / sum(map(len, files.values()))
        return [f"`{suffix}`", f"{seconds:.1f}", f"{share:.0%}"]


def main() -> None:
    files = (("MEMORY.md", as_list, (200, 2000)), ("memories.json", as_store, (200, 5000)))
    rows = [
        row
        for name, spell, counts in files
        for row in with_ratio(name, {count: decisions(name, spell, count) for count in counts})
    ]
    print_table(
        "CPU milliseconds", ["File, statements", "Observing", "Keep", "Correct", "Reject", "Undo"], rows
    )
    rows = with_ratio("memories.json", {count: requests(count) for count in (200, 5000)})
    print_table("Milliseconds until the API answers", ["Store, records", "Keep", "Correct", "Reject"], rows)
    heads = ["Saved as", "Worker's CPU seconds", "Versions, of the files' size"]
    print_table(f"A first scan of {NOTES:,} texts", heads, map(first_scan, (".ini", ".txt")))


if __name__ == "__main__":
    main()
