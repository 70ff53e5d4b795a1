import asyncio
import html
import re
from urllib.parse import quote, urljoin

import pytest

from pocketleaf.settings.values import networks
from pocketleaf.web.middleware import PROXY_USER, Forwarded
from tests.support.files import write
from tests.support.household import add_person
from tests.support.server import PASSWORD, Server
from tests.support.servers.proxies import caddy, in_front, nginx, traefik

ODD_NAME = "name #1/why? 50% é.md"
SET_UPS = {
    "caddy keeps the prefix": (caddy,),
    "caddy strips the prefix": (caddy, "uri strip_prefix /leaf"),
    "nginx keeps the prefix": (nginx, "/leaf"),
    "traefik strips the prefix": (traefik, "/leaf"),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("proxied")
    (folder / "notes/name #1").mkdir(parents=True)
    (folder / "notes" / ODD_NAME).write_text("# Heron\n\nSee [[plan]], #birds and ![a map](map.png).")
    (folder / "notes/plan.md").write_text("0123456789")
    flags = ("--base-path", "/leaf", "--trusted-proxies", "127.0.0.1", "--auth-header", "Remote-User")
    server = Server(folder, folder / "notes", "--writable", *flags)
    try:
        yield server.start().idle()
    finally:
        server.stop()


@pytest.fixture(scope="module", params=SET_UPS)
def proxy(request, server, tmp_path_factory):
    with in_front(server, tmp_path_factory.mktemp("proxy"), *SET_UPS[request.param]) as running:
        yield running


def test_everything_stays_under_the_base_path(proxy):
    with proxy.client() as client:
        assert client.get("/leaf/files/").headers["location"] == "/leaf/sign-in?next=%2Fleaf%2Ffiles%2F"
        signed_in = client.post("/leaf/sign-in", data={"password": PASSWORD})
        assert signed_in.headers["location"] == "/leaf/"
        assert {"Path=/leaf", "Secure", "HttpOnly"} <= set(signed_in.headers["set-cookie"].split("; "))

        waiting, seen = ["/leaf/", "/leaf/search?q=heron"], set()
        while waiting:
            address = waiting.pop()
            assert address.startswith("/leaf/")
            if (path := address.partition("?")[0]) in seen or "map.png" in path:
                continue
            seen.add(path)
            page = client.get(address)
            assert page.status_code < 400, address
            found = re.findall(r'\b(href|src|hx-get|action|hx-post)="(?!data:)([^"#]+)', page.text)
            for attribute, link in found if "html" in page.headers.get("content-type", "") else ():
                target = urljoin(address, html.unescape(link))
                assert target.startswith("/leaf/"), (address, link)
                if attribute not in ("action", "hx-post"):
                    waiting.append(target)
        assert {f"/leaf/files/notes/{quote(ODD_NAME)}", "/leaf/manifest.webmanifest", "/leaf/account"} <= seen

        part = client.get("/leaf/raw/notes/plan.md", headers={"Range": "bytes=0-1"})
        assert (part.status_code, part.text) == (206, "01")
        assert f'data-link="{proxy.url}/leaf/pair/' in client.post("/leaf/pair").text


def test_the_manifest_starts_the_app_under_the_base_path(proxy):
    with proxy.client() as client:
        address = "/leaf/manifest.webmanifest"
        manifest = client.get(address).json()

    assert {urljoin(address, manifest[key]) for key in ("start_url", "scope", "id")} == {"/leaf/"}


def test_the_real_client_is_known_whatever_it_claims(proxy, server):
    with proxy.client("127.0.0.7") as client:
        client.post("/leaf/sign-in", data={"password": "wrong"}, headers={"X-Forwarded-For": "192.0.2.1"})

    assert server.output.endswith("Wrong password from 127.0.0.7\n")


def test_the_proxy_signs_a_person_in_and_a_direct_client_can_not(server, tmp_path):
    add_person(server, "member@example.com", notes="read")
    with (
        in_front(server, tmp_path, caddy, "request_header Remote-User Member@example.com") as proxy,
        proxy.client() as through,
        proxy.client("127.0.0.9") as direct,
    ):
        assert through.get("/leaf/raw/notes/plan.md").text == "0123456789"
        assert through.get("/leaf/people").status_code == 403
        assert "still signed in at the proxy" in through.post("/leaf/sign-out").text

        claim = {"Remote-User": "member@example.com", "X-Forwarded-For": "127.0.0.1"}
        assert direct.get(f"{server.url}/api/v1/status", headers=claim).status_code == 401
        assert "Forwarded headers from 127.0.0.9 are ignored" in server.output


@pytest.mark.parametrize("name", ["stranger", "owner"])
def test_a_name_without_an_account_is_told_what_to_do(server, name):
    with server.stranger(headers={"Remote-User": name}) as client:
        assert client.get("/api/v1/status").status_code == 401
        assert f"knows you as <b>{name}</b>" in client.get("/sign-in").text


def test_a_base_path_may_be_a_name_that_the_app_uses_too(serve, tmp_path):
    write(tmp_path, "files/search", "A file.")
    write(tmp_path, "files/files/search", "Another file.")
    server = serve(tmp_path / "files", "--base-path", "/files", "--trusted-proxies", "127.0.0.1")
    pages = {
        "/files/": "Recent",
        "/files/search": "Search",
        "/files/files/": "Files",
        "/files/files/files/search": "A file.",
        "/files/files/files/files/search": "Another file.",
    }
    for set_up in ((caddy,), (caddy, "uri strip_prefix /files"), (traefik, "/files")):
        with in_front(server, tmp_path, *set_up) as proxy, proxy.client() as client:
            client.post("/files/sign-in", data={"password": PASSWORD})

            for address, words in pages.items():
                text = client.get(address, follow_redirects=True).raise_for_status().text
                assert words in (text if "." in words else re.search("<title>(.*?)<", text)[1]), address


def seen_as(peer, *headers):
    async def nothing(*_):
        pass

    raw = [(name.encode(), value.encode()) for name, value in (("host", "inner"), *headers)]
    scope = {"type": "http", "scheme": "http", "client": (peer, 1), "headers": raw}
    asyncio.run(Forwarded(nothing, networks("10.0.0.0/8"), "Remote-User")(scope, None, None))
    return scope["client"][0], scope["scheme"], dict(scope["headers"])[b"host"], scope.get(PROXY_USER)


@pytest.mark.parametrize(
    ("peer", "expected"),
    [
        ("10.0.0.1", ("192.0.2.2", "https", b"outer", "zoë")),
        ("::ffff:10.0.0.1", ("192.0.2.2", "https", b"outer", "zoë")),
        ("192.0.2.9", ("192.0.2.9", "http", b"inner", None)),
    ],
)
def test_forwarded_headers_count_only_from_a_configured_proxy(peer, expected):
    headers = {
        "x-forwarded-for": "192.0.2.1, 192.0.2.2, 10.0.0.2",
        "x-forwarded-proto": "https",
        "x-forwarded-host": "outer",
        "remote-user": "zoë",
    }
    assert seen_as(peer, *headers.items()) == expected


def test_muddled_headers_from_a_proxy_are_not_guessed_at():
    muddle = [("remote-user", "a"), ("remote-user", "b"), ("x-forwarded-for", "192.0.2.1, unknown")]

    assert seen_as("10.0.0.1", *muddle, ("x-forwarded-proto", "ftp")) == ("10.0.0.1", "http", b"inner", None)
