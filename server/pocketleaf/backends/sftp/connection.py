"""This module logs in over SSH, and always checks the server's key."""

import getpass
import os
from pathlib import Path
from typing import Any

import asyncssh
from asyncssh.public_key import get_default_certificate_algs, get_default_public_key_algs
from sshfs import SSHFileSystem

from pocketleaf.backends.sftp import SshSettings
from pocketleaf.content.text import decode
from pocketleaf.settings import urls
from pocketleaf.storage import failures
from pocketleaf.storage.failures import Rejected
from pocketleaf.storage.host_keys import HostKey, HostKeyPin

# AES-GCM costs a fraction of the CPU of asyncssh's first choice, ChaCha20.
_CIPHERS = "^aes128-gcm@openssh.com,aes256-gcm@openssh.com"
# Each packet costs the same in Python, whatever its size.
_PACKET_BYTES = 128 * 1024
_WINDOW_BYTES = 8 * 1024 * 1024


def connect(settings: SshSettings, data_dir: Path) -> Any:
    """Return an `SSHFileSystem`, whose `client` is the connection and runs on its `loop`."""
    host, port = urls.split(settings.url).host_and_port()
    _ensure_username()
    guard = _HostKeyGuard(settings, HostKeyPin(settings.url, data_dir), host, port or 22)
    try:
        return SSHFileSystem(
            host,
            port=port or 22,
            username=settings.username or (),
            **_credentials(settings),
            known_hosts=guard.known,
            server_host_key_algs=guard.algorithms(),
            client_factory=lambda: guard,
            config=None,
            gss_host=None,
            x509_trusted_certs=None,
            encryption_algs=_CIPHERS,
            compression_algs=None,
            max_pktsize=_PACKET_BYTES,
            window=_WINDOW_BYTES,
            connect_timeout=settings.timeout,
            keepalive_interval=max(30, settings.timeout),
            keepalive_count_max=2,
            skip_instance_cache=True,
        )
    except asyncssh.HostKeyNotVerifiable:
        raise guard.refusal() from None
    except PermissionError as error:
        if not isinstance(error.__cause__, asyncssh.PermissionDenied):
            raise
        raise failures.login_refused(settings, "the username, and the password or key") from None


class _HostKeyGuard(asyncssh.SSHClient):
    """asyncssh asks this client about any host key that is not in `known`."""

    def __init__(self, settings: SshSettings, pin: HostKeyPin, host: str, port: int) -> None:
        self._settings = settings
        self._pin = pin
        self._offered = "a certificate or a revoked key"
        try:
            data = settings.known_hosts.read_bytes() if settings.known_hosts else b""
            self.known = asyncssh.import_known_hosts(decode(data) or "")
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else "it is not a known_hosts file"
            raise Rejected(f"known_hosts: {settings.known_hosts} can't be read: {reason}.") from None
        keys, self._authorities, *_ = self.known.match(host, "", None if port == 22 else port)
        self._expected = [_host_key(key) for key in keys]
        if not settings.known_hosts and (pinned := pin.key):
            self._expected = [pinned]

    def algorithms(self) -> list[str]:
        """List the known kinds of key first, so that a server that gains another does not seem changed."""
        known = {key.algorithm for key in self._expected}
        plain = sorted(
            (name.decode() for name in get_default_public_key_algs()),
            key=lambda name: (("ssh-rsa" if "rsa" in name else name) not in known, name != "ssh-ed25519"),
        )
        certified = [name.decode() for name in get_default_certificate_algs()] if self._authorities else []
        return certified + plain

    def validate_host_public_key(self, host: str, addr: str, port: int, key: asyncssh.SSHKey) -> bool:
        self._offered = key.get_fingerprint()
        return not self._settings.known_hosts and self._pin.verify(_host_key(key))

    def refusal(self) -> Rejected:
        server, file = self._settings.server, self._settings.known_hosts
        if file and not self._expected:
            return Rejected(
                f"{server} is not in {file}. It offers {self._offered}. If that is right, add its key there."
            )
        way = (
            f"replace its line in {file}"
            if file
            else f"accept it on the Sources screen, or delete {self._pin.file}"
        )
        return Rejected(
            f"The host key of {server} has changed, so nothing was sent to it. It was "
            f"{' or '.join(key.fingerprint for key in self._expected)} and is now {self._offered}. "
            f"Someone may be posing as the server. If you know that the new key is right, {way}"
        )


def _host_key(key: asyncssh.SSHKey) -> HostKey:
    return HostKey(key.get_algorithm(), key.get_fingerprint())


def _credentials(settings: SshSettings) -> dict[str, Any]:
    """Return only the login that was given. With none, asyncssh tries the agent and the keys in `~/.ssh`."""
    if settings.key_file or settings.private_key:
        return {"client_keys": [_private_key(settings)], "password": settings.password, "agent_path": None}
    if settings.password or settings.added:
        return {"client_keys": None, "password": settings.password, "agent_path": None}
    return {"passphrase": settings.passphrase, "ignore_encrypted": True}


def _private_key(settings: SshSettings) -> asyncssh.SSHKey:
    name = f"The key in {settings.key_file}" if settings.key_file else "The private key"
    try:
        data = settings.key_file.read_bytes() if settings.key_file else (settings.private_key or "").encode()
        return asyncssh.import_private_key((decode(data) or "").strip().encode(), settings.passphrase)
    except OSError as error:
        raise Rejected(f"{name} can't be read: {error.strerror}.") from None
    except ValueError as error:
        if "passphrase" in str(error).lower() or "decrypt" in str(error):
            raise Rejected(f"{name} is locked, and its passphrase is missing or wrong.") from None
        raise Rejected(f"{name} is not an OpenSSH or PEM private key. (A .pub file is not one.)") from None


def _ensure_username() -> None:
    """Give the local user a name if it has none, as in some containers, because asyncssh needs one."""
    try:
        getpass.getuser()
    except (KeyError, OSError):
        os.environ["LOGNAME"] = "pocketleaf"
