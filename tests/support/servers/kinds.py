"""Each kind of server, sharing a folder of this machine."""

import getpass
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pocketleaf.backends import open_source
from pocketleaf.backends.parsing import parse_table
from pocketleaf.settings import Settings
from tests.support.servers.process import Process, free_port, tool

USERNAME = "reader"
PASSWORD = "made-up s3cret#?"
ACCESS_KEY = "MADEUPACCESSKEY"
SECRET_KEY = "madeUpSecret/Key+1"


def each(*kinds):
    """Runs a test once for each of these kinds of server."""
    return pytest.mark.parametrize("kind", kinds, ids=lambda kind: kind.__name__)


def open_store(table, data_dir):
    return open_source(parse_table("remote", table, data_dir), Settings(data_dir)).store


def make_key(path, passphrase="", kind="ed25519"):
    path.unlink(missing_ok=True)
    subprocess.run([tool("ssh-keygen"), "-qt", kind, "-N", passphrase, "-f", path], check=True)
    return path


def fingerprint(key):
    return subprocess.check_output([tool("ssh-keygen"), "-lf", f"{key}.pub"], text=True).split()[1]


def git(folder, *arguments, time=None):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    when = {"GIT_COMMITTER_DATE": f"{time} +0000"} if time else {}
    command = [tool("git"), "-C", folder, *who, *arguments]
    return subprocess.run(command, env=os.environ | when, check=True, capture_output=True).stdout.decode()


def commit(folder, time=None):
    if not (folder / ".git").exists():
        git(folder, "init", "-qb", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Change", "--allow-empty", time=time)


class Server:
    """Serves `self.folder`. A source is one of the folders in it."""

    # Of: links, pipes, byte names (not UTF-8), empty folders, dot names, any name (unlike Windows).
    can = frozenset({"empty folders", "dot names", "any name"})
    writable = True

    def __init__(self, home, folder=None):
        self.home = home
        self.folder = folder or home / "shared"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.process = Process(command, self.port, home) if (command := self.command()) else None

    def __enter__(self):
        if self.process:
            self.process.start()
        return self

    def __exit__(self, *_):
        if self.process:
            self.process.stop()

    def command(self):
        return None

    def table(self, name, port=None):
        """The settings of a source for the folder `name`; `port` is that of a relay in between."""
        return self._table(name, f"127.0.0.1:{port or self.port}")

    def publish(self, name, time=None):
        """Makes changes to the folder visible."""

    def collect(self, name):
        """Makes the folder show what was written through the server."""


class Local(Server):
    can = frozenset({"links", "pipes", "byte names", "empty folders", "dot names", "any name"})

    def _table(self, name, address):
        return {"url": str(self.folder / name)}


class OpenSsh(Server):
    can = Local.can

    def command(self):
        self.host_key, self.key = make_key(self.home / "host"), make_key(self.home / "user")
        options = {
            "ListenAddress": f"127.0.0.1:{self.port}",
            "AuthorizedKeysFile": f"{self.key}.pub",
            "StrictModes": "no",
            "PidFile": "none",
            "PasswordAuthentication": "no",
            "Subsystem": "sftp internal-sftp",
            "SetEnv": f"HOME={self.home}",
        }
        flags = [f"-o{name}={value}" for name, value in options.items()]
        return [tool("sshd"), "-De", "-f", os.devnull, "-h", self.host_key, *flags]

    def _table(self, name, address):
        return {"url": f"sftp://{getpass.getuser()}@{address}{self.folder / name}", "key_file": str(self.key)}


class Rclone(Server):
    def serve(self, protocol, *flags):
        # Next to no cache, so that what a test puts in the folder shows at once.
        common = ["--addr", f"127.0.0.1:{self.port}", "--dir-cache-time", "1ms"]
        return [tool("rclone"), "serve", protocol, self.folder, *common, *flags]


class RcloneSftp(Rclone):
    def command(self):
        return self.serve(
            "sftp", "--key", make_key(self.home / "host"), "--user", USERNAME, "--pass", PASSWORD
        )

    def _table(self, name, address):
        return {"url": f"sftp://{USERNAME}@{address}/{name}", "password": PASSWORD}


class RcloneS3(Rclone):
    """The folders are its buckets."""

    flags = ("--auth-key", f"{ACCESS_KEY},{SECRET_KEY}")

    def command(self):
        if b" s3 " not in subprocess.run([tool("rclone"), "serve", "--help"], capture_output=True).stdout:
            pytest.skip("this rclone is too old to serve S3")
        return self.serve("s3", *self.flags)

    def _table(self, name, address):
        keys = {"access_key": ACCESS_KEY, "secret_key": SECRET_KEY}
        return {"url": f"s3://{name}", "endpoint": f"http://{address}", "region": "us-east-1", **keys}


class RcloneWebdav(Rclone):
    """With Basic sign-in, at the path where Nextcloud would be."""

    base = "/remote.php/dav/files/me@example.net"

    def command(self):
        return self.serve("webdav", "--user", USERNAME, "--pass", PASSWORD, "--baseurl", self.base)

    def _table(self, name, address):
        return {"url": f"webdav://{address}{self.base}/{name}", "username": USERNAME, "password": PASSWORD}


class WsgiDav(Server):
    """With Digest sign-in."""

    def command(self):
        config = self.home / "wsgidav.json"
        settings = {
            "host": "127.0.0.1",
            "port": self.port,
            "verbose": 1,
            "property_manager": True,
            "provider_mapping": {"/": str(self.folder)},
            "http_authenticator": {"accept_basic": False, "accept_digest": True, "default_to_digest": True},
            "simple_dc": {"user_mapping": {"*": {USERNAME: {"password": PASSWORD}}}},
        }
        config.write_text(json.dumps(settings))
        return [sys.executable, "-m", "wsgidav.server.server_cli", "--config", config]

    def _table(self, name, address):
        return {"url": f"webdav://{address}/{name}", "username": USERNAME, "password": PASSWORD}


class Ftp(Server):
    """Stands for any protocol that fsspec knows."""

    def command(self):
        login = ["-u", USERNAME, "-P", PASSWORD, "--write"]
        return [
            sys.executable,
            "-m",
            "pyftpdlib",
            "-i",
            "127.0.0.1",
            "-p",
            self.port,
            "-d",
            self.folder,
            *login,
        ]

    def _table(self, name, address):
        return {"url": f"ftp://{address}/{name}", "options": {"username": USERNAME, "password": PASSWORD}}


class GitFile(Server):
    can = frozenset({"links", "byte names", "dot names", "any name"})
    writable = False

    def publish(self, name, time=None):
        commit(self.folder / name, time)

    def _table(self, name, address):
        return {"url": f"git+file://{self.folder / name}"}


class GitSsh(GitFile):
    command = OpenSsh.command

    def _table(self, name, address):
        table = OpenSsh._table(self, name, address)
        return table | {"url": table["url"].replace("sftp://", "git+ssh://")}


class GitHttp(GitFile):
    def command(self):
        script = Path(__file__).with_name("git_http.py")
        return [sys.executable, "-P", script, self.port, self.folder, f"{USERNAME}:{PASSWORD}"]

    def _table(self, name, address):
        return {"url": f"git+http://{address}/{name}", "username": USERNAME, "password": PASSWORD}
