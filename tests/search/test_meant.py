"""Search finds what a person means, though they write it in another way than the entry does."""

from datetime import timedelta

import pytest

from pocketleaf.conversation_facts import ActivePeriod, ConversationFacts
from pocketleaf.facts import Facts
from pocketleaf.model import Kind
from pocketleaf.search import ProjectLookup
from tests.support.index import NOW, note


def marked(hit):
    return [hit.snippet.text[start:end] for start, end in hit.snippet.spans]


def in_project(name, *entries):
    return ProjectLookup(lambda text: (name,) * (text == name), lambda _: [each.id for each in entries])


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("wifi", "Wi-Fi"),
        ("wi-fi", "wifi"),
        ("wi fi", "WiFi"),
        ("email", "e-mail"),
        ("homeassistant", "Home Assistant"),
        ("home assistant", "homeassistant"),
        ("login", "log in"),
        ("coauthored", "Co-Authored"),
        ("23", "0023"),
        ("007", "7"),
        ("how do I unban an ip", "unbanip"),
        ("unban address", "unbanip"),
    ],
)
def test_word_is_found_and_marked_however_it_is_written(index, typed, written):
    index.add(note("a.md", f"{'Blank. ' * 80}Mind the {written} there."), note("b.md", "Nothing of that."))
    found = index.search(typed)

    assert [marked(hit) for hit in found.hits] == [[written]]
    assert not found.corrected


@pytest.mark.parametrize(("typed", "written"), [("therapist", "the rapist"), ("1.2", "12"), ("230", "23")])
def test_other_word_is_not_taken_for_it(index, typed, written):
    index.add(note("a.md", written))
    assert index.paths(typed) == []


def test_hidden_source_does_not_decide_how_a_word_is_read(index):
    index.add(note("a.md", "setup"), note("b.md", "set-up", source="other"))
    assert index.search("setup").query.variants == ()


@pytest.mark.parametrize(("typed", "first"), [("C++", "cpp.md"), ("@sam", "at.md"), ("c", "c.md")])
def test_symbol_is_part_of_the_name(index, typed, first):
    texts = {"at.md": "ask @sam", "c.md": "C is C and C", "cpp.md": "I write C++", "sam.md": "sam sam sam"}
    index.add(*(note(path, text) for path, text in texts.items()))
    assert index.paths(typed)[0] == first


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("shop claude.md", "shop/CLAUDE.md"),
        ("readme shop", "shop/README.md"),
        ("adr 23", "shop/docs/0023-queues.md"),
        ("decision 23", "shop/docs/0023-queues.md"),
        ("coauthor", "feedback_no_coauthor.md"),
        ("lease pdf", "scan.pdf"),
    ],
)
def test_entry_that_the_words_describe_comes_before_those_that_have_them(index, typed, first):
    index.add(
        *(note(f"{folder}/README.md", "Hello") for folder in ("shop", "shop/docs", "boat")),
        *(note(f"{folder}/CLAUDE.md", "Rules") for folder in ("shop", "boat")),
        note("shop/docs/0023-queues.md", "We queue.", kind=Kind.DECISION),
        note("feedback_no_coauthor.md", "Sign nothing."),
        note("scan.pdf", "The lease ends.", title="Lease"),
        note("log.md", "shop CLAUDE.md, shop readme, ADR 23, decision 23, coauthor, lease pdf. " * 5),
    )
    assert index.paths(typed)[0] == first


def test_project_is_a_filter_and_a_word(index):
    ours, theirs = (note(f"{name}.md", "The port is open.", kind=Kind.MEMORY) for name in "ab")
    index.add(ours, theirs, note("c.md", "A memory of the port"))
    projects = in_project("shop", ours)

    assert index.paths("project:shop port", projects=projects) == ["a.md"]
    assert "a.md" not in index.paths("-project:shop port", projects=projects)
    assert index.paths("project:boat port", projects=projects) == []
    for typed in ("shop port", "shop memories", "which port does shop use?", "shop"):
        assert index.paths(typed, projects=projects)[0] == "a.md"


def test_last_night_finds_the_conversations_that_went_on_then(index):
    def conversation(name, began, ended):
        start, end = (NOW - timedelta(hours=hours) for hours in (began, ended))
        facts = Facts(conversation=ConversationFacts(periods=(ActivePeriod(0, end.timestamp(), 0),)))
        return note(name, "Fix it.", kind=Kind.TRANSCRIPT, time=start, facts=facts)

    index.add(
        *(conversation("night", 10, 9), conversation("resumed", 100, 14), conversation("noon", 25, 24)),
        note("essay.md", "What the agent did last night. " * 3, time=NOW - timedelta(hours=10)),
    )
    assert set(index.paths("what did the agent do last night")[:2]) == {"night", "resumed"}
