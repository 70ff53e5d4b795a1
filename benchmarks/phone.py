"""How soon a slow phone shows a folder's first row, beside a one-line page, copyparty and rclone.

    python -m benchmarks.phone

The phone has 1.6 Mbit/s, 150 ms round trips and a quarter of this machine's speed, and its cache is empty.
A peer that is not on PATH is left out.
"""

import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from benchmarks.libraries import serving, wait_until_quiet
from benchmarks.tables import print_table
from tests.support.browser import PHONE
from tests.support.server import eventually

SIZES = (20, 10_000)
ROUNDS = 11
NETWORK = {"offline": False, "latency": 150, "downloadThroughput": 200_000, "uploadThroughput": 94_000}
PEERS = {
    "copyparty": "copyparty -i 127.0.0.1 -p {port} -v {root}::r --no-crt -q",
    "rclone serve http": "rclone serve http {root} --addr 127.0.0.1:{port}",
}
# Every file's name starts with it. The time is taken after the first frame that shows it.
WORD = "receipt"
WATCH = f"""
const shows = () => {{
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {{
    const {{ data, parentElement }} = texts.currentNode;
    if (data.includes("{WORD}") && parentElement.checkVisibility()) return true;
  }}
}};
const note = () => (window.shownAt = performance.now());
const look = () => (document.body && shows() ? setTimeout(note) : requestAnimationFrame(look));
requestAnimationFrame(look);
"""


@contextmanager
def running(command: str, root: Path, home: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def listens() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    program, *words = (word.format(port=port, root=root) for word in command.split())
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([shutil.which(program), *words], env={"HOME": str(home)}, **quiet) as process:
        try:
            eventually(listens)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def first_row_ms(browser: Browser, url: str) -> float:
    with browser.new_context(**PHONE) as context:
        page = context.new_page()
        page.wait_for_timeout(500)  # Or the start of the browser's processes would run into the load.
        tools = context.new_cdp_session(page)
        tools.send("Network.enable")
        tools.send("Network.emulateNetworkConditions", NETWORK)
        tools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
        page.add_init_script(WATCH)
        page.goto(url, wait_until="commit")
        return page.wait_for_function("() => window.shownAt", timeout=120_000).json_value()


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary, ExitStack() as stack:
        home, root = Path(temporary), Path(temporary, "library")
        for size in SIZES:
            (root / str(size)).mkdir(parents=True)
            for number in range(size):
                (root / str(size) / f"{WORD}-{number}.txt").write_text(f"Paid {number} for seeds and soil.")
        (root / "line.html").write_text(
            f'<!doctype html><meta name="viewport" content="width=device-width">{WORD}'
        )
        ours = stack.enter_context(serving(home, root))
        wait_until_quiet(ours)
        plain = f"{sys.executable} -m http.server {{port}} --bind 127.0.0.1 --directory {{root}}"
        urls = {
            "A one-line page": [f"{stack.enter_context(running(plain, root, home))}/line.html"] * len(SIZES),
            "Pocketleaf": [f"{ours.url}/files/library/{size}/" for size in SIZES],
        }
        for name, command in PEERS.items():
            if shutil.which(command.split()[0]):
                origin = stack.enter_context(running(command, root, home))
                urls[name] = [f"{origin}/{size}/" for size in SIZES]
            else:
                print(f"{name} is left out, as it is not on PATH.")

        browser = stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=shutil.which("chromium")
        )
        rounds = [
            {name: [first_row_ms(browser, url) for url in urls[name]] for name in urls} for _ in range(ROUNDS)
        ]
    times = {name: [median(run) for run in zip(*(one[name] for one in rounds), strict=True)] for name in urls}
    floor = median(times["A one-line page"])
    rows = [[name, *(f"{ms:,.0f} ({ms / floor:.2f})" for ms in row)] for name, row in times.items()]
    print_table("First row, ms (and to a one-line page)", ("", *(f"{size:,} files" for size in SIZES)), rows)


if __name__ == "__main__":
    main()
