"""What a person may not see leaves no trace. tests/support/every_route.py has the requests."""

import json
import os
import re
import sqlite3
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import zip_longest

import pytest
from PIL import Image

from pocketleaf.model import entry_id
from pocketleaf.web.routes import ROUTES
from tests.support.every_field import guest_requests, member_requests
from tests.support.every_route import MEMBERS, MINE, OWNERS, PUBLIC, WORD, Json
from tests.support.files import at
from tests.support.household import add_person, give, join, link_in
from tests.support.server import Server
from tests.support.tools import make_token
from tests.support.transcripts import write_conversation

HIDDEN, ABSENT = "attic", "annex"
MEMORIES = ".claude/projects/-srv-garden/memory"
MY_ENTRY = entry_id(at(MINE))
LONG_AGO = 1_583_000_000
# These follow from the clock, from chance or from the asking itself, whatever the sources hold.
FLEETING = re.compile(
    r"""nonce="[^"]*" | name="(id|form_key)"\ value="[^"]*" | /pair/[\w-]+ | data:image/svg[^"]*
    | leaf_[\w-]+ | done=\d+
    | <li><span>(Asked\ for|Added\ to).*\n | Recalled\ \d+ | <time>[^<]* | T\d\d:\d\d:[\d.]+ | \d\d:\d\d""",
    re.VERBOSE,
)
ROUTE_NAMES = {f"{route.method} {re.sub(r':[a-z]+}', '}', route.path)}" for route in ROUTES}


@dataclass(frozen=True)
class Ask:
    number: int
    method: str
    address: str
    body: object = None

    def __str__(self):
        return f"{self.method} {self.address} {self.body or ''}"

    @cached_property
    def names(self):
        return set(re.findall(r"{([a-z]+)}", str(self)))

    def send(self, client, values):
        def filled(text):
            return re.sub(r"{([a-z]+)}", lambda name: values[name[1]], text)

        if isinstance(self.body, dict):
            body = {
                "json" if isinstance(self.body, Json) else "data": json.loads(filled(json.dumps(self.body)))
            }
        else:
            body = {"content": self.body}
        accept = "application/json, text/event-stream" if self.address == "/mcp" else "text/html"
        headers = {"Accept": accept} | ({"If-None-Match": "*"} if self.method == "PUT" else {})
        answer = client.request(self.method, filled(self.address), headers=headers, **body)
        assert answer.status_code != 500, self
        return f"{answer.status_code} {answer.headers.get('location', '')}\n{answer.text}"

    def with_and_without(self, client, values):
        """Return the answers for something of the same shape that does not exist, and for the real thing."""
        twins = {name: _twin(value) for name, value in values.items()}
        absent = self.send(client, twins)
        # An answer may repeat what it was asked.
        for name in values:
            absent = absent.replace(twins[name], values[name])
        real = self.send(client, values)
        return (absent, real) if absent == real else (steady(absent), steady(real))


def _twin(value):
    if value.startswith(HIDDEN):
        return value.replace(HIDDEN, ABSENT)
    return f"987654{value}" if value.isdigit() else "fedcba" + value[6:]


def steady(answer):
    return FLEETING.sub("", answer)


def _asks():
    requests = [
        (route.split()[0], *([request] if isinstance(request, str) else request))
        for route, listed in MEMBERS.items()
        for request in listed or [route.split()[1]]
        if not route.endswith(("POST /sign-out", "-everywhere"))
    ]
    return [Ask(number, *request) for number, request in enumerate(requests)]


ASKS = _asks()
AIMED = [ask for ask in ASKS if ask.names]
GENERAL = [ask for ask in ASKS if not ask.names]


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
        os.utime(root / path, (LONG_AGO, LONG_AGO))


def memory(name, text):
    return f"---\nname: {name}\ndescription: {text}\ntype: project\n---\n\n{text}\n\n- [ ] Cut\n"


class Home:
    """The hidden source starts empty, so that what a member is told then can be compared with later."""

    def __init__(self, server, root, stack):
        self.server, self.root, self.owner = server, root, server.client
        self.screen = add_person(server, "member", family="write")
        self.member = join(server, self.screen, stack.enter_context(server.stranger()))
        self.outsider = stack.enter_context(server.stranger())
        # Twice, because a first look is remembered.
        for _ in range(2):
            self.before = {ask.number: steady(ask.send(self.member, {})) for ask in GENERAL}
        self._fill()
        self.values = {ask.number: self._prepare(ask) for ask in AIMED}
        # One of each sort, from those that no request of the owner's has used up yet.
        self.forbidden = {name: value for values in self.values.values() for name, value in values.items()}
        server.sync()

    def asks_with_fields(self, requests):
        names = ("source", "picture", "entry", "decision")
        return [Ask(0, *request) for name in names for request in requests(f"{{{name}}}")]

    def put_back_own_file(self):
        if not (self.root.parent / MINE).exists():
            write(self.root.parent, {MINE: memory("Hedge", "The hedge is cut in spring.")})

    def contents(self):
        """Return the hidden files, and all that the owner is told of them."""
        files = {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}
        return (
            files,
            self.server.api("review", source=HIDDEN, limit=200),
            self.owner.get("/trash").text.count(WORD),
        )

    def _fill(self):
        own = (ask.number for ask in AIMED if ask.names - {"source", "folder", "picture"})
        self._memories = {
            f"{MEMORIES}/m{number}.md": memory(f"{WORD} {number}", f"Hedge {number} hides {WORD}.")
            for number in own
        }
        write(
            self.root,
            {
                **self._memories,
                f"{MEMORIES}/MEMORY.md": f"- [{WORD}](gone.md) — the hedge\n",
                f"{MEMORIES}/hedge.md": memory("Hedge", "The hedge is cut in spring."),
                "CLAUDE.md": f"Never mention the {WORD} hedge.",
                "2020-03-02.md": f"Buried the {WORD} by the hedge.",
                f"{WORD}/plan.md": f"#{WORD} #garden [[garden]] [[hedge]] [it](../../family/garden.md)",
            },
        )
        write_conversation(self.root, "talk", f"Bury the {WORD} by the hedge.", "Done.")
        Image.new("RGB", (40, 30), "teal").save(self.root / "map.png")
        self.server.sync()
        write(
            self.root,
            {path: f"{text}\nIt is under the {WORD} stone.\n" for path, text in self._memories.items()},
        )
        self.server.sync()
        for address, form in {
            "/search/recent": {"q": WORD},
            "/search/saved": {"q": WORD},
            f"/pin/{HIDDEN}/{WORD}": {"pinned": "true"},
            "/capture": {"text": WORD, "to": f"{HIDDEN}/{WORD}"},
        }.items():
            assert self.owner.post(address, data=form).status_code < 400
        for address in (f"/rendition/{HIDDEN}/map.png?v=1", f"/api/v1/recall?q={WORD}&source={HIDDEN}"):
            self.owner.get(address).raise_for_status()
        self._changes = {item["entry"]: item["id"] for item in self.server.api("review", limit=200)["items"]}

    def _prepare(self, ask):
        file = f"{HIDDEN}/{MEMORIES}/m{ask.number}.md"
        entry, talk = entry_id(at(file)), entry_id(at(f"{HIDDEN}/projects/-home-u-api/talk.jsonl"))

        def newest(table, address, **form):
            self.owner.post(address, data=form)
            with closing(sqlite3.connect(self.server.data_dir / "state.db")) as state:
                return state.execute(f"SELECT max(id) FROM {table}").fetchone()[0]

        def proposal():
            body = {
                "text": f"Row {ask.number} is {WORD}.",
                "quotes": [{"conversation": talk, "text": "the hedge"}],
            }
            return self.owner.post("/api/v1/proposals", json=body).json()["id"]

        makers = {
            "talk": lambda: talk,
            "proposal": proposal,
            "folder": lambda: f"{HIDDEN}/{MEMORIES}",
            "file": lambda: file,
            "picture": lambda: f"{HIDDEN}/map.png",
            "entry": lambda: entry,
            "change": lambda: self._changes[entry],
            "version": lambda: re.findall(r"version=([\w-]+)", self.owner.get(f"/history/{file}").text)[-1],
            "finding": lambda: re.search(r"findings=(\w+)", self.owner.get("/memory/health").text)[1],
            "trashed": lambda: self.owner.delete(f"/api/v1/files/{file}").json()["trash"],
            "decision": lambda: self.owner.post(f"/api/v1/entries/{entry}/keep").json()["decision"],
            "share": lambda: newest("shares", f"/shares/new/{file}", hours="1"),
            "token": lambda: newest("tokens", "/connect", name=WORD, **{f"source:{HIDDEN}": "on"}),
        }
        return {"source": HIDDEN} | {name: str(makers[name]()) for name in ask.names - {"source"}}


def differences(answers):
    found = []
    for ask, one, other in answers:
        if one != other:
            first = next(index for index, pair in enumerate(zip_longest(one, other)) if pair[0] != pair[1])
            shown = slice(max(first - 60, 0), first + 140)
            found.append(f"{ask}\n  {one[shown]!r}\n  {other[shown]!r}")
    return "\n".join(found)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("walk")
    write(folder / HIDDEN, {"empty.txt": ""})
    write(
        folder / "family",
        {
            f"{MEMORIES}/hedge.md": memory("Hedge", "The hedge is cut in spring."),
            "garden.md": "# Garden\n\nThe hedge. #garden [[plan]] ![[plan]] ![](map.png)",
            "spare.md": "A spare hedge.",
            "2020-03-01.md": "Cut the hedge.",
        },
    )
    Image.new("RGB", (40, 30), "gold").save(folder / "family/own.png")
    server = Server(folder / "server", folder / HIDDEN, folder / "family", "--writable")
    with ExitStack() as stack:
        stack.callback(server.stop)
        yield Home(server.start().idle(), folder / HIDDEN, stack)


def plainly(route):
    method, path = route.split()
    return method, re.sub(r"{\w+}", "1", path.replace("{location}", f"{HIDDEN}/CLAUDE.md"))


def test_every_route_is_known():
    known = [*PUBLIC, *OWNERS, *MEMBERS]

    assert not ROUTE_NAMES - set(known), "add these to tests/support/every_route.py"
    assert sorted(known) == sorted(ROUTE_NAMES)


# One test, because each part needs the same large household, as the part before it left it.
@pytest.mark.timeout(900)  # It sends thousands of requests.
def test_a_hidden_source_leaves_no_trace(home):
    untouched = home.contents()

    outsiders_are_turned_away(home)
    members_are_kept_from_the_owners_screens(home)
    lists_are_the_same_with_and_without_it(home)
    what_is_in_it_answers_as_if_absent(home)
    assert home.contents() == untouched

    no_field_lets_it_out(home)
    assert home.contents() == untouched

    readers_change_nothing(home)
    assert home.contents() == untouched

    the_requests_do_hit_for_the_owner(home)
    # With all that they have left behind by now.
    assert home.owner.post(f"{home.screen}/remove").status_code == 303


def outsiders_are_turned_away(home):
    for route in sorted(ROUTE_NAMES):
        answer = home.outsider.request(*plainly(route))
        if route in PUBLIC:
            assert answer.status_code < 500, route
            assert not re.search(rf"\b({WORD}|{HIDDEN})\b|/family\b", answer.text), route
        else:
            assert answer.status_code == 401 or answer.headers.get("location", "").startswith("/sign-in"), (
                route
            )


def members_are_kept_from_the_owners_screens(home):
    assert {route for route in OWNERS if home.member.request(*plainly(route)).status_code != 403} == set()


def lists_are_the_same_with_and_without_it(home):
    found = differences((ask, home.before[ask.number], steady(ask.send(home.member, {}))) for ask in GENERAL)
    assert not found, found
    assert not [number for number, text in home.before.items() if HIDDEN in text]


def what_is_in_it_answers_as_if_absent(home):
    found = differences((ask, *ask.with_and_without(home.member, home.values[ask.number])) for ask in AIMED)
    assert not found, found


def no_field_lets_it_out(home):
    link = link_in(home.owner.post("/shares/new/family", data={"hours": "1"}))
    token = {"Authorization": f"Bearer {make_token(home.server, 'limited', 'family')}"}
    with home.server.stranger(headers=token) as program:
        members = home.asks_with_fields(partial(member_requests, MY_ENTRY))
        asked = [
            *((home.outsider, ask) for ask in home.asks_with_fields(partial(guest_requests, link))),
            *((program, ask) for ask in members if ask.address.startswith(("/api/", "/raw/", "/mcp"))),
            *((home.member, ask) for ask in members),
        ]
        # A number that is the id of something hidden may just as well be a page or a line.
        compared, sent = [], []
        for client, ask in asked:
            (compared if ask.method == "GET" and "decision" not in ask.names else sent).append((client, ask))
        found = differences((ask, *ask.with_and_without(client, home.forbidden)) for client, ask in compared)
        assert not found, found
        for client, ask in sent:
            home.put_back_own_file()
            assert WORD not in ask.send(client, home.forbidden), ask
    home.server.sync()


def readers_change_nothing(home):
    give(home.server, home.screen, family="read", **{HIDDEN: "read"})
    for ask in ASKS:
        if ask.method != "GET":
            ask.send(home.member, home.values.get(ask.number))
    for ask in home.asks_with_fields(partial(member_requests, home.forbidden["entry"])):
        if ask.method != "GET":
            ask.send(home.member, home.forbidden)
    home.server.sync()


def the_requests_do_hit_for_the_owner(home):
    """Without this, the other tests could pass for the wrong reason."""
    answers = {ask.number: ask.with_and_without(home.owner, home.values[ask.number]) for ask in AIMED}
    missed = [f"{ask}: {one[:3]}" for ask in AIMED for one, other in [answers[ask.number]] if one == other]
    assert not missed, "\n".join(missed)
