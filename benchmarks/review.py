"""What keeping versions adds to a first scan, and what a decision costs as its file grows."""

import json
import random
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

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

NOTES = 2000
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
def scanned(files: dict[str, str]) -> Iterator[tuple[Access, Path]]:
    """The worker has read them and ended."""
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary, "files")
        root.mkdir()
        for name, text in files.items():
            (root / name).write_text(text)
        settings = Settings(Path(temporary, "data"), (SourceSettings("files", str(root), writable=True),))
        with hold_library(settings) as library:
            with library.syncing():
                while not status.status(Access.unrestricted(library)).idle:
                    time.sleep(0.1)
            yield Access.unrestricted(library), root


def milliseconds(work: Callable[[], object]) -> str:
    start = time.process_time()
    work()
    return f"{(time.process_time() - start) * 1000:,.0f}"


def decisions(name: str, spell: Callable[[list[str]], str], count: int) -> list[str]:
    said = sentences(count + 3)
    with scanned({name: spell(said[:count])}) as (access, root):
        (root / name).write_text(spell(said))
        noticed = milliseconds(lambda: writes.observe_file(access, Location(SourceName("files"), name)))
        first, second, third = queue.ids(access, queue.QueueFilter())
        return [
            f"`{name}`, {count:,}",
            noticed,
            milliseconds(lambda: actions.keep(access, first)),
            milliseconds(lambda: actions.correct(access, second, Correction("Water at dawn."))),
            milliseconds(lambda: actions.forget(access, third)),
            milliseconds(lambda: undo_decision(access, queue.decisions(access, 1)[0].id)),
        ]


def first_scan(suffix: str) -> list[str]:
    files = {f"{number}{suffix}": as_list(sentences(20, number)) for number in range(NOTES)}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with scanned(files) as (access, _), ReviewStore(access.grant).read() as tables:
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        share = tables.versions.bytes_used() / sum(map(len, files.values()))
        return [f"`{suffix}`", f"{seconds:.1f}", f"{share:.0%}"]


def main() -> None:
    sizes = [
        ("MEMORY.md", as_list, 200),
        ("MEMORY.md", as_list, 2000),
        ("memories.json", as_store, 200),
        ("memories.json", as_store, 5000),
    ]
    heads = ["File, statements", "Observing", "Keep", "Correct", "Forget", "Undo"]
    print_table("CPU milliseconds", heads, (decisions(*size) for size in sizes))
    heads = ["Saved as", "Worker's CPU seconds", "Versions, of the files' size"]
    print_table(f"A first scan of {NOTES:,} texts", heads, map(first_scan, (".ini", ".txt")))


if __name__ == "__main__":
    main()
