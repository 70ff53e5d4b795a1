"""Only the tests' own servers are connected to. Other addresses are merely shown to the check."""

import operator
from functools import partial
from pathlib import Path

import ifaddr
import pytest

from pocketleaf.notifications import guard
from pocketleaf.notifications.delivery import Delivery, Message, PushKeys, Result, Status, deliver
from tests.support.servers.push import push_service

MESSAGE = Message("Title", "Body", "https://leaf.example.org/", 0)
# With this, 127.0.0.1 plays the internet, and 127.0.0.2 the server's own network.
ONLY_THE_FIRST = partial(operator.eq, "127.0.0.1")
PRIVATE, LOCAL = (Result(Status.FAILED, why) for why in (guard.PRIVATE_ADDRESS, guard.ON_THE_SERVER))


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.0.1", "100.64.0.1"),
        *("224.0.0.1", "255.255.255.255", "::1", "::", "fe80::1%eth0", "fd00::1", "fec0::1", "ff0e::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::", "2001::1"),
        *("localhost", "example.org", "2130706433", "0x7f.1", ""),
    ],
)
def test_what_is_not_public(host):
    assert not guard.is_public(host)


def test_what_is_public_unless_it_is_the_servers_neighbour(monkeypatch):
    hosts = ["93.184.216.34", "::ffff:93.184.216.34", "64:ff9b::93.184.216.34", "2a01:4f8:1:2::7"]
    assert all(map(guard.is_public, hosts))

    own = [ifaddr.IP("93.184.216.2", 24, "eth0"), ifaddr.IP(("2a01:4f8:1:2::1", 0, 0), 128, "eth0")]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: [ifaddr.Adapter("eth0", "eth0", own)])
    assert not any(map(guard.is_public, hosts))


def test_a_name_that_resolves_to_a_private_address_is_not_reached(push):
    port = push.address.partition(":")[2]
    keys = PushKeys(push.subscription["p256dh"], push.subscription["auth"], "A" * 42 + "E")
    assert deliver(Delivery(MESSAGE, f"https://localhost:{port}/push", keys, guard.is_public)) == PRIVATE
    assert (
        deliver(
            Delivery(
                MESSAGE,
                f"mailto://localhost:{port}?from=a@example.org&to=a@example.org",
                None,
                guard.is_public,
            )
        )
        == PRIVATE
    )
    assert push.requests == []


def test_a_redirect_into_the_network_is_not_followed_and_no_proxy_or_password_is_lent(push, monkeypatch):
    with push_service("127.0.0.2") as inside:
        monkeypatch.setenv("HTTP_PROXY", f"http://{inside.address}")
        netrc = Path.home() / ".netrc"
        netrc.write_text("default login server password hunter2")
        push.answer = lambda: (307, {"Location": f"http://{inside.address}/"})
        try:
            assert deliver(Delivery(MESSAGE, f"json://{push.address}/", None, ONLY_THE_FIRST)) == PRIVATE
        finally:
            netrc.unlink()
        ((_, headers, _),) = push.requests
        assert (headers["Authorization"], inside.requests) == (None, [])


def test_a_service_on_the_server_itself_is_refused():
    assert deliver(Delivery(MESSAGE, "syslog://", None, ONLY_THE_FIRST)) == LOCAL


def test_a_file_of_the_servers_is_not_sent_as_a_template(push, tmp_path):
    template = tmp_path / "private.json"
    template.write_text('{"secret": "zanzibarite"}')
    address = f"workflow://{push.address}/{'a' * 32}/{'b' * 32}?template={template}"
    assert deliver(Delivery(MESSAGE, address, None, ONLY_THE_FIRST)) == LOCAL
    assert push.requests == []
