"""Uploads a small and a large file through PUT, and watches the server's memory.

python -m benchmarks.upload [--megabytes 5120] [--remote-megabytes 512]
"""

import argparse
import json
import os
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.tables import print_table
from tests.support.server import Server
from tests.support.servers import kinds

MEGABYTE = 2**20
SMALL = 32
BACKENDS = {"Local": kinds.Local, "SFTP": kinds.OpenSsh, "S3": kinds.RcloneS3, "WebDAV": kinds.RcloneWebdav}


def upload(server: Server, name: str, megabytes: int) -> tuple[float, float]:
    """The server's peak memory in MB, and its CPU seconds."""
    process, done, samples = psutil.Process(server.process.pid), threading.Event(), [0]

    def watch() -> None:
        while not done.wait(0.02):
            samples.append(process.memory_info().rss)

    def body() -> Iterator[bytes]:
        block = os.urandom(MEGABYTE)
        for _ in range(megabytes):
            yield block

    headers = {"If-None-Match": "*", "Content-Length": str(megabytes * MEGABYTE)}
    began = sum(process.cpu_times()[:2])
    threading.Thread(target=watch, daemon=True).start()
    try:
        url = f"/api/v1/files/films/{name}"
        answer = server.client.put(url, content=body(), headers=headers, timeout=600)
        assert answer.status_code == 201, answer.text
    finally:
        done.set()
    return max(samples) / MEGABYTE, sum(process.cpu_times()[:2]) - began


def measure(kind: type[kinds.Server], megabytes: int) -> list[str]:
    with tempfile.TemporaryDirectory() as temporary, kind(Path(temporary) / "remote") as remote:
        home = Path(temporary)
        (remote.folder / "films").mkdir()
        table = remote.table("films") | {"writable": True}
        lines = (f"{key} = {json.dumps(value)}" for key, value in table.items())
        (home / "config.toml").write_text("\n".join(["[sources.films]", *lines]))
        environment = {"HOME": temporary, "AWS_EC2_METADATA_DISABLED": "true"}
        server = Server(home, "--config", home / "config.toml", env=environment)
        try:
            small, _ = upload(server.start().idle(), "small.bin", SMALL)
            large, seconds = upload(server, "large.bin", megabytes)
        finally:
            server.stop()
        assert (remote.folder / "films/large.bin").stat().st_size == megabytes * MEGABYTE
    figures = (f"{small:.0f}", f"{large:.0f}", f"{large / small:.2f}", f"{seconds * 1024 / megabytes:.1f}")
    return [f"{megabytes:,}", *figures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=5120)
    parser.add_argument("--remote-megabytes", type=int, default=512)
    given = parser.parse_args()
    rows = (
        [name, *measure(kind, given.megabytes if kind is kinds.Local else given.remote_megabytes)]
        for name, kind in BACKENDS.items()
    )
    heads = [
        "Source",
        "Large file, MB",
        f"Peak MB, {SMALL} MB file",
        "Peak MB, large",
        "Ratio",
        "CPU s per GB",
    ]
    print_table("The server during an upload", heads, rows)


if __name__ == "__main__":
    main()
