"""Scans a remote tree through a slow line, side by side with `rclone lsjson -R` on the same server.

python -m benchmarks.remote_scan [--only sftp] [--scan first] [--folders 500]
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
from itertools import product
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
# Where rclone takes longer than this, as with S3, its first run stands for the others.
TIMED_ONCE_SECONDS = 30
SCANS = ("first", "again")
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


def await_listing(leaf: Following, folders: int) -> None:
    eventually(lambda: not status.status(leaf.access).scanning, 600)
    assert (leaf.state().error, leaf.state().files) == (None, folders * FILES_PER_FOLDER)


def measure(name: str, home: Path, folders: int, repeats: int, kind: str) -> None:
    server = SERVERS[name](home)
    fill(server.folder / "tree", folders)
    with server, Relay(server.port, ROUND_TRIP) as relay:
        command, table = rclone_command(name, server, relay.port), server.table("tree", relay.port)

        def rclone() -> None:
            listed = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
            assert sum(not item["IsDir"] for item in listed) == folders * FILES_PER_FOLDER

        def first_scan() -> None:
            """From an empty data directory and the worker's start, until every name is in the catalog."""
            with following(Path(tempfile.mkdtemp(dir=home)), remote=table) as leaf:
                await_listing(leaf, folders)

        def rescan() -> None:
            leaf.access.scan()
            await_listing(leaf, folders)

        warming = seconds(rclone)

        def peer() -> float:
            return warming if warming > TIMED_ONCE_SECONDS else seconds(rclone)

        if kind == "first":
            rounds = [(peer(), seconds(first_scan)) for _ in range(repeats)]
        else:
            with following(home / "data", remote=table) as leaf:
                eventually(lambda: status.status(leaf.access).idle, 900)
                rounds = [(peer(), seconds(rescan)) for _ in range(repeats)]
    theirs, ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"| {name} | {kind} | {theirs:.1f} s | {ours:.1f} s | {ours / theirs:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SERVERS, action="append")
    parser.add_argument("--scan", choices=SCANS, action="append")
    parser.add_argument("--folders", type=int, default=500)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print("| Server | Scan | `rclone lsjson -R` | Pocketleaf | Ratio |\n|---|---|---|---|---|")
    for name, kind in product(arguments.only or SERVERS, arguments.scan or SCANS):
        with tempfile.TemporaryDirectory() as home:
            os.environ.update(HOME=home, AWS_EC2_METADATA_DISABLED="true")
            measure(name, Path(home), arguments.folders, arguments.repeats, kind)


if __name__ == "__main__":
    main()
