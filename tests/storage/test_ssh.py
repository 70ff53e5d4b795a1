"""Logins and host keys, against OpenSSH."""

import os
import pwd
import subprocess
import tempfile

import pytest

from pocketleaf.backends.parsing import FORMS
from pocketleaf.errors import BadInput, Offline
from pocketleaf.storage.host_keys import HostKeyPin
from tests.support.files import write
from tests.support.server import eventually
from tests.support.servers import kinds
from tests.support.servers.kinds import fingerprint
from tests.support.servers.process import tool


@pytest.fixture
def kind():
    return kinds.OpenSsh


@pytest.fixture
def table(server, folder):
    write(folder, "plan.md")
    return server.table(folder.name)


def works(store):
    return [node.name for node in store.list("")] == ["plan.md"]


def known_hosts(folder, server, key):
    return str(
        write(folder, "known_hosts", f"[127.0.0.1]:{server.port} {key.with_suffix('.pub').read_text()}")
    )


def test_locked_key_needs_its_passphrase(server, table, connect, tmp_path):
    locked = write(tmp_path, "locked", server.key.read_bytes())
    locked.chmod(0o600)
    subprocess.run(
        [tool("ssh-keygen"), "-qp", "-a", "1", "-P", "", "-N", "open up", "-f", locked], check=True
    )

    assert works(connect(table, key_file=str(locked), passphrase="open up"))
    for passphrase in (None, "wrong one"):
        with pytest.raises(Offline, match="passphrase is missing or wrong"):
            connect(table, key_file=str(locked), passphrase=passphrase).check()


@pytest.mark.parametrize("spelling", [str, lambda key: key.replace("\n", "\r\n"), "\ufeff  {}\n\n".format])
def test_key_works_however_it_was_pasted_or_saved(server, table, connect, tmp_path, spelling):
    key = spelling(server.key.read_text())

    assert works(connect(table, key_file=None, private_key=key))
    assert works(connect(table, key_file=str(write(tmp_path, "saved", key))))


def test_agent_is_used_when_nothing_else_is_given(server, table, connect, monkeypatch):
    # A socket's path has to be short.
    with tempfile.TemporaryDirectory() as short:
        monkeypatch.setenv("SSH_AUTH_SOCK", socket := f"{short}/agent")
        with subprocess.Popen([tool("ssh-agent"), "-Da", socket], stdout=subprocess.DEVNULL) as agent:
            try:
                eventually(lambda: os.path.exists(socket))
                subprocess.run([tool("ssh-add"), "-q", server.key], check=True)

                assert works(connect(table, key_file=None))
            finally:
                agent.terminate()


def test_wrong_keys_are_explained(server, table, connect, tmp_path):
    reasons = {
        kinds.make_key(tmp_path / "stranger"): "refused the login",
        f"{server.key}.pub": "not an OpenSSH or PEM private key",
        tmp_path / "absent": "can't be read",
    }
    for key, reason in reasons.items():
        with pytest.raises(Offline, match=reason):
            connect(table, key_file=str(key)).check()


def test_known_hosts_decides_and_nothing_is_pinned(server, table, connect, tmp_path):
    other = kinds.make_key(tmp_path / "other")

    assert works(connect(table, known_hosts=known_hosts(tmp_path, server, server.host_key)))
    with pytest.raises(Offline, match="has changed") as changed:
        connect(table, known_hosts=known_hosts(tmp_path, server, other)).check()
    with pytest.raises(Offline, match="is not in") as unknown:
        connect(table, known_hosts=str(write(tmp_path, "empty"))).check()

    assert fingerprint(other) in str(changed.value)
    assert all(fingerprint(server.host_key) in str(error.value) for error in (changed, unknown))
    assert not (tmp_path / "data/host_keys").exists()


def test_hashed_known_hosts_is_understood(server, table, connect, tmp_path):
    file = known_hosts(tmp_path, server, server.host_key)
    subprocess.run([tool("ssh-keygen"), "-Hf", file], check=True, capture_output=True)

    assert works(connect(table, known_hosts=file))


@pytest.mark.parametrize("new_kind", ["ed25519", "ecdsa"])
def test_changed_host_key_is_refused_until_accepted(connect, tmp_path, new_kind):
    with kinds.OpenSsh(tmp_path / "server") as server:
        write(server.folder, "docs/plan.md")
        table, old = server.table("docs"), fingerprint(server.host_key)
        store = connect(table)
        assert works(store)
        with server.process.stopped():
            new = fingerprint(kinds.make_key(server.host_key, kind=new_kind))

        with pytest.raises(Offline, match="accept it on the Sources screen") as refusal:
            store.check()
        assert old in str(refusal.value)
        assert new in str(refusal.value)

        pin = HostKeyPin(table["url"], tmp_path / "data")
        with pytest.raises(BadInput):
            pin.accept(old)
        pin.accept(new)
        store.check()


@pytest.mark.parametrize(("kind", "form"), [(kinds.OpenSsh, "sftp"), (kinds.GitSsh, "git")])
def test_path_after_a_colon_starts_at_the_accounts_home(server, folder, table, connect, form):
    server.publish(folder.name)
    account = pwd.getpwuid(os.getuid())
    url = FORMS[form].to_url(f"{account.pw_name}@127.0.0.1:{os.path.relpath(folder, account.pw_dir)}")
    store = connect(table, url=url.replace("127.0.0.1", f"127.0.0.1:{server.port}"))
    store.refresh()

    assert works(store)
