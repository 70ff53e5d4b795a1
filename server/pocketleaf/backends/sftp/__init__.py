"""This backend serves a folder on an SSH server. Git shares its settings and its connection."""

import warnings
from dataclasses import dataclass
from pathlib import Path

from pocketleaf.backends.backend import Backend, FormField, SourceForm
from pocketleaf.settings.secrets import SecretReader
from pocketleaf.settings.sources import SourceSettings, path_key, secret_key
from pocketleaf.storage.store import Store

# asyncssh names key types that cryptography has deprecated, which is no news for the person running this.
warnings.filterwarnings("ignore", module="asyncssh")

SSH_KEYS = {"username", "password", "key_file", "private_key", "passphrase", "known_hosts", "timeout"}


@dataclass(frozen=True)
class SshSettings(SourceSettings):
    key_file: Path | None = secret_key(SecretReader.file, redact=False)
    private_key: str | None = secret_key()
    passphrase: str | None = secret_key()
    known_hosts: Path | None = path_key()

    @property
    def pins_host_key(self) -> bool:
        return not self.known_hosts


def _open(settings: SshSettings, data_dir: Path) -> Store:
    from pocketleaf.backends.sftp.writer import WritableSftpStore

    return WritableSftpStore(settings, data_dir)


BACKEND = Backend(
    SshSettings,
    _open,
    schemes={"sftp": SSH_KEYS | {"concurrency"}},
    concurrency=32,
    aliases={"ssh": "sftp"},
    form=SourceForm(
        "SFTP",
        {"": "sftp", "ssh": "sftp"},
        (
            FormField(
                "url", "Server and folder", "nas.lan/srv/docs", "For another port: nas.lan:2222/srv/docs"
            ),
            FormField("username", "Username"),
            FormField("password", "Password", masked=True),
        ),
    ),
)
