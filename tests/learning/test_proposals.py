"""What waits: proposals grow stronger, stay few, and don't return once rejected."""

from tests.support.agents import html_of, words_of
from tests.support.transcripts import write_conversation


def test_said_again_in_other_words_it_strengthens_one_proposal(work):
    first = work.say("no, don't push yet", "Ask before pushing to the remote.", before=["git push"])
    second = work.say("wait, let me read it first", "Always ask before you push.", when=["ship it"])
    third = work.say("I told you, hands off origin", "Leave origin alone.", replaces=[first["id"]])
    assert [each["effect"] for each in (first, second, third)] == ["proposed", "strengthened", "strengthened"]
    [item] = work.waiting()
    assert item["proposal"] | {"when": ["ship it"], "before": ["git push"]} == item["proposal"]
    assert "You said so in 3 conversations." in work.screen(item)


def test_the_opposite_or_another_number_is_another_proposal(work):
    texts = (
        "Squash fixup commits.",
        "Never squash fixup commits.",
        "Wrap prose at 72.",
        "Wrap prose at 100.",
    )
    assert {work.say(text)["effect"] for text in texts} == {"proposed"}


def test_what_was_rejected_does_not_return_until_that_is_undone(work):
    decision = work.decide(work.say("Water the ferns with rainwater."), "forget")
    again = work.say("ferns want rain", "Always water ferns with rainwater only.")
    assert (again["effect"], work.waiting()) == ("overruled", [])
    work.undo(decision)
    assert [item["title"] for item in work.waiting()] == ["Water the ferns with rainwater"]


def test_ten_wait_at_once_the_strongest_first_and_pages_list_each_once(work):
    things = [
        "anvil",
        "bellows",
        "chisel",
        "drill",
        "easel",
        "funnel",
        "gimlet",
        "hatchet",
        "ingot",
        "jigsaw",
        "kettle",
        "ladle",
    ]
    words = [f"{thing} {thing}stand" for thing in things]
    write_conversation(work.claude, f"all-{work.name}", ", ".join(words), project=work.name)
    work.know("other.md", "Something else.\n")
    for each in words:
        assert work.propose(each, f"all-{work.name}", each).status_code == 201
    work.say(words[3])
    work.memory.joinpath("new.md").write_text("A new one.\n")
    listed = work.server.sync().api("review", by="file")
    assert (listed["total"], listed["items"][0]["title"]) == (11, words[3])
    assert "11 files to review" in words_of(html_of(work.server, "/"))

    for limit in (3, 5, 10):
        paged, more = [], {}
        while True:
            page = work.server.api("review", limit=limit, **more)
            paged += [item["id"] for item in page["items"]]
            if not (more := {"cursor": page["next"]})["cursor"]:
                break
        assert paged == [item["id"] for item in listed["items"]]

    work.decide(listed["items"][0], "forget")
    work.server.client.post("/api/v1/review/keep").raise_for_status()
    assert len(work.waiting()) == 10


def test_repeating_a_memory_offers_the_words_as_its_cue(work):
    memory = work.know("stash.md", "Never use git stash in this repository.\n")
    assert "stash" not in work.hook("stop shelving my work")
    item = work.say("stop shelving my work", "Never use git stash.")
    assert (item["effect"], item["proposal"]["repeats"]) == ("repeated", memory)
    assert "You had to say this again" in work.screen(item)

    decision = work.decide(item, "keep")
    assert "Never use git stash" in work.hook("stop shelving my work")
    assert list(work.files()) == ["stash.md"]
    work.undo(decision)
    assert "stash" not in work.hook("stop shelving my work")


def test_the_share_that_was_kept_is_shown_for_each_origin(work):
    work.agent = type(work.agent)(work.server, "Counted")
    for text, action in (
        ("Oil the hinges", "keep"),
        ("Sweep the yard", "forget"),
        ("Feed the geese", "forget"),
    ):
        work.decide(work.say(text), action)
    assert "Counted 1 of 3 · 33%" in words_of(html_of(work.server, "/review/decisions"))
    assert "You kept 1 of its 3 proposals." in work.screen(work.say("Mend the fence"))
