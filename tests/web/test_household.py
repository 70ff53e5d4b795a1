import re
from contextlib import ExitStack
from itertools import count

import pytest

from pocketleaf.cli import main
from pocketleaf.errors import TooManyAttempts
from pocketleaf.library.household import attempts
from pocketleaf.web.display.text import device_name
from tests.support.household import add_person, give, join, link_in
from tests.support.server import PASSWORD, Server, command

IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148"
_addresses = count(1)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    for name in ("family", "first", "second"):
        (folder / name).mkdir()
        (folder / name / f"{name}.md").write_text(f"# Walk\n\nThe {name} walk by the river.")
    sources = [folder / name for name in ("family", "first", "second")]
    server = Server(folder / "server", *sources, "--writable", "--trusted-proxies", "127.0.0.1")
    try:
        yield server.start().idle()
    finally:
        server.stop()


@pytest.fixture
def browser(home):
    """Each has an address of its own, so that wrong passwords don't add up between tests."""
    with ExitStack() as stack:
        yield lambda **headers: stack.enter_context(
            home.stranger(headers={"X-Forwarded-For": f"192.0.2.{next(_addresses)}", **headers})
        )


def sign_in(client, name, password=PASSWORD):
    return client.post("/sign-in", data={"username": name, "password": password})


def is_in(client):
    return client.get("/api/v1/status").status_code == 200


def found(client):
    return sorted(item["source"] for item in client.get("/api/v1/search?q=river").json()["items"])


def user(home, *arguments):
    return main(["user", *arguments, "--data-dir", str(home.data_dir)])


def test_two_people_share_one_source_and_keep_one_each(home, browser):
    screen = add_person(home, "one", family="write", first="write")
    one = join(home, screen, browser())
    two = join(home, add_person(home, "two", family="read", second="write"), browser())

    assert (found(one), found(two)) == (["family", "first"], ["family", "second"])
    assert one.get("/raw/second/second.md").status_code == 404
    assert one.get("/people").status_code == 403

    give(home, screen, family="none")
    assert found(one) == ["first"]


def test_the_owner_can_hide_a_source_from_themselves(home):
    give(home, "/people/1", second="none")
    try:
        assert found(home.client) == ["family", "first"]
    finally:
        give(home, "/people/1", second="write")


def test_a_name_is_taken_in_any_letter_case_and_stays_text(home, browser):
    name = "Zoë <b>@example.com"
    join(home, add_person(home, name), browser())

    assert sign_in(browser(), f" {name.upper()} ").status_code == 303
    assert "<b>@" not in home.client.get("/people").text
    for refused, cause in ((name.lower(), "already someone"), ("Owner", "kept for"), (" ", "1 to 80")):
        answer = home.client.post("/people", data={"name": refused})
        assert (answer.status_code, cause in answer.text) == (400, True)


def test_a_wrong_name_and_a_wrong_password_look_alike_and_neither_is_logged(home, browser):
    add_person(home, "no-password")
    tries = [("owner", "typed-secret"), ("typed-name", PASSWORD), ("no-password", "")]

    for name, password in tries:
        answer = sign_in(browser(), name, password)
        assert (answer.status_code, "The name or the password is wrong." in answer.text) == (401, True)
    assert "Wrong password from 192.0.2." in home.output
    assert "typed-" not in home.output


def test_an_invitation_works_once_and_a_new_one_ends_the_old(home, browser):
    screen = add_person(home, "invited")
    old, new = (link_in(home.client.post(f"{screen}/link")) for _ in range(2))

    assert browser().get(old).status_code == 404
    assert browser().post(new, data={"password": "short"}).status_code == 400
    assert browser().post(new, data={"password": PASSWORD}).status_code == 303
    assert browser().post(new, data={"password": PASSWORD}).status_code == 404
    assert new.rpartition("/")[2] not in home.output


def test_a_person_signs_out_their_own_devices_and_nobody_elses(home, browser):
    laptop = join(home, add_person(home, "traveller"), browser())
    phone = browser(**{"User-Agent": IPHONE})
    sign_in(phone, "traveller")
    page = laptop.get("/account").text
    (lost,) = re.findall(r'name="device" value="(\w+)" aria-label="Sign out Safari on iPhone"', page)

    assert home.client.post("/account/sign-out", data={"device": lost}).status_code == 404
    assert is_in(phone)
    assert laptop.post("/account/sign-out", data={"device": lost}).status_code == 303
    assert (is_in(laptop), is_in(phone)) == (True, False)


def test_changing_a_password_needs_the_old_one_and_signs_other_devices_out(home, browser):
    here, there = join(home, add_person(home, "careful"), browser()), browser()
    sign_in(there, "careful")

    assert here.post("/account/password", data={"current": "guess", "password": "x" * 8}).status_code == 400
    assert here.post("/account/password", data={"current": PASSWORD, "password": "x" * 8}).status_code == 303
    assert (is_in(here), is_in(there)) == (True, False)
    assert sign_in(there, "careful", "x" * 8).status_code == 303


def test_a_removed_person_is_out_at_once_and_the_owner_stays(home, browser):
    screen = add_person(home, "leaving", family="read")
    leaving = join(home, screen, browser())

    home.client.post(f"{screen}/remove")

    assert not is_in(leaving)
    assert home.client.post("/people/1/remove").status_code == 403


def test_the_command_line_manages_people_beside_a_running_server(home, browser, capsys):
    assert user(home, "add", "typed", "--read", "family", "--write", "famly") == 0
    printed = capsys.readouterr()
    assert "No source is called famly" in printed.err
    client = browser()
    client.post(re.search(r"/setup/\S+", printed.out)[0], data={"password": PASSWORD})
    assert found(client) == ["family"]

    user(home, "grant", "typed", "--none", "family", "--none", "famly", "--write", "first")
    user(home, "rename", "typed", "renamed")
    user(home, "list")
    assert "renamed\tfirst: write\n" in capsys.readouterr().out
    assert found(client) == ["first"]

    user(home, "sign-out", "renamed")
    assert not is_in(client)
    assert (user(home, "remove", "renamed"), user(home, "remove", "renamed")) == (0, 1)
    assert "The accounts are: owner" in capsys.readouterr().err


def test_a_forgotten_password_is_reset_from_the_command_line(home, browser):
    before = join(home, add_person(home, "forgetful"), browser())

    done = command("user", "password", "forgetful", "--data-dir", home.data_dir, input="a new secret\r\n")

    assert done.returncode == 0, done.stderr
    assert not is_in(before)
    assert sign_in(browser(), "forgetful").status_code == 401
    assert sign_in(browser(), "forgetful", "a new secret").status_code == 303


def test_knowing_one_password_allows_no_more_guesses_at_another():
    limit = attempts.Attempts()
    for host in range(attempts.PER_CLIENT - 1):
        limit.begin(f"2001:db8::{host}", "owner")
        limit.begin("2001:db8::1", "member")
        limit.forgive("2001:db8::1", "member")
    limit.begin("2001:db8::1", "owner")

    with pytest.raises(TooManyAttempts, match="5 min"):
        limit.begin("2001:db8::ffff", "owner")
    limit.begin("2001:db8:1::1", "owner")


def test_guesses_at_one_account_from_many_addresses_lock_no_other():
    limit = attempts.Attempts()
    for host in range(attempts.PER_TARGET):
        limit.begin(f"192.0.2.{host}", "owner")

    with pytest.raises(TooManyAttempts):
        limit.begin("198.51.100.1", "owner")
    limit.begin("198.51.100.1", "member")


@pytest.mark.parametrize(
    ("user_agent", "name"),
    [
        (
            "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 Chrome/130.0 Safari/537.36",
            "Chrome on Android",
        ),
        ("Mozilla/5.0 (Windows NT 10.0) AppleWebKit/537.36 Chrome/130.0 Edg/130.0", "Edge on Windows"),
        ("curl/8.5.0", "curl"),
        ("", "Unknown device"),
    ],
)
def test_a_device_is_named_by_its_browser_and_system(user_agent, name):
    assert device_name(user_agent) == name


def test_an_agent_remembers_where_no_other_member_reads(home, browser):
    add_person(home, "reader")
    for screen in set(re.findall(r'href="(/people/\d+)"', home.client.get("/people").text)) - {"/people/1"}:
        give(home, screen, family="read", second="none")
    writer = join(home, add_person(home, "writer", family="write", second="write"), browser())

    saved = writer.post("/api/v1/remember", json={"text": "The present is in the attic."})

    assert "second/remembered/" in saved.text


def test_a_share_link_follows_a_rename_and_never_shows_what_takes_the_name(home, browser):
    def write(path, text):
        answer = home.client.put(f"/api/v1/files/first/{path}", content=text, headers={"If-None-Match": "*"})
        assert answer.status_code == 201

    write("trip/plan.md", "Meant for guests.")
    link = link_in(home.client.post("/shares/new/first/trip/plan.md", data={"hours": "24"}))

    home.client.post("/rename/first/trip", data={"name": "voyage"})
    write("trip/plan.md", "Private.")
    assert "Meant for guests." in browser().get(link).text

    assert home.client.delete("/api/v1/files/first/voyage/plan.md", headers={"If-Match": "*"}).is_success
    write("voyage/plan.md", "Private.")
    assert browser().get(link).status_code == 404
