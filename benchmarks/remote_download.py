"""Streams a remote file through `/raw/`, side by side with the bare client library on the same server.

python -m benchmarks.remote_download [--only sftp] [--megabytes 512]
"""

import argparse
import asyncio
import getpass
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import asyncssh
import botocore.session
import httpx2

from benchmarks import usage
from benchmarks.remote_scan import SERVERS
from tests.support.files import write
from tests.support.server import Server
from tests.support.servers import kinds
from tests.support.servers.relay import Relay

MEGABYTE = 2**20


class UnhashedS3(kinds.RcloneS3):
    """Otherwise the server hashes the whole file for each request, and that is all that would be timed."""

    flags = (*kinds.RcloneS3.flags, "--etag-hash=")


def bare_sftp(remote: kinds.Server) -> int:
    async def fetch() -> int:
        trusted = ([asyncssh.read_public_key(f"{remote.host_key}.pub")], [], [])
        login = {"username": getpass.getuser(), "client_keys": [remote.key], "known_hosts": trusted}
        # The cipher that Pocketleaf picks: asyncssh's own choice is slower.
        tuned = {"encryption_algs": ["aes128-gcm@openssh.com"], "compression_algs": None, "config": None}
        async with (
            asyncssh.connect("127.0.0.1", remote.port, **login, **tuned) as connection,
            connection.start_sftp_client() as sftp,
            sftp.open(remote.folder / "films/film.mp4", "rb") as file,
        ):
            return sum([len(data) async for _, data in await file.read_parallel()])

    return asyncio.run(fetch())


def bare_s3(remote: kinds.Server) -> int:
    client = botocore.session.Session().create_client(
        "s3",
        region_name="us-east-1",
        endpoint_url=f"http://127.0.0.1:{remote.port}",
        aws_access_key_id=kinds.ACCESS_KEY,
        aws_secret_access_key=kinds.SECRET_KEY,
    )
    return sum(map(len, client.get_object(Bucket="films", Key="film.mp4")["Body"].iter_chunks(MEGABYTE)))


def bare_webdav(remote: kinds.Server) -> int:
    url = f"http://127.0.0.1:{remote.port}{remote.base}/films/film.mp4"
    with httpx2.stream("GET", url, auth=(kinds.USERNAME, kinds.PASSWORD), timeout=60) as reply:
        return sum(map(len, reply.iter_raw()))


BARE = {"sftp": bare_sftp, "s3": bare_s3, "webdav": bare_webdav}


def through_raw(leaf: Server) -> int:
    """By curl, which takes little of the processor from the server."""
    cookies = "; ".join(f"{name}={value}" for name, value in leaf.client.cookies.items())
    command = ["curl", "-sf", "-b", cookies, "-o", os.devnull, "-w", "%{size_download}"]
    return int(subprocess.check_output([*command, f"{leaf.url}/raw/direct/film.mp4"]))


def speed(fetch: Callable[[], int], size: int) -> float:
    began = time.perf_counter()
    assert fetch() == size
    return size / MEGABYTE / (time.perf_counter() - began)


def growth(leaf: Server, job: Callable[[], object]) -> float:
    """By how many megabytes the server's memory rose at most during the job."""
    before = usage.megabytes(leaf.process.pid, alone=True)
    return usage.peak_megabytes(leaf.process.pid, job) - before


def measure(name: str, home: Path, size: int, repeats: int) -> None:
    remote = (UnhashedS3 if name == "s3" else SERVERS[name])(home / "remote")
    with write(remote.folder, "films/film.mp4").open("wb") as film:
        film.truncate(size)
    with remote, Relay(remote.port) as relay:
        config = "".join(
            f"[sources.{source}]\ntimeout = 60\n"
            + "".join(f"{key} = '{value}'\n" for key, value in remote.table("films", port).items())
            for source, port in (("direct", remote.port), ("counted", relay.port))
        )
        leaf = Server(home, "--config", write(home, "config.toml", config))
        try:
            leaf.start().idle()
            before = relay.bytes_down
            for source in ("counted", "direct"):
                reply = leaf.client.get(f"/raw/{source}/film.mp4", headers={"Range": "bytes=0-1"})
                assert len(reply.content) == 2
            time.sleep(0.5)  # Anything that was read ahead arrives meanwhile.
            moved = relay.bytes_down - before
            grown = growth(leaf, lambda: through_raw(leaf))
            rounds = [
                (speed(lambda: BARE[name](remote), size), speed(lambda: through_raw(leaf), size))
                for _ in range(repeats)
            ]
        finally:
            leaf.stop()
    bare, raw = map(statistics.median, zip(*rounds, strict=True))
    print(f"| {name} | {bare:.0f} MB/s | {raw:.0f} MB/s ({raw / bare:.0%}) | {grown:.0f} MB | {moved:,} B |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SERVERS, action="append")
    parser.add_argument("--megabytes", type=int, default=512)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print("| Server | Bare client | `/raw/` | Memory growth | Moved for two bytes |\n|---|---|---|---|---|")
    for name in arguments.only or SERVERS:
        with tempfile.TemporaryDirectory() as home:
            os.environ.update(HOME=home, AWS_EC2_METADATA_DISABLED="true")
            measure(name, Path(home), arguments.megabytes * MEGABYTE, arguments.repeats)


if __name__ == "__main__":
    main()
