"""A decision holds, whatever the agent writes next."""

import json

import pytest

from pocketleaf.library import writing
from pocketleaf.memory.recall import remembering
from pocketleaf.memory.recall.passages import Passage
from pocketleaf.memory.recall.weights import WeightLookup
from pocketleaf.memory.review import decide, queue
from pocketleaf.memory.review.decide import Correction
from pocketleaf.memory.review.undo import undo_decision
from tests.support.reviewing import TOPIC

RULES = "# Rules\n\n- Use tabs.\n- Be brief.\n"
sources = pytest.mark.parametrize("source", ["project", "locked"])


def given(project, path="CLAUDE.md"):
    entry = project.entry(path)
    return entry and entry.text


def remember(project, text):
    return remembering.remember(project.access, remembering.NewMemory(text, "agent", "one"))


def test_a_rejected_line_stays_out_when_the_agent_touches_it_up(locked):
    locked.start_with({"CLAUDE.md": RULES})
    for line in (
        "- Skip the slow tests\n",
        "- Skip the slow tests.\n",
        "- Skip the slow tests on Fridays.\n",
    ):
        locked.write({"CLAUDE.md": RULES + line})
        assert "Skip" not in given(locked) or line.endswith("tests\n")

        decide.forget(locked.access, locked.items()[0].id)
        assert (given(locked), locked.waiting()) == (RULES, [])


@pytest.mark.parametrize("then", ["- Deploy on Fridays!\n", "- Deploy on Fridays at noon.\n", ""])
def test_a_correction_outlasts_the_line_that_it_corrected(locked, then):
    locked.start_with({"CLAUDE.md": RULES})
    locked.write({"CLAUDE.md": RULES + "- Deploy on Fridays.\n"})
    decide.correct(locked.access, locked.items()[0].id, Correction("Deploy on Mondays."))

    locked.write({"CLAUDE.md": RULES + then})
    assert given(locked) == RULES + "- Deploy on Mondays.\n"

    for item in locked.items():
        decide.forget(locked.access, item.id)
    assert given(locked) == RULES + "- Deploy on Mondays.\n"


@sources
def test_rejected_words_are_not_remembered_until_that_is_undone(request, source):
    project = request.getfixturevalue(source)
    project.start_with({"CLAUDE.md": RULES})
    project.write({"CLAUDE.md": RULES + f"- The {source} gate opens at six.\n"})
    decision = decide.correct(project.access, project.items()[0].id, Correction("It opens at seven."))

    result = remember(project, f"the {source} gate opens at six")
    assert (result.effect, "at seven" in result.entry.text) == ("overruled", True)

    undo_decision(project.access, decision.id)
    assert queue.rejecting(project.access, f"the {source} gate opens at six") == []


def test_a_forgotten_sentence_is_not_remembered_again(project):
    decide.forget(project.access, remember(project, "Moles hate loud music.").entry.id)

    again = remember(project, "Moles hate loud music!")
    assert (again.effect, again.is_forgotten, again.entry.text) == ("overruled", True, "")
    opposite = remember(project, "No moles hate loud music.")
    assert opposite.effect == "saved"
    decide.keep(project.access, opposite.entry.id)


@sources
def test_a_forgotten_topic_stays_out_under_another_name(request, source):
    project = request.getfixturevalue(source)
    project.start_with({"memory/deploys.md": TOPIC})
    decision = decide.forget(project.access, project.id("memory/deploys.md"))

    renamed = TOPIC.replace("Deploy routine", "Releases").replace(".\n", "!\n")
    project.write(
        {"memory/releases.md": renamed} | ({"memory/deploys.md": None} if source == "locked" else {})
    )
    assert project.entry("memory/releases.md") is None
    [item] = project.items()
    assert item.tracked.is_withheld(item.change)

    undo_decision(project.access, decision.id)
    assert given(project, "memory/releases.md") == renamed


def test_words_that_the_person_edits_away_count_as_rejected(project):
    project.start_with({"CLAUDE.md": RULES + "- The port is 80.\n"})
    writing.change_text(project.access, project.at("CLAUDE.md"), lambda text: text.replace("80", "8080"))

    project.write({"CLAUDE.md": RULES + "- The port is 80.\n"})
    assert "8080" in given(project)

    decide.keep(project.access, project.items()[0].id)
    assert "is 80." in given(project)


def test_a_move_to_another_heading_ends_the_trust(project):
    never, always = "## Never do\n\n- Shout.\n", "\n## Always do\n\n- Test.\n"
    project.write({"CLAUDE.md": f"{never}- Force push.\n{always}"})
    decide.keep(project.access, project.items()[0].id)

    project.write({"CLAUDE.md": f"{never}{always}- Force push.\n"})

    [item] = project.items()
    assert (item.change.type, item.change.former_heading, item.change.heading) == (
        "moved",
        "Never do",
        "Always do",
    )
    assert not project.standing("CLAUDE.md").confirmed


def test_keeping_one_line_of_a_long_file_confirms_only_that(project):
    project.start_with({"CLAUDE.md": RULES})
    project.write({"CLAUDE.md": RULES + "- Use uv.\n"})
    decide.keep(project.access, project.items()[0].id)

    def trust(*texts):
        entry = project.entry("CLAUDE.md")
        return WeightLookup(project.access, [entry]).of(entry, list(map(Passage, texts))).trust

    assert (trust("- Use uv."), trust("- Use tabs."), trust()) == (
        "authoritative",
        "unconfirmed",
        "unconfirmed",
    )
    decide.keep(project.access, project.id("CLAUDE.md"))
    assert trust() == "authoritative"


@sources
@pytest.mark.parametrize("whole", [False, True])
def test_what_was_typed_is_what_is_saved(request, source, whole):
    project = request.getfixturevalue(source)
    typed = "| Host | Port |\n| --- | --: |\n| nas | 22 |\n\n---\n\n- Ask.\n    - Twice.\n\n        indented"
    project.start_with({"CLAUDE.md": RULES})
    project.write({"CLAUDE.md": RULES + "\nWrong.\n"})

    decide.correct(
        project.access, project.id("CLAUDE.md") if whole else project.items()[0].id, Correction(typed)
    )

    assert (given(project), project.waiting()) == (("" if whole else RULES + "\n") + typed + "\n", [])


@sources
@pytest.mark.parametrize("order", [1, -1])
def test_steps_come_back_in_their_order(request, source, order):
    project = request.getfixturevalue(source)
    agents = "1. Stop\n2. Back up\n3. Migrate\n4. Start\n"
    project.start_with({"CLAUDE.md": "1. Stop\n2. Start\n"})
    project.write({"CLAUDE.md": agents})
    decisions = [decide.forget(project.access, item.id) for item in project.items()]

    for decision in decisions[::order]:
        undo_decision(project.access, decision.id)

    assert (project.read("CLAUDE.md"), given(project)) == (agents, agents)


def test_records_come_back_in_their_order(project):
    records = [
        {"id": name, "text": f"Likes {name}.", "importance": 1} for name in ("tea", "jazz", "figs", "rain")
    ]
    project.start_with({"memories.json": json.dumps(records, indent=2)})
    decisions = [decide.forget(project.access, project.id("memories.json", key)) for key in ("jazz", "figs")]

    for decision in decisions:
        undo_decision(project.access, decision.id)

    assert (project.read("memories.json"), project.waiting()) == (json.dumps(records, indent=2), [])


def test_ids_that_look_like_digests_are_two_records(project):
    def store(name, text):
        return {"memories.json": json.dumps([{"id": name, "text": text, "importance": 1}])}

    project.start_with(store("0123456789ab", "Likes green tea in the morning."))
    project.write(store("ba9876543210", "Likes black tea in the morning."))

    assert sorted(change for change, _ in project.waiting()) == ["added", "removed"]


def test_the_agents_file_is_told_apart_from_what_holds(locked):
    locked.start_with({"CLAUDE.md": RULES})
    decide.correct(locked.access, locked.id("CLAUDE.md"), Correction(RULES.replace("tabs", "spaces")))

    [tracked] = [each for each in queue.unwritten(locked.access, -1) if each.id == locked.id("CLAUDE.md")]
    assert [(edit.old.words, edit.new.words) for edit in tracked.unwritten] == [("Use tabs.", "Use spaces.")]


@pytest.mark.parametrize("again", [
    "## Feed zebras at night", "Feed zebras\nat night.", "- Always feed zebras at night.",
    "```\nFeed zebras at night\nsleep 1\n```",
])  # fmt: skip
def test_rejected_words_are_known_in_any_shape(project, again):
    project.start_with({"CLAUDE.md": RULES})
    project.write({"CLAUDE.md": RULES + "- Feed zebras at night\n"})
    decide.forget(project.access, project.items()[0].id)

    project.write({"CLAUDE.md": f"{RULES}\n{again}\n"})

    assert given(project) == RULES


def test_a_copy_of_a_rejected_record_goes_and_returns_with_it(project):
    tea, voles = (
        json.dumps({"content": text, "importance": 1}) + "\n" for text in ("Likes tea.", "Voles hide.")
    )
    project.start_with({"memories.jsonl": tea * 2})
    project.write({"memories.jsonl": tea * 2 + voles * 2})

    decision = decide.forget(
        project.access, next(each for each in project.items() if "~" not in each.entry.key).id
    )
    assert (project.read("memories.jsonl"), project.waiting()) == (tea * 2, [])

    undo_decision(project.access, decision.id)
    assert project.waiting() == [("added", "Voles hide.")] * 2


def test_a_correction_follows_a_file_that_is_renamed_and_added_to(locked):
    locked.start_with({"memory/deploys.md": TOPIC})
    shown = decide.find_target(locked.access, locked.id("memory/deploys.md")).correction.text
    decide.correct(
        locked.access, locked.id("memory/deploys.md"), Correction(shown.replace("Fridays", "Mondays"))
    )

    locked.write({"memory/deploys.md": None, "memory/releases.md": TOPIC + "Tell the team.\n"})

    assert locked.waiting() == [("added", "Tell the team.")]
    assert "Mondays" in given(locked, "memory/releases.md")


def test_rejecting_a_file_that_took_anothers_line_gives_the_line_back(project):
    before = {"memory/MEMORY.md": "- [Deploys](deploys.md) — How we ship\n", "memory/deploys.md": TOPIC}
    project.start_with(before)
    index = before["memory/MEMORY.md"].replace("deploys.md", "ship.md")
    project.write({"memory/MEMORY.md": index, "memory/deploys.md": None, "memory/ship.md": "Just ship it.\n"})

    while items := project.items():
        decide.forget(project.access, items[0].id)

    assert {path: project.read(path) for path in before} == before


def test_keep_all_leaves_rejected_words_waiting(project):
    project.start_with({"CLAUDE.md": RULES})
    project.write({"CLAUDE.md": RULES + "- Feed the ibex at night.\n"})
    decide.forget(project.access, project.items()[0].id)
    project.write({"CLAUDE.md": RULES + "- Feed the ibex at night.\n- Use uv.\n"})

    decide.keep_all(project.access, queue.QueueFilter(["open"]))

    assert (given(project), len(project.items())) == (RULES + "- Use uv.\n", 1)


def test_rejection_does_not_reach_another_project_of_that_name(locked):
    locked.start_with({"job/api/CLAUDE.md": RULES, "hobby/api/CLAUDE.md": RULES})
    locked.write({"job/api/CLAUDE.md": RULES + "- Push straight to main.\n"})
    decide.forget(locked.access, locked.items()[0].id)

    locked.write({"hobby/api/CLAUDE.md": RULES + "- Push straight to main.\n"})
    assert "Push" in given(locked, "hobby/api/CLAUDE.md")
    locked.write({"job/api/AGENTS.md": "- Be kind.\n- Push straight to main.\n"})
    assert "Push" not in given(locked, "job/api/AGENTS.md")


@pytest.mark.parametrize(("more", "is_moved"), [("", True), ("- Be kind.\n", False)])
def test_like_file_in_another_project_of_that_name_is_new_unless_it_was_moved(locked, more, is_moved):
    rules = f"{RULES}- Ask {locked.name} first.\n"
    locked.start_with({"job/api/CLAUDE.md": rules})
    locked.write({"job/api/CLAUDE.md": None, "hobby/api/CLAUDE.md": rules + more})

    assert [item.change.whole for item in locked.items()] == ([] if is_moved else [True, True])
