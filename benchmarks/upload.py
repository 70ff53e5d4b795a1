"""Uploads a small and a large file through PUT or by tus, and watches the server's memory.

python -m benchmarks.upload [--megabytes 5120] [--remote-megabytes 512] [--tus]
"""

import argparse
import json
import os
import tempfile
import time
from base64 import b64encode
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path

from benchmarks import usage
from benchmarks.tables import print_table
from pocketleaf.web.app import PRELOAD_SECONDS
from tests.support.server import Server
from tests.support.servers import kinds

MEGABYTE = 2**20
SMALL = 32
PIECE = 64
BACKENDS = {"Local": kinds.Local, "SFTP": kinds.OpenSsh, "S3": kinds.RcloneS3, "WebDAV": kinds.RcloneWebdav}


def send_whole(server: Server, name: str, megabytes: int) -> None:
    headers = {"If-None-Match": "*", "Content-Length": str(megabytes * MEGABYTE)}
    url = f"/api/v1/files/films/{name}"
    server.client.put(url, content=blocks(megabytes), headers=headers, timeout=600).raise_for_status()


def send_pieces(server: Server, name: str, megabytes: int) -> None:
    tus = {"Tus-Resumable": "1.0.0", "Content-Type": "application/offset+octet-stream"}
    metadata = f"folder {b64encode(b'films').decode()},filename {b64encode(name.encode()).decode()}"
    described = tus | {"Upload-Length": str(megabytes * MEGABYTE), "Upload-Metadata": metadata}
    url = server.client.post("/api/v1/uploads", headers=described).raise_for_status().headers["location"]
    for done in range(0, megabytes, PIECE):
        piece, headers = blocks(min(PIECE, megabytes - done)), tus | {"Upload-Offset": str(done * MEGABYTE)}
        server.client.patch(url, content=piece, headers=headers, timeout=600).raise_for_status()


def blocks(megabytes: int) -> Iterator[bytes]:
    return repeat(os.urandom(MEGABYTE), megabytes)


def upload(server: Server, name: str, megabytes: int, *, tus: bool) -> tuple[float, float]:
    """The server's peak memory in MB, and its CPU seconds."""
    pid, send = server.process.pid, send_pieces if tus else send_whole
    began = usage.cpu_seconds(pid, alone=True)
    peak = usage.peak_megabytes(pid, lambda: send(server, name, megabytes))
    return peak, usage.cpu_seconds(pid, alone=True) - began


def measure(kind: type[kinds.Server], megabytes: int, *, tus: bool) -> list[str]:
    with tempfile.TemporaryDirectory() as temporary, kind(Path(temporary) / "remote") as remote:
        home = Path(temporary)
        (remote.folder / "films").mkdir()
        table = remote.table("films") | {"writable": True}
        lines = (f"{key} = {json.dumps(value)}" for key, value in table.items())
        (home / "config.toml").write_text("\n".join(["[sources.films]", *lines]))
        environment = {"HOME": temporary, "AWS_EC2_METADATA_DISABLED": "true"}
        server = Server(home, "--config", home / "config.toml", env=environment)
        try:
            server.start().idle()
            # The libraries that load by then would count against the longer upload alone.
            time.sleep(PRELOAD_SECONDS + 3)
            small, _ = upload(server, "small.bin", SMALL, tus=tus)
            large, seconds = upload(server, "large.bin", megabytes, tus=tus)
        finally:
            server.stop()
        assert (remote.folder / "films/large.bin").stat().st_size == megabytes * MEGABYTE
    figures = (f"{small:.0f}", f"{large:.0f}", f"{large / small:.2f}", f"{seconds * 1024 / megabytes:.1f}")
    return [f"{megabytes:,}", *figures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=5120)
    parser.add_argument("--remote-megabytes", type=int, default=512)
    parser.add_argument("--tus", action="store_true", help="send pieces, as a browser does")
    given = parser.parse_args()
    rows = (
        [
            name,
            *measure(kind, given.megabytes if kind is kinds.Local else given.remote_megabytes, tus=given.tus),
        ]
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
