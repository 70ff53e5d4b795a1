from contextlib import ExitStack

import pytest

from tests.support.household import add_person
from tests.support.server import Server
from tests.support.servers.openid import CLIENT_ID, CLIENT_SECRET, Glewlwyd


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("openid")
    (folder / "notes").mkdir()
    provider = Glewlwyd(tmp_path_factory.mktemp("provider"))
    flags = ("--base-path", "/leaf", "--oidc-issuer", provider.issuer, "--oidc-client-id", CLIENT_ID)
    server = Server(folder, folder / "notes", *flags, env={"POCKETLEAF_OIDC_CLIENT_SECRET": CLIENT_SECRET})
    with ExitStack() as stack:
        stack.callback(server.stop)
        stack.callback(provider.process.stop)
        provider.start(f"{server.start().url}/sign-in/openid/callback")
        yield server, provider


@pytest.fixture
def server(parts):
    return parts[0]


@pytest.fixture
def provider(parts):
    return parts[1]


@pytest.fixture
def browser(server):
    with server.stranger() as client:
        yield client


def way_back(provider, browser, login):
    to_provider = browser.get("/sign-in/openid", params={"next": "/leaf/search?q=a%20b"})
    return provider.approve(login, to_provider.headers["location"])


def test_a_person_signs_in_and_lands_where_they_were_going(server, provider, browser):
    add_person(server, "member", notes="read")
    provider.add_user("login-1", "Member")
    assert 'href="/leaf/sign-in/openid"' in browser.get("/sign-in").text

    address = way_back(provider, browser, "login-1")
    answer = browser.get(address)

    assert answer.headers.get("location") == "/leaf/search?q=a%20b", answer.text
    assert [source["name"] for source in browser.get("/api/v1/status").json()["sources"]] == ["notes"]
    assert browser.get("/people").status_code == 403
    assert browser.get(address).status_code == 400
    assert "member signed in with OpenID Connect" in server.output
    assert CLIENT_SECRET not in server.output


@pytest.mark.parametrize("name", ["stranger", "owner"])
def test_the_provider_alone_lets_nobody_in(provider, browser, name):
    provider.add_user(f"login-{name}", name)

    answer = browser.get(way_back(provider, browser, f"login-{name}"))

    assert (answer.status_code, f"{name} has no account here" in answer.text) == (403, True)
    assert browser.get("/api/v1/status").status_code == 401


def test_a_name_taken_over_at_the_provider_does_not_take_the_account(server, provider, browser):
    screen = add_person(server, "first")
    provider.add_user("login-2", "first")
    provider.add_user("login-3", "first")
    assert browser.get(way_back(provider, browser, "login-2")).status_code == 303

    provider.rename_user("login-2", "renamed")
    assert browser.get(way_back(provider, browser, "login-2")).status_code == 303
    assert "belongs to someone else" in browser.get(way_back(provider, browser, "login-3")).text

    server.client.post(f"{screen}/sign-out")
    assert browser.get(way_back(provider, browser, "login-3")).status_code == 303


def test_an_answer_counts_only_in_the_browser_that_asked(server, provider, browser):
    provider.add_user("login-4", "anyone")
    address = way_back(provider, browser, "login-4")

    with server.stranger() as other:
        assert other.get(address).status_code == 400
        other.get("/sign-in/openid")
        assert "not started in this browser" in other.get(address).text
    assert "not accepted" in browser.get(address.replace("code=", "code=x")).text


def test_a_provider_that_is_down_is_named(provider, browser):
    with provider.process.stopped():
        answer = browser.get("/sign-in/openid")

    assert (answer.status_code, f"{provider.issuer} did not answer" in answer.text) == (503, True)
