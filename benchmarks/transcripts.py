"""What a transcript's length costs: reading it, adding an append to its digest, and getting a page of it."""

import json
import random
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from pocketleaf.backends import open_source
from pocketleaf.formats import transcripts
from pocketleaf.formats.format import Bookmark
from pocketleaf.formats.transcripts import pages
from pocketleaf.settings import Settings, SourceSettings

MEGABYTES = (2, 200)
REPEATS = 5
_WORDS = [f"{start}{end}" for start in ("pump", "soil", "bed", "valve", "rain") for end in range(400)]


def turns(seed: int) -> Iterator[str]:
    """Mostly tool output, as real transcripts are."""
    chance = random.Random(seed)

    def line(role: str, **block: object) -> str:
        record = {"type": role, "timestamp": "2026-03-14T09:00:00Z", "message": {"content": [block]}}
        return f"{json.dumps(record)}\n"

    def words(most: int) -> str:
        return " ".join(chance.choices(_WORDS, k=chance.randint(3, most)))

    def tool() -> tuple[str, dict[str, str], str]:
        """Enough edits and commits for the long transcript to fill every list of its digest."""
        draw = chance.random()
        if draw < 0.2:
            path = f"/home/u/garden/{chance.choice(_WORDS)}.py"
            return "Edit", {"file_path": path, "old_string": words(30), "new_string": words(40)}, "Updated."
        if draw < 0.23:
            return "Bash", {"command": "git commit -a"}, f"[main {chance.getrandbits(28):07x}] {words(8)}"
        return "Bash", {"command": "pytest | tail" if draw < 0.3 else words(8)}, words(1500)

    while True:
        yield line("user", type="text", text=words(40))
        for call in range(chance.randint(1, 6)):
            name, arguments, output = tool()
            yield line("assistant", type="tool_use", id=str(call), name=name, input=arguments)
            yield line("user", type="tool_result", tool_use_id=str(call), content=output)
        yield line("assistant", type="text", text=words(150))


def grow(path: Path, size: int) -> None:
    with path.open("a") as file:
        for line in turns(size):
            size -= file.write(line)
            if size <= 0:
                return


def measure(folder: Path, megabytes: int) -> dict[str, float]:
    """CPU milliseconds."""
    path = folder / f"{megabytes}.jsonl"
    grow(path, megabytes * 10**6)
    source = open_source(SourceSettings("talks", str(folder)), Settings(folder / "data"))
    started = time.process_time()
    (bookmark,) = deque(transcripts.FORMAT.read(source.open(path.name)), maxlen=1)
    first_read = (time.process_time() - started) * 1000
    assert isinstance(bookmark, Bookmark)
    grow(path, 10_000)
    file = source.open(path.name)
    transcript = transcripts.transcript_in(file)
    with path.open("rb") as lines:
        parsing = best_of(lambda: deque(map(json.loads, lines), maxlen=0), repeats=1)
    return {
        "`json.loads` of every line, for scale": parsing,
        "First reading, with masking and the digest": first_read,
        "Reading an append of 10 KB, and updating the digest": best_of(
            lambda: list(transcripts.FORMAT.resume(file, bookmark))
        ),
        "The first page": best_of(lambda: pages.page_from(transcript, 0)),
        "A page in the middle": best_of(lambda: pages.page_from(transcript, file.size // 2)),
        "The last page": best_of(lambda: pages.page_before(transcript, file.size)),
    }


def best_of(work: Callable[[], object], repeats: int = REPEATS) -> float:
    def once() -> float:
        started = time.process_time()
        work()
        return (time.process_time() - started) * 1000

    return min(once() for _ in range(repeats))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (measure(Path(folder), megabytes) for megabytes in MEGABYTES)
    print("| CPU ms | {} MB | {} MB | Ratio |\n| --- | ---: | ---: | ---: |".format(*MEGABYTES))
    for name in small:
        print(f"| {name} | {small[name]:,.0f} | {large[name]:,.0f} | {large[name] / small[name]:.1f} |")


if __name__ == "__main__":
    main()
