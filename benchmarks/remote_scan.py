"""Scans a remote tree through a slow line, side by side with `rclone lsjson -R` on the same server.

python -m benchmarks.remote_scan [--only sftp] [--folders 500]
"""

import argparse
import getpass
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from pocketleaf.library import status
from pocketleaf.sync.worker import NICENESS
from tests.support.files import write
from tests.support.server import eventually
from tests.support.servers import kinds
from tests.support.servers.following import Following, following
from tests.support.servers.process import tool
from tests.support.servers.relay import Relay

ROUND_TRIP = 0.020
FILES_PER_FOLDER = 20
SERVERS = {"sftp": kinds.OpenSsh, "s3": kinds.RcloneS3, "webdav": kinds.RcloneWebdav}


def fill(root: Path, folders: int) -> None:
    """Twenty top folders, with the rest spread below them."""
    for number in range(folders):
        folder = f"area-{number % 20}" + (f"/topic-{number}" if number >= 20 else "")
        for file in range(FILES_PER_FOLDER):
            write(root, f"{folder}/note-{file}.md", f"# Note {file}\n\nOn topic {number}.\n", age=3600)


def rclone_command(name: str, server: kinds.Server, port: int) -> list[str]:
    rclone = tool("rclone")
    if name == "sftp":
        options = {"host": "127.0.0.1", "port": port, "user": getpass.getuser(), "key-file": server.key}
        options |= {"shell-type": "none"}
        path = server.folder / "tree"
    elif name == "s3":
        options = {"provider": "Rclone", "endpoint": f"http://127.0.0.1:{port}", "env-auth": "false"}
        options |= {"access-key-id": kinds.ACCESS_KEY, "secret-access-key": kinds.SECRET_KEY}
        path = "tree"
    else:
        hidden = subprocess.check_output([rclone, "obscure", kinds.PASSWORD], text=True).strip()
        options = {"url": f"http://127.0.0.1:{port}{server.base}", "user": kinds.USERNAME, "pass": hidden}
        path = "tree"
    flags = [f"--{name}-{option}={value}" for option, value in options.items()]
    # Without these two, rclone would ask S3 about each file, and be far easier to beat.
    flags += ["--no-mimetype", "--use-server-modtime"]
    # At the worker's priority, so that a busy machine slows both alike.
    return ["nice", f"-n{NICENESS}", rclone, "lsjson", "-R", *flags, f":{name}:{path}"]


def seconds(job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def await_listing(leaf: Following) -> None:
    eventually(lambda: not status.status(leaf.access).scanning, 600)
    assert leaf.state().online, leaf.state().error


def measure(name: str, home: Path, folders: int, repeats: int) -> None:
    server = SERVERS[name](home)
    fill(server.folder / "tree", folders)
    with server, Relay(server.port, ROUND_TRIP) as relay:
        command = rclone_command(name, server, relay.port)

        def rclone() -> None:
            listed = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
            assert sum(not item["IsDir"] for item in listed) == folders * FILES_PER_FOLDER

        def rescan() -> None:
            status.scan_now(leaf.access)
            await_listing(leaf)

        rclone()  # Warms the server.
        began = time.perf_counter()
        with following(home / "data", remote=server.table("tree", relay.port)) as leaf:
            await_listing(leaf)
            first = time.perf_counter() - began
            assert leaf.state().files == folders * FILES_PER_FOLDER
            eventually(lambda: status.status(leaf.access).idle, 900)
            searchable = time.perf_counter() - began
            rounds = [(seconds(rclone), seconds(rescan)) for _ in range(repeats)]
    theirs, again = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"| {name} | {theirs:.1f} s | {first:.1f} s ({first / theirs:.2f}×) "
        f"| {again:.1f} s ({again / theirs:.2f}×) | {searchable:.0f} s |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SERVERS, action="append")
    parser.add_argument("--folders", type=int, default=500)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print("| Server | rclone lsjson -R | First scan | Rescan | All searchable |\n|---|---|---|---|---|")
    for name in arguments.only or SERVERS:
        with tempfile.TemporaryDirectory() as home:
            os.environ.update(HOME=home, AWS_EC2_METADATA_DISABLED="true")
            measure(name, Path(home), arguments.folders, arguments.repeats)


if __name__ == "__main__":
    main()
