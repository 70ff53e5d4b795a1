"""The household's screens say how things are: links, tokens, rights, and sources that are hidden or empty."""

import re
from itertools import count

import pytest

from tests.support.agents import words_of
from tests.support.files import write
from tests.support.forms import form_on
from tests.support.household import add_person, give, join, link_in
from tests.support.server import PASSWORD, Server
from tests.support.tools import make_token

_numbers = count()


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """`inner` lies in `outer`. Only `usb` may be emptied."""
    folder = tmp_path_factory.mktemp("household")
    for path in ("outer/trip/a b.md", "outer/inner/diary.md", "usb/.claude/CLAUDE.md", "usb/AGENTS.md"):
        write(folder, path, "- About quinces.\n")
    server = Server(folder, folder / "outer", folder / "outer/inner", folder / "usb")
    server.folder = folder
    try:
        yield server.start().idle()
    finally:
        server.stop()


@pytest.fixture
def member(home):
    with home.stranger() as client:
        client.name = f"member{next(_numbers)}"
        client.screen = add_person(home, client.name, outer="write", inner="read")
        yield join(home, client.screen, client)


def words(client, address):
    return words_of(client.get(address).text)


def share(client, place, **more):
    return link_in(client.post(f"/shares/new/{place}", data={"hours": "1", **more}))


def test_a_link_shows_its_place_and_last_use_and_a_guest_lands_on_the_file_that_they_asked_for(home, member):
    link = share(member, "outer/trip", password=PASSWORD)
    assert re.search(r"outer/trip .* never opened", words(member, "/shares"))

    with home.stranger() as guest:
        form = form_on(guest, f"{link}/files/a%20b.md", link)
        assert form.send(guest, password=PASSWORD).headers["location"].endswith("/files/a%20b.md")
        assert link.endswith(form.send(guest, password=PASSWORD, next="/account").headers["location"])
        assert "quinces" in guest.get(f"{link}/files/a%20b.md").text

    assert "last opened: now" in words(member, "/shares")


def test_a_link_that_ended_with_its_makers_right_stays_ended(home, member):
    links = [share(member, place) for place in ("inner", "outer/inner/diary.md", "outer/trip")]

    give(home, member.screen, inner="none")
    give(home, member.screen, inner="read")

    assert [home.client.get(link).status_code for link in links] == [404, 404, 200]


@pytest.mark.parametrize("tokens", [{}, {"tokens": "on"}])
def test_anyone_can_sign_out_everywhere_and_end_their_tokens_too(home, member, tokens):
    page = member.post("/connect", data={"name": "agent", "right": "write", "source:outer": "on"}).text
    bearer = {"Authorization": "Bearer " + re.search(r"leaf_[\w-]+", page)[0]}
    # The source is read-only, whatever the form and the account allow.
    assert "Reads outer Never used" in words(member, "/connect")
    with home.stranger() as phone, home.stranger(headers=bearer) as agent:
        phone.post("/sign-in", data={"username": member.name, "password": PASSWORD})

        form_on(member, "/account", "/sign-out-everywhere").send(member, **tokens)

        assert [each.get("/account").status_code for each in (member, phone, home.client)] == [303, 303, 200]
        assert agent.get("/api/v1/status").status_code == (401 if tokens else 200)


def test_a_tokens_label_follows_its_accounts_rights(home):
    make_token(home, "agent", "outer", "usb")
    give(home, "/people/1", usb="none")
    try:
        assert "agent Reads outer Never" in words(home.client, "/connect")
    finally:
        give(home, "/people/1", usb="write")


def test_pairing_says_whose_account_it_opens(home, member):
    with home.stranger() as phone:
        assert f"Sign in as {member.name}?" in words(phone, link_in(member.post("/pair")))


def test_rights_are_saved_by_every_button_and_by_none_that_shows_an_error(home, member):
    def sees():
        return [each["name"] for each in member.get("/api/v1/status").json()["sources"]]

    refused = form_on(home.client, member.screen).send(home.client, name="owner", **{"right:usb": "read"})
    again = form_on(home.client, refused.headers["location"], "/link")

    assert (sees(), again.fields["right:usb"]) == (["outer", "inner"], "read")
    assert "/setup/" in home.client.get(again.send(home.client, name=member.name).headers["location"]).text
    assert sees() == ["outer", "inner", "usb"]


def test_a_member_without_a_source_is_told_whom_to_ask(home, member):
    give(home, member.screen, outer="none", inner="none")

    for address in ("/", "/files/", "/capture"):
        assert "Ask the owner" in words(member, address)
        assert "<code>" not in member.get(address).text


@pytest.mark.parametrize(("button", "told"), [("", "Saved."), ("/sign-out", "Signed out everywhere.")])
def test_a_persons_screen_says_what_was_done(home, member, button, told):
    answer = form_on(home.client, member.screen, button).send(home.client)

    assert told in words(home.client, answer.headers["location"])


def test_a_member_without_a_source_can_search_and_open_each_tab(home, member):
    give(home, member.screen, outer="none", inner="none")
    addresses = (
        "/search?q=quinces",
        "/search?q=tag:x",
        "/api/v1/search?q=quinces",
        "/memory",
        "/diary",
        "/review",
    )
    assert [address for address in addresses if member.get(address).status_code != 200] == []


def test_a_message_shows_a_command_as_code(home):
    assert "<code>pocketleaf user link NAME</code>" in home.client.get("/setup/spent").text


@pytest.mark.parametrize(
    ("kind", "url", "advice"),
    [
        ("s3", "http://127.0.0.1:9000/photos", "address under Endpoint"),
        ("s3", "my photos/2024", "name can't have a space"),
        ("sftp", "https://127.0.0.1/docs", "choose WebDAV or Git"),
        ("webdav", "http://my nas/docs", "name can't have a space"),
    ],
)
def test_a_wrong_address_gets_advice_about_itself(home, kind, url, advice):
    assert advice in words_of(home.client.post(f"/sources/new?kind={kind}", data={"url": url}).text)


def test_a_source_that_is_hidden_from_the_owner_can_be_managed_and_confirmed_as_empty(home):
    usb = home.folder / "usb"
    home.sync()
    usb.rename(home.folder / "was-usb")
    usb.mkdir()
    assert [each["state"] for each in home.sync().api("status")["sources"]][-1] == "offline"
    give(home, "/people/1", usb="none")

    assert "It is hidden from you" in words(home.client, "/sources")
    form_on(home.client, "/sources", "/confirm-empty").send(home.client)
    give(home, "/people/1", usb="write")

    [*_, source] = home.idle().api("status")["sources"]
    assert (source["state"], source["files"]) == ("online", 0)
