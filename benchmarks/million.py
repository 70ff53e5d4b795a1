"""A NAS with a million files, most of them photos, beside one with 10,000 and one with 1,000.

python -m benchmarks.million [SIZE...] [--keep FOLDER]

A hundredth are notes. The photos are hard links to a few small ones, whose times are spread over ten years.
"""

import argparse
import io
import os
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from PIL import Image

from benchmarks import corpus, usage
from benchmarks.libraries import serving, wait_until_idle, wait_until_quiet
from benchmarks.scale import page_times, rescan_and_walk
from benchmarks.tables import print_table
from tests.support.pages import row_links
from tests.support.server import eventually

FILES_PER_FOLDER = 250
TEN_YEARS = 10 * 365 * 86400
PAGES = {"Feed": "/", "Folder": "/files/nas/year-0/event-0/", "Search": "/search?q=file"}


def write_nas(root: Path, count: int) -> None:
    photo, notes = io.BytesIO(), iter(corpus.documents(count // 100, only_notes=True))
    Image.effect_noise((64, 48), 40).save(photo, "JPEG")
    folders = count // FILES_PER_FOLDER
    for number in range(folders):
        folder = root / f"year-{10 * number // folders}" / f"event-{number}"
        folder.mkdir(parents=True)
        then, first = time.time() - 3600 - TEN_YEARS * number / folders, folder / "IMG_first.jpg"
        first.write_bytes(photo.getvalue())
        os.utime(first, (then, then))
        for each in range(number * FILES_PER_FOLDER + 1, (number + 1) * FILES_PER_FOLDER):
            if each % 100 == 1:
                (note := folder / f"note-{each}.md").write_text(next(notes).text, encoding="utf-8")
                os.utime(note, (then, then))
            else:
                os.link(first, folder / f"IMG_{each}.jpg")


def measure(folders: dict[int, Path]) -> None:
    with ExitStack() as stack:
        servers, starts = [], []
        for size, folder in folders.items():
            if not (folder / "nas").exists():
                write_nas(folder / "nas", size)
            started = time.perf_counter()
            servers.append(server := stack.enter_context(serving(folder, folder / "nas")))
            eventually(lambda server=server: row_links(server.client.get("/").text))
            first_screen = time.perf_counter() - started
            wait_until_idle(server, max(size / 200_000, 0.2))
            cpu = 1000 * usage.cpu_seconds(server.process.pid) / size
            starts.append([f"{first_screen:.1f}", f"{time.perf_counter() - started:.0f}", f"{cpu:.2f}"])
            wait_until_quiet(server)
        names = ("First screen with files, s", "All indexed, s", "CPU ms for a file")
        rows = [[name, *figures, ""] for name, figures in zip(names, zip(*starts, strict=True), strict=True)]
        for name, path in PAGES.items():
            times = page_times(servers, [path] * len(servers))
            rows.append([f"{name}, ms", *(f"{one:.1f}" for one in times), f"{times[-1] / times[0]:.2f}"])
        walks = [
            rescan_and_walk(server, folders[size] / "nas", size)
            for size, server in zip(folders, servers, strict=True)
        ]
        rows.append(["Rescan ÷ bare walk", *(f"{ours / bare:.2f}" for ours, bare in walks), ""])
        sizes = [usage.megabytes(server.process.pid) for server in servers]
        rows.append(["Memory, MB", *(f"{one:.0f}" for one in sizes), f"{sizes[-1] / sizes[0]:.2f}"])
    print_table("A NAS", ("", *(f"{size:,} files" for size in folders), "Largest to smallest"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1000, 10_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="keep the files and their indexes here, for the next run")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        measure({size: (given.keep or Path(temporary)) / str(size) for size in given.sizes})


if __name__ == "__main__":
    main()
