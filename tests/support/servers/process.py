"""A server's process, which can be stopped, frozen and started again on the same port."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tests.support.server import eventually, needs_a_program

TOOLS = Path(__file__).resolve().parents[3] / ".test-servers"
_PLACES = [
    TOOLS / "conda/bin",
    TOOLS / "more/bin",
    TOOLS / "llama/bin",
    TOOLS / "debian/usr/sbin",
    TOOLS / "debian/usr/bin",
    *TOOLS.glob("python*/bin"),
]


def tool(name):
    needs_a_program()
    found = shutil.which(name, path=os.pathsep.join([*map(str, _PLACES), os.environ["PATH"], "/usr/sbin"]))
    return found or pytest.skip(f"{name} is missing; run scripts/install-test-servers")


def environment(home):
    libraries = [*TOOLS.glob("debian/usr/lib/*-linux-*"), *TOOLS.glob("debian/usr/lib/*-linux-*/samba")]
    found = os.pathsep.join(map(str, libraries))
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LD_LIBRARY_PATH": found}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Process:
    def __init__(self, command, port, home):
        self.command = [str(word) for word in command]
        self.port = port
        self._home = home
        self._running = None

    def start(self):
        log = self._home / "server.log"
        with log.open("ab") as output:
            self._running = subprocess.Popen(
                self.command,
                env=environment(self._home),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        eventually(lambda: self._running.poll() is not None or self._listens(), 30)
        assert self._running.poll() is None, log.read_text()

    def stop(self):
        if self._running:
            family = self._suspend()
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            self._running.wait()
            self._running = None

    def revive(self):
        """So that a shared server that crashed fails one test, not all that follow."""
        if not self._running or self._running.poll() is not None:
            self.start()

    def open_files(self):
        paths = []
        for member in self._family():
            with suppress(psutil.Error):
                paths += [file.path for file in member.open_files()]
        return paths

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self):
        family = self._suspend()
        try:
            yield
        finally:
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.resume()

    def _family(self):
        """sshd's sessions outlive their listener."""
        parent = psutil.Process(self._running.pid)
        return [parent, *parent.children(recursive=True)]

    def _suspend(self):
        """Until no new one turns up, as a process may fork just before it is stopped."""
        family = set()
        while new := set(self._family()) - family:
            for member in new:
                with suppress(psutil.NoSuchProcess):
                    member.suspend()
            family |= new
        return family

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
