"""Wrong logins, private certificate authorities and absent servers, on every kind of server."""

import ssl
import subprocess
import sys

import pytest
import trustme

from pocketleaf.errors import Offline
from tests.support.files import write
from tests.support.servers import kinds, nas
from tests.support.servers.process import free_port
from tests.support.servers.relay import Relay

WRONG = "wrong s3cret/#"
WITH_PASSWORD = [
    kinds.RcloneSftp,
    kinds.RcloneS3,
    kinds.RcloneWebdav,
    kinds.WsgiDav,
    kinds.GitHttp,
    kinds.Ftp,
    nas.Minio,
    nas.Samba,
]


@pytest.fixture
def shared_folder(server, folder):
    write(folder, "plan.md", "the plan")
    server.publish(folder.name)
    return folder.name


@kinds.each(*WITH_PASSWORD)
def test_wrong_secret_is_named_as_the_cause_and_never_quoted(server, shared_folder, connect):
    table = server.table(shared_folder)
    login = table.get("options", table)
    login["secret_key" if "secret_key" in login else "password"] = WRONG

    with pytest.raises(Offline, match="refused the login") as refusal:
        connect(table).check()
    assert "s3cret" not in str(refusal.value)
    assert refusal.value.__cause__ is None


@kinds.each(*WITH_PASSWORD, kinds.GitSsh)
def test_closed_port_is_explained(server, connect):
    with pytest.raises(Offline, match="refused the connection"):
        connect(server.table("docs", free_port())).check()


@kinds.each(kinds.RcloneS3, kinds.RcloneWebdav, kinds.GitHttp)
def test_private_authority_is_trusted_only_when_named(server, shared_folder, connect, tmp_path):
    ca_file, tls = nas.make_certificate(tmp_path), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(tmp_path / "public.crt", tmp_path / "private.key")
    stranger = write(tmp_path, "stranger.crt", trustme.CA().cert_pem.bytes())
    with Relay(server.port, tls=tls) as relay:
        table = {
            key: value.replace("http://", "https://").replace("webdav://", "webdavs://")
            for key, value in server.table(shared_folder, relay.port).items()
        }
        with pytest.raises(Offline, match=r"certificate .* is not trusted.* as ca_file"):
            connect(table).check()
        with pytest.raises(Offline, match=r"signed by the authority in .*stranger"):
            connect(table, ca_file=str(stranger)).check()

        for trusted in (ca_file, tmp_path / "public.crt"):
            store = connect(table, ca_file=str(trusted))
            store.refresh()
            assert b"".join(store.stream("plan.md", 0, 8)) == b"the plan"


@pytest.mark.parametrize(("url", "reason"), [("gdrive://", "not installed"), ("nope://x", "not a protocol")])
def test_protocol_that_is_not_there_is_explained(connect, url, reason):
    with pytest.raises(Offline, match=reason):
        connect({"url": url}).check()


def test_no_client_library_is_imported_until_it_is_used(tmp_path):
    script = """
import sys
from pathlib import Path
from pocketleaf.library import sources
from pocketleaf.bootstrap import open_library
from pocketleaf.settings import Settings
from pocketleaf.backends.parsing import parse_argument

urls = ["e=smb://127.0.0.1:1/s"]
urls += ["a=sftp://127.0.0.1:1/", "b=s3://bucket", "c=webdav://127.0.0.1:1/", "d=git+ssh://127.0.0.1:1/r"]
settings = Settings(Path(sys.argv[1]), tuple(map(parse_argument, urls)))
open_library(settings).open_sources(settings)
print(*{"asyncssh", "botocore", "httpx2", "dulwich", "smbclient"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == ""
