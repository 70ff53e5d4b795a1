"""A real `pocketleaf` process on loopback."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import pytest

PASSWORD = "correct horse"
QUICK = "QUICK_TESTS_ONLY"


def needs_a_program():
    """Call this before starting a browser, a server or a command, none of which `--quick` does."""
    if os.environ.get(QUICK):
        pytest.skip("it starts a program, and --quick is given")


def eventually(check, seconds=60):
    """What `check` gives once that is true. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"still {result!r} after {seconds} s"
        time.sleep(0.05)
    return result


def command(*arguments, env=None, **options):
    needs_a_program()
    return subprocess.run(
        [sys.executable, "-m", "pocketleaf", *map(str, arguments)],
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
        **options,
    )


class Server:
    """`client` is signed in. Pass `password=None` for a first start without one.

    `through` is a command to run it with.
    """

    def __init__(self, folder, *arguments, subcommand="serve", password=PASSWORD, env=None, through=()):
        self.data_dir = folder / "data"
        self.password = password
        self.port = 0
        self._through = through
        self.process = self.client = None
        self._log = folder / "server.log"
        self._arguments = [subcommand, *map(str, arguments), "--data-dir", str(self.data_dir)]
        self._env = ({"POCKETLEAF_PASSWORD": password} if password else {}) | (env or {})
        folder.mkdir(parents=True, exist_ok=True)

    @property
    def output(self):
        return self._log.read_text()

    def start(self):
        """Again on the same port, after a stop."""
        needs_a_program()
        # Benchmarks, and tests of how the server is started, get the command as it is.
        is_quick = "COMPILED_TEMPLATES" in os.environ and not self._through
        program = ["-P", Path(__file__).with_name("quick_start.py")] if is_quick else ["-m", "pocketleaf"]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*self._through, sys.executable, *program, *self._arguments, "--port", str(self.port)],
                env=os.environ | self._env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        found = eventually(self._address)
        self.url, self.port = found[1], int(found[2])
        self.client = httpx2.Client(base_url=self.url, timeout=60, trust_env=False)
        self.client.get("/healthz").raise_for_status()
        if self.password:
            assert self.client.post("/sign-in", data={"password": self.password}).status_code == 303
        return self

    def stop(self):
        if self.client:
            self.client.close()
        if self.process:
            self.process.terminate()
            try:
                self.process.wait(20)
            finally:
                self.process.kill()

    def stranger(self, **options):
        """A client that is not signed in."""
        return httpx2.Client(base_url=self.url, timeout=60, trust_env=False, **options)

    def api(self, path, **params):
        return self.client.get(f"/api/v1/{path}", params=params or None).raise_for_status().json()

    def paths(self, path, **params):
        return [item["path"] for item in self.api(path, **params)["items"]]

    def idle(self):
        eventually(lambda: self.api("status")["idle"])
        return self

    def sync(self):
        self.client.post("/api/v1/sync").raise_for_status()
        return self.idle()

    def _address(self):
        assert self.process.poll() is None, self.output
        return re.search(r"(http://127\.0\.0\.1:(\d+)\S*)/$", self.output, re.MULTILINE)
