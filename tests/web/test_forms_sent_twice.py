"""Every form acts once however often it is sent, and is answered with a redirect."""

import re
import sqlite3
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from starlette.routing import compile_path

from pocketleaf.web.routes import ROUTES
from pocketleaf.web.routing import JSON_PATHS
from tests.support.forms import Form, form_on, parsed
from tests.support.household import add_person, link_in
from tests.support.server import PASSWORD, Server

PAGES = [(each.path, compile_path(each.path)[0]) for each in ROUTES if each.method == "GET"]
ACTIONS = {
    each.path: compile_path(each.path)[0]
    for each in ROUTES
    if each.method == "POST" and not each.path.startswith(JSON_PATHS)
}
TYPED = {
    "name": "Typed",
    "new_name": "typed",
    "text": "Typed words.",
    "password": PASSWORD,
    "current": PASSWORD,
}
# These take away what other forms act on, so they go last, in this order.
LAST = ("keep-all", "undo", "empty", "revoke", "end", "remove", "rename", "sign-out", "sign-out-everywhere")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The demo, with a password of the owner's own choice."""
    server = Server(tmp_path_factory.mktemp("forms"), subcommand="demo", password=None)
    try:
        setup = re.search(r"http://\S+/setup/[\w-]+", server.start().output)
        server.client.post(setup[0], data={"password": PASSWORD})
        yield server.idle()
    finally:
        server.stop()


def route_of(address, routes):
    return next((name for name, pattern in routes if pattern.match(urlsplit(address).path)), None)


def pages_with_forms(server, *seeds):
    """Follow links, a few of each kind, and return for each action the pages that offer it."""
    waiting, seen, kinds, found = deque([f"{server.url}/", *seeds]), set(), Counter(), {}
    while waiting:
        address = waiting.popleft()
        route = route_of(address, PAGES) or "/raw"
        kind = route, *sorted(re.findall(r"[?&](\w+)=", address)), address.endswith(".md")
        if (
            address in seen
            or not address.startswith(server.url)
            or route.startswith(("/raw", "/zip", "/export"))
        ):
            continue
        if address in seeds or kinds[kind] < 3:
            seen.add(address)
            kinds[kind] += 1
            page = parsed(server.client.get(address, follow_redirects=True))
            waiting += page.links
            for form in page.forms:
                found.setdefault(route_of(form.action, ACTIONS.items()), {})[address] = None
    return found


def stored(server):
    with closing(sqlite3.connect(server.data_dir / "state.db")) as state:
        tables = ("accounts", "credentials", "tokens", "shares", "trash", "pins", "decisions", "computers")
        return {
            table: state.execute(f"SELECT count(*), max(rowid) FROM {table}").fetchone() for table in tables
        }


def test_every_form_is_sent_twice(server):
    client = server.client
    member = add_person(server, "member")
    note = next(each for each in server.api("recent", kind="note")["items"] if each["path"].endswith(".md"))
    place = f"{note['source']}/{note['path']}"
    client.post(f"/shares/new/{place}", data={"hours": "1"})
    client.post("/computers", data={"name": "laptop"})
    client.post("/connect", data={"name": "agent", f"source:{note['source']}": "on"})
    for name in ("a", "b", "c"):
        client.put(f"/api/v1/files/{note['source']}/{name}.md", content=b"x", headers={"If-None-Match": "*"})
        client.delete(f"/api/v1/files/{note['source']}/{name}.md")
    client.post(f"/api/v1/entries/{server.api('review')['items'][-1]['id']}/keep")
    offered = pages_with_forms(
        server, member, f"{server.url}/shares/new/{place}", f"{server.url}/edit/{place}"
    )
    # A capture may carry photos, and has an id of its own: tests/writing/test_capture.py sends one twice.
    routes = [each for each in ACTIONS if each != "/capture"]
    last = {word: place for place, word in enumerate(LAST, 1)}
    pressed = []

    for route in sorted(routes, key=lambda each: last.get(each.rpartition("/")[2], 0)):
        if client.get("/account").status_code != 200:
            client.post("/sign-in", data={"password": PASSWORD})
        pages = (parsed(client.get(each, follow_redirects=True)) for each in offered.get(route, ()))
        forms = (
            form for page in pages for form in page.forms if route_of(form.action, ACTIONS.items()) == route
        )
        if form := next(forms, None):
            pressed.append(route)
            typed = {name: text for name, text in TYPED.items() if not form.fields.get(name, True)}
        else:  # No page shows it in this state, so it is sent as from a page that has gone stale.
            action = re.sub(r"{\w+:any}", place, re.sub(r"{\w+(:int)?}", "987", route))
            form, typed = Form(server.url, action, {"form_key": "k" * 12}), {}

        first = form.send(client, **typed)
        after_first = stored(server)
        second = form.send(client, **typed)

        assert stored(server) == after_first, route
        # The others answer a script, or give a download.
        if first.is_redirect or "html" in first.headers.get("content-type", ""):
            assert first.status_code == second.status_code == 303, route
            shown = [client.get(each.headers["location"], follow_redirects=True) for each in (first, second)]
            assert shown[0].status_code == shown[1].status_code < 500, route
            assert shown[0].status_code >= 400 or first.headers["location"] == second.headers["location"], (
                route
            )
            # Only a page that the form was answered with may be an error.
            assert shown[0].status_code < 400 or "result=" in first.headers["location"], route

    assert len(pressed) >= 38


@pytest.mark.parametrize("way", ["invitation", "pairing"])
def test_two_taps_at_once_on_a_one_time_link_both_sign_in(served, way):
    maker = "/pair" if way == "pairing" else f"{add_person(served, 'member')}/link"
    link = link_in(served.client.post(maker))
    with served.stranger() as first, served.stranger() as second, ThreadPoolExecutor() as pool:
        form = form_on(first, link)
        list(pool.map(lambda client: form.send(client, password=PASSWORD), (first, second)))

        assert [each.get("/account").status_code for each in (first, second)] == [200, 200]
        second.cookies.clear()
        assert (
            second.post(link, data=form.fields | {"form_key": "another-page", "password": PASSWORD}).cookies
            == {}
        )


def test_a_page_with_a_secret_can_be_reloaded_by_that_device_alone_until_it_signs_out(served):
    with served.stranger() as device:
        device.post("/sign-in", data={"password": PASSWORD})
        result = form_on(device, "/shares/new/notes/a.md").send(device).headers["location"]

        assert link_in(device.get(result)) == link_in(device.get(result))
        assert served.client.get("/shares").text.count("Revoke the link") == 1
        assert "data-link" not in served.client.get(result).text
        cookies = dict(device.cookies)
        device.post("/sign-out")
        device.cookies.update(cookies)
        assert device.get(result).headers["location"].startswith("/sign-in")


def fill(root):
    (root / "a.md").write_text("A note")
