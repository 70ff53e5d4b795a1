"""What a handler holds leads to nothing that its asker may not have, however it is used."""

import inspect
from datetime import date

import pytest
from starlette.requests import Request

from pocketleaf.catalog import Catalog, CatalogView
from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.catalog.order import Order
from pocketleaf.catalog.timeline import ChangeFilter
from pocketleaf.content.link_resolver import Relocation
from pocketleaf.database import Database
from pocketleaf.errors import NotFound
from pocketleaf.library.access import Access
from pocketleaf.library.core import Library
from pocketleaf.library.household import shares
from pocketleaf.library.household.guests import ShareLinks
from pocketleaf.model import Kind, SourceSet
from pocketleaf.state import State
from pocketleaf.state.rights import Right
from pocketleaf.storage.source import Source
from pocketleaf.web.pages.guests import GuestVisit
from pocketleaf.web.site import Site
from pocketleaf.web.visit import PublicVisit, Visit
from tests.support.files import write
from tests.support.servers.following import following

WORD = "zanzibarite"


@pytest.fixture(scope="module", params=["hidden", "open/hidden"], ids=["beside", "inside"])
def running(tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("reach")
    write(folder, "open/album/hedge.md", "The hedge.")
    memory = f"---\ntype: project\ntags: [{WORD}]\nsupersedes: a.md\n---\n{WORD} [{WORD}](a.md)"
    write(folder, f"{request.param}/.claude/projects/-srv-{WORD}/memory/{WORD}.md", memory)
    with following(
        folder / "data", open={"url": str(folder / "open")}, hidden={"url": str(folder / request.param)}
    ) as running:
        running.settle()
        yield running


@pytest.fixture(scope="module")
def member(running):
    state = running.library.state
    account = state.accounts.add("member")
    state.rights.give(account, {running.at("open").source: Right.READ})
    return Access.of(running.library, account)


def reachable(start):
    """All objects that public attributes lead to. Ruff refuses the use of any other."""
    seen, waiting = {}, [start]
    while waiting:
        if id(value := waiting.pop()) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, dict):
            waiting += [*value, *value.values()]
        elif isinstance(value, list | tuple | set | SourceSet):
            waiting += value
        elif type(value).__module__.startswith("pocketleaf."):
            waiting += (
                item for name, item in getattr(value, "__dict__", {}).items() if not name.startswith("_")
            )
    return list(seen.values())


def public_visit(running, **path):
    library = running.library
    site = Site(library.settings.without_secrets(), library.sign_in, ShareLinks(library))
    return PublicVisit(
        Request({"type": "http", "headers": [], "query_string": b"", "path_params": path}), site
    )


def test_a_visit_leads_to_no_database_and_no_hidden_source(running, member):
    public = public_visit(running)

    found = reachable(Visit(public.request, public.site, member))

    assert member.catalog.entries in found
    assert not [each for each in found if isinstance(each, Library | Database | Catalog | State)]
    assert not [each for each in found if isinstance(each, str) and "/hidden" in f"/{each}"]


def test_a_guest_holds_no_source_at_all(running):
    secret = shares.create(running.access, running.at("open/album"), 1, "")

    guest = GuestVisit(public_visit(running, secret=secret))

    assert [node.name for node in guest.shared.files.list("")] == ["hedge.md"]
    assert not [
        each for each in reachable(guest) if isinstance(each, Access | Source | CatalogView | Library)
    ]


def test_no_query_of_the_catalog_answers_for_a_hidden_source(running, member):
    """Every method is called, so that a new one is covered without anyone thinking of it."""
    entries = running.access.catalog.timeline.entries(ChangeFilter(), None, 9)
    # Where the hidden source lies inside the open one, this is the entry in the open one.
    entry = max((each for each in entries if each.kind is Kind.MEMORY), key=lambda each: each.location.source)
    place = entry.location
    arguments = {
        "location": place, "file": place, "folder": place.parent, "source": place.source, "entry": entry,
        "ids": [entry.id], "paths": [place.parent.path], "name": place.name, "words": [WORD], "folded": WORD,
        "entry_filter": EntryFilter(list(Kind)), "selection": ChangeFilter(), "kinds": list(Kind),
        "limit": 9, "each_way": 9, "offset": 0, "past": None, "before": None, "newest": True, "gap": 1e11,
        "start": 0, "end": 1e11, "time": 0, "project": "", "namespace": "", "order": Order.NAME,
        "session": "", "times": [0], "seconds": 1e11, "sessions": [""], "keys": [WORD], "entry_id": entry.id,
        "repositories": [place.parent], "agents": [entry.facts.agent], "own_diary": True,
        "key": WORD, "cue": WORD, "place": place.parent, "moment": 0, "typed": "",
        "relocation": Relocation({place.path: "moved.md"}), "pattern": "*",
        "names": [place.name], "day": date(2026, 1, 1), "later": True, "ignored_too": True,
        "clues": entry.project.clues if entry.project else [""],
    }  # fmt: skip

    def answers(access):
        for group in vars(access.catalog).values():
            for name, method in inspect.getmembers(group, inspect.ismethod):
                wanted = [
                    each.name
                    for each in inspect.signature(method).parameters.values()
                    if each.default is each.empty
                ]
                try:
                    found = "" if name[0] == "_" else method(**{each: arguments[each] for each in wanted})
                    answer = repr(list(found) if inspect.isgenerator(found) else found)
                    # `around` and `unlisted` hand back what they were given.
                    answer = "" if answer == repr(arguments["paths"]) else answer
                    yield answer.replace(repr(entry), "") if "entry" in wanted else answer
                except NotFound:
                    yield ""

    def leaks(access):
        return [answer for answer in answers(access) if WORD in answer or entry.id in answer]

    assert leaks(member) == []
    assert len(leaks(running.access)) > 12
