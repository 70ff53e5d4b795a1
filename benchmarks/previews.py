"""The first screen of a big file against that of a small one, in Chromium as a phone; and memory at rest."""

import io
import os
import shutil
import time
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy
from PIL import Image
from playwright.sync_api import Browser, sync_playwright

from benchmarks import usage
from pocketleaf.processes import IDLE_SECONDS
from tests.support import documents
from tests.support.browser import PHONE
from tests.support.files import write
from tests.support.server import Server, eventually

ROUNDS = 7
# What is compared, the small and the big one, and the most that their ratio may be.
PAIRS = [
    ("Log, 1 GB against 20 KB", "small.log", "big.log", 2),
    ("PDF, 500 pages against 3", "small.pdf", "big.pdf", 2),
    ("Grid, 5,000 photos against 20", "few/", "many/", 1.5),
    ("Grid, a month amid 50,000 photos against 20", "few/", "years/?month=2019-06", 1.5),
]
# Milliseconds from the tap until the content is there, with every picture that is on screen.
FIRST_SCREEN = """window.shown = new Promise((resolve) => {
  const onScreen = (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  };
  const look = () => {
    const content = document.querySelectorAll(".line:last-child, .pdf-pages img, .tile img");
    const seen = [...content].filter(onScreen);
    const ready = seen.length && seen.every((each) => each.naturalWidth !== 0);
    ready && document.readyState !== "loading" ? resolve(performance.now()) : requestAnimationFrame(look);
  };
  look();
})"""


def write_files(root: Path) -> None:
    lines = "".join(f"12:00:{n % 60:02} INFO request {n} took {n % 97} ms\n" for n in range(30_000)).encode()
    write(root, "small.log", lines[:20_000])
    with (root / "big.log").open("wb") as log:
        log.writelines([lines] * (10**9 // len(lines) + 1))
    pages = [
        f"Clause {number}. " + "The tenant keeps the balcony tidy and the drains clear. " * 20
        for number in range(500)
    ]
    write(root, "small.pdf", documents.pdf(*pages[:3]))
    write(root, "big.pdf", documents.pdf(*pages))

    grain, buffer = Image.effect_noise((2000, 1500), 40), io.BytesIO()
    grain.resize((4000, 3000)).convert("RGB").save(buffer, "JPEG", quality=70)
    photo = write(root.parent, "photo.jpg", buffer.getvalue())
    for folder, count in (("few", 20), ("many", 5000)):
        (root / folder).mkdir()
        for number in range(count):
            os.link(photo, root / folder / f"IMG_{number}.jpg")
    # Ten years of them. They are one file, so their dates are in their names.
    (root / "years").mkdir()
    for number in range(50_000):
        taken = datetime(2015, 1, 1) + number * timedelta(minutes=105)
        os.link(photo, root / "years" / f"IMG_{taken:%Y%m%d_%H%M%S}.jpg")


def first_screen(browser: Browser, server: Server, path: str) -> tuple[float, float]:
    """The time to it, and the server's processor time. Nothing is cached on either side."""
    shutil.rmtree(server.data_dir / "cache/pictures", ignore_errors=True)
    with browser.new_context(**PHONE, device_scale_factor=3, service_workers="block") as context:
        cookies = server.client.cookies.items()
        context.add_cookies([{"name": name, "value": value, "url": server.url} for name, value in cookies])
        context.add_init_script(FIRST_SCREEN)
        page = context.new_page()
        before = usage.cpu_seconds(server.process.pid)
        page.goto(f"{server.url}/files/notes/{path}", wait_until="commit")
        milliseconds = page.evaluate("shown")
        spent = 1000 * (usage.cpu_seconds(server.process.pid) - before)
    time.sleep(0.5)  # For the pictures below the screen that were under way.
    return milliseconds, spent


def memory_at_rest(server: Server) -> str:
    time.sleep(IDLE_SECONDS + 2)
    pid = server.process.pid
    return f"{usage.megabytes(pid):.0f} MB (web: {usage.megabytes(pid, alone=True):.0f} MB)"


def compare(browser: Browser, server: Server) -> None:
    print("| First screen | Small, ms | Big, ms | Ratio | Target | Server CPU, ms |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for name, *paths, target in PAIRS:
        rounds = [[first_screen(browser, server, path) for path in paths] for _ in range(ROUNDS)]
        (small, small_cpu), (big, big_cpu) = numpy.median(rounds, axis=0)
        cpu = f"{small_cpu:.0f} and {big_cpu:.0f}"
        print(f"| {name} | {small:.0f} | {big:.0f} | {big / small:.2f} | {target} | {cpu} |", flush=True)


def main() -> None:
    with TemporaryDirectory() as temporary, sync_playwright() as playwright:
        root = Path(temporary, "notes")
        write_files(root)
        server = Server(Path(temporary, "server"), root, env={"HOME": temporary})
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        try:
            server.start()
            eventually(lambda: server.api("status")["idle"], seconds=1800)
            server.client.get("/")
            memory = {"Before any preview": memory_at_rest(server)}
            compare(browser, server)
            memory["After these previews"] = memory_at_rest(server)
            for path in [path for _, *paths, _ in PAIRS for path in paths] * 3:
                first_screen(browser, server, path)
            memory["After three more rounds"] = memory_at_rest(server)
        finally:
            browser.close()
            server.stop()
    print("\n| At rest | Resident memory |\n| --- | --- |")
    for moment, size in memory.items():
        print(f"| {moment} | {size} |")


if __name__ == "__main__":
    main()
