"""What the archive costs for a long transcript, and what an erased passage adds to each reading."""

import os
import tempfile
import time
from collections import deque
from pathlib import Path

from benchmarks.transcripts import best_of, grow
from pocketleaf.backends import open_source
from pocketleaf.content import erased
from pocketleaf.formats import transcripts
from pocketleaf.formats.transcripts import pages
from pocketleaf.library.erasing.files import chunks_hold
from pocketleaf.settings import Settings, SourceSettings

MEGABYTES = 50
PATH = "projects/garden/talk.jsonl"


def measure(folder: Path) -> dict[str, tuple[float, float]]:
    """CPU milliseconds, each after those of what it is compared with."""
    (path := folder / "claude" / PATH).parent.mkdir(parents=True)
    grow(path, MEGABYTES * 10**6)
    os.utime(path, (time.time() - 40 * 86400,) * 2)
    settings = SourceSettings("claude", str(folder / "claude"), agent="Claude Code", id="claude")
    source, passage = open_source(settings, Settings(folder)), erased.Passage("a remark about Quuxington")

    def read() -> float:
        return best_of(lambda: deque(transcripts.FORMAT.read(source.open(PATH)), maxlen=0), repeats=1)

    def page() -> float:
        file = source.open(PATH)
        return best_of(lambda: pages.page_from(transcripts.transcript_in(file), file.size // 2))

    reading, paging = read(), page()
    erased.use(passage.erasures)
    masking = read()
    erased.use(())
    looking = best_of(lambda: chunks_hold(source.open(PATH).stream(), passage))
    copying = best_of(lambda: source.archive.copy(PATH), repeats=1)
    path.unlink()
    return {
        "Copying it to the archive, beside reading it": (reading, copying),
        "A page from the archive, beside one from the file": (paging, page()),
        "Looking for words to erase, beside reading it": (reading, looking),
        "Reading it with a passage erased, beside without": (reading, masking),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        figures = measure(Path(folder))
    print(f"| A transcript of {MEGABYTES} MB | CPU ms | Beside | Ratio |\n| --- | ---: | ---: | ---: |")
    for name, (beside, own) in figures.items():
        print(f"| {name} | {own:,.0f} | {beside:,.0f} | {own / beside:.2f} |")


if __name__ == "__main__":
    main()
