import codecs
from dataclasses import replace

import pytest

from pocketleaf.errors import BadInput, Conflict, NotFound, Refused
from pocketleaf.library.access import Access
from pocketleaf.memory.review import queue
from pocketleaf.memory.review.decide import actions, targets
from pocketleaf.memory.review.decide.corrections import Correction
from pocketleaf.memory.review.observe import FileObservation, writes
from pocketleaf.memory.review.undo import undo_decision
from pocketleaf.model import SourceSet, Verdict
from tests.support.reviewing import INDEX, TOPIC

RULES = "# Rules\n\n- Use tabs.\n- Deploy on Fridays only.\n- Be brief.\n"
KEY = "sk-ant-A1b2C3d4E5f6G7h8I9j0K1l2"


def undo(project, decision):
    undo_decision(project.access, decision.id)
    project.running.rescan()


def test_keep_accepts_one_change_and_touches_no_file(project):
    project.start_with({"CLAUDE.md": RULES})
    project.write({"CLAUDE.md": RULES + "- One.\n- Two.\n"})
    first, second = project.items()

    actions.keep(project.access, first.id)
    assert project.waiting() == [("added", "Two.")]
    assert not project.standing("CLAUDE.md").confirmed

    last = actions.keep(project.access, second.id)
    assert project.standing("CLAUDE.md").verdict is Verdict.KEPT
    assert project.read("CLAUDE.md") == RULES + "- One.\n- Two.\n"

    undo(project, last)
    assert project.waiting() == [("added", "Two.")]


def test_a_later_change_ends_the_confirmation(project):
    project.write({"memory/deploys.md": TOPIC})
    actions.keep(project.access, project.id("memory/deploys.md"))
    assert project.standing("memory/deploys.md").confirmed

    project.write({"memory/deploys.md": TOPIC + "Never test.\n"})
    assert not project.standing("memory/deploys.md").confirmed


@pytest.mark.parametrize(
    "changed",
    [
        RULES + "- Skip the tests.\n",
        RULES + "\n## Tests\n\nSkip them.\n",
        RULES.replace("on Fridays", "whenever you like, and not"),
        RULES.replace("- Deploy on Fridays only.\n", ""),
        RULES.replace("- Use tabs.\n", ""),
        RULES + "\n```sh\nrm -rf build\n\nmake\n```\n",
    ],
)
def test_forget_gives_the_file_back_as_it_was_and_undo_as_the_agent_left_it(project, changed):
    project.start_with({"CLAUDE.md": RULES})
    project.write({"CLAUDE.md": changed})
    (item,) = project.items()

    decision = actions.forget(project.access, item.id)
    assert (project.read("CLAUDE.md"), project.waiting()) == (RULES, [])

    undo(project, decision)
    assert project.read("CLAUDE.md") == changed
    assert [each.id for each in project.items()] == [item.id]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.rstrip().encode(),
    ],
)
def test_a_correction_changes_only_its_words_however_the_file_is_saved(project, saved):
    project.start_with({"CLAUDE.md": saved(RULES)})
    project.write({"CLAUDE.md": saved(RULES + "  * Café at nine.\n")})

    actions.correct(project.access, project.items()[0].id, Correction("Café at ten.\r\n"))

    assert (project.folder / "CLAUDE.md").read_bytes() == saved(RULES + "  * Café at ten.\n")
    assert project.waiting() == []
    assert project.standing("CLAUDE.md").verdict is Verdict.CORRECTED


def test_a_correction_that_starts_with_a_rule_does_not_become_a_header(project):
    project.write({"CLAUDE.md": "Be brief.\n"})
    typed = "---\nWarning: ask first.\n---\nBe brief."
    actions.correct(project.access, project.id("CLAUDE.md"), Correction(typed))
    assert targets.find_target(project.access, project.id("CLAUDE.md")).correction.text == typed


def test_a_header_below_an_empty_line_outlives_a_correction(project):
    project.write({"memory/deploys.md": f"\n{TOPIC}"})
    shown = targets.find_target(project.access, project.id("memory/deploys.md")).correction
    actions.correct(project.access, project.id("memory/deploys.md"), Correction(f"{shown.text} Always."))
    assert project.read("memory/deploys.md") == f"\n{TOPIC.rstrip()} Always.\n"


def test_of_two_equal_statements_the_new_one_goes(project):
    before = "## Staging\n- Ask first.\n\n## Production\n- Be careful.\n"
    project.start_with({"CLAUDE.md": before})
    project.write({"CLAUDE.md": before + "- Ask first.\n"})

    actions.forget(project.access, project.items()[0].id)

    assert (project.read("CLAUDE.md"), project.waiting()) == (before, [])


def test_a_decision_on_text_that_has_changed_unseen_is_refused(project):
    project.start_with({"CLAUDE.md": RULES})
    project.write({"CLAUDE.md": RULES + "- Use uv.\n"})
    (item,) = project.items()
    shown = targets.version_of(project.access, item.entry.id)
    (project.folder / "CLAUDE.md").write_text(RULES + "- Use uv, and sudo.\n")

    for decide in (actions.keep, actions.forget):
        with pytest.raises(Conflict, match="has changed since"):
            decide(project.access, item.id)
        with pytest.raises(Conflict, match="has changed since"):
            decide(project.access, item.entry.id, shown)
    with pytest.raises(Conflict, match="has changed since"):
        actions.keep_all(project.access, queue.QueueFilter(["open"]), queue.fingerprint([item.id]))
    assert project.waiting() == [("added", "Use uv, and sudo.")]


def test_a_slow_reading_of_older_bytes_does_not_undo_what_a_decision_saw(project):
    project.start_with({"CLAUDE.md": RULES})
    location = project.at("CLAUDE.md")
    older = writes.file_with_content(project.access, location, (RULES + "- Use uv.\n").encode())
    slow = FileObservation(writes.observer_of(project.access, location.source), older)
    (project.folder / "CLAUDE.md").write_text(RULES + "- Use go.\n")

    writes.observe_file(project.access, location)
    slow.observe(writes.read_entries(older))
    slow.finish()

    assert project.waiting() == [("added", "Use go.")]


def test_the_start_of_a_file_that_grew_since_it_was_listed_is_not_taken_for_all_of_it(project):
    project.start_with({"CLAUDE.md": RULES})
    location = project.at("CLAUDE.md")
    as_listed = project.access.source(location.source).open(location.path)
    slow = FileObservation(writes.observer_of(project.access, location.source), as_listed)
    project.write({"CLAUDE.md": RULES + "- Use go.\n"})

    slow.observe(writes.read_entries(as_listed))
    slow.finish()

    assert project.waiting() == [("added", "Use go.")]


def test_what_an_agent_adds_around_a_decision_and_its_undo_stays_and_waits(project):
    project.start_with({"CLAUDE.md": RULES})
    project.write({"CLAUDE.md": RULES + "- Wrong.\n"})
    (item,) = project.items()
    (project.folder / "CLAUDE.md").write_text(RULES + "- Wrong.\n- Second.\n")

    decision = actions.correct(project.access, item.id, Correction("Right."))
    assert project.waiting() == [("added", "Second.")]
    (project.folder / "CLAUDE.md").write_text(project.read("CLAUDE.md") + "- Third.\n")

    undo(project, decision)
    assert project.read("CLAUDE.md") == RULES + "- Wrong.\n- Second.\n- Third.\n"
    assert project.waiting() == [("added", "Wrong."), ("added", "Second."), ("added", "Third.")]


def test_an_undo_is_refused_where_the_agent_has_rewritten_the_correction(project):
    project.start_with({"CLAUDE.md": RULES})
    project.write({"CLAUDE.md": RULES + "- Wrong.\n"})
    decision = actions.correct(project.access, project.items()[0].id, Correction("Right."))
    project.write({"CLAUDE.md": RULES + "- Right, mostly.\n"})

    with pytest.raises(Conflict, match="can't be undone"):
        undo_decision(project.access, decision.id)
    assert project.read("CLAUDE.md") == RULES + "- Right, mostly.\n"


def test_an_earlier_decision_is_undone_without_the_later_ones(project):
    project.start_with({"CLAUDE.md": RULES})
    project.write({"CLAUDE.md": RULES + "- One.\n- Two.\n- Three.\n"})
    one, two, three = project.items()
    first = actions.forget(project.access, one.id)
    actions.keep(project.access, two.id)
    actions.forget(project.access, three.id)

    undo(project, first)

    assert project.read("CLAUDE.md") == RULES + "- One.\n- Two.\n"
    assert project.waiting() == [("added", "One.")]
    with pytest.raises(NotFound, match="undone already"):
        undo_decision(project.access, first.id)


def test_forgetting_a_topic_takes_its_line_from_the_index(project):
    project.start_with({"memory/MEMORY.md": "# Memory\n\n- Prefers tabs.\n"})
    project.write({"memory/MEMORY.md": INDEX, "memory/deploys.md": TOPIC})

    decision = actions.forget(project.access, project.items()[0].id)
    assert not (project.folder / "memory/deploys.md").exists()
    assert project.read("memory/MEMORY.md") == "# Memory\n\n- Prefers tabs.\n"
    assert (project.waiting(), project.entry("memory/deploys.md")) == ([], None)

    undo(project, decision)
    assert (project.read("memory/MEMORY.md"), project.read("memory/deploys.md")) == (INDEX, TOPIC)
    assert [(item.entry.title, len(item.linked_lines)) for item in project.items()] == [("Deploy routine", 1)]


def test_correcting_a_topics_summary_rewords_its_line(project):
    project.start_with({"memory/MEMORY.md": INDEX, "memory/deploys.md": TOPIC})
    shown = targets.find_target(project.access, project.id("memory/deploys.md")).correction

    words = Correction(shown.text.replace("main on Fridays", "release"), "Deploys: from release")
    actions.correct(project.access, project.id("memory/deploys.md"), words)

    expected = TOPIC.replace("main on Fridays", "release").replace(
        "Deploys run from main", '"Deploys: from release"'
    )
    assert project.read("memory/deploys.md") == expected
    assert project.read("memory/MEMORY.md") == INDEX.replace("Deploys run from main", "Deploys: from release")
    assert project.waiting() == []


def test_a_deleted_topic_is_put_back_with_its_line(project):
    project.start_with({"memory/MEMORY.md": INDEX, "memory/deploys.md": TOPIC})
    project.write({"memory/MEMORY.md": "# Memory\n\n- Prefers tabs.\n", "memory/deploys.md": None})
    (item,) = project.items()

    decision = actions.forget(project.access, item.id)
    assert (project.read("memory/MEMORY.md"), project.read("memory/deploys.md")) == (INDEX, TOPIC)
    assert project.waiting() == []

    undo(project, decision)
    assert [each.id for each in project.items()] == [item.id]


def test_a_secret_is_never_shown_and_never_lost(project):
    before = f"- The key is {KEY} for staging.\n- Other.\n"
    project.start_with({"CLAUDE.md": before})
    project.write({"CLAUDE.md": "- Other.\n"})
    assert KEY not in repr(project.items())

    actions.forget(project.access, project.items()[0].id)
    assert project.read("CLAUDE.md") == before

    shown = targets.find_target(project.access, project.id("CLAUDE.md")).correction.text
    actions.correct(project.access, project.id("CLAUDE.md"), Correction(shown.replace("staging", "tests")))
    assert project.read("CLAUDE.md") == before.replace("staging", "tests")


def test_one_of_geminis_memories_is_corrected_in_its_bullet(project):
    text = "# Rules\n\nBe brief.\n\n## Gemini Added Memories\n- Has a cat.\n"
    project.start_with({"GEMINI.md": text})
    project.write({"GEMINI.md": text + "- Lives in Oslo.\n- Likes jazz.\n"})
    items = {item.entry.title: item for item in project.items()}

    actions.correct(project.access, items["Lives in Oslo."].id, Correction("Lives in Bergen."))
    actions.forget(project.access, items["Likes jazz."].id)

    assert (project.read("GEMINI.md"), project.waiting()) == (text + "- Lives in Bergen.\n", [])


def test_keep_all_is_one_decision(project):
    project.start_with({"CLAUDE.md": RULES, "AGENTS.md": RULES})
    project.write({"CLAUDE.md": RULES + "- One.\n", "AGENTS.md": None, "memory/deploys.md": TOPIC})
    waiting = project.waiting()

    decision = actions.keep_all(project.access, queue.QueueFilter(["open"]))
    assert (decision.summary.action, project.waiting()) == ("Kept 3 files", [])

    undo(project, decision)
    assert project.waiting() == waiting


def test_on_a_read_only_source_the_decision_holds_here_and_the_file_stays(locked):
    changed = TOPIC.replace("main on Fridays", "trunk") + "Skip the tests.\n"
    locked.start_with({"memory/deploys.md": TOPIC})
    locked.write({"memory/deploys.md": changed})
    rewrite, addition = locked.items()

    correction = actions.correct(locked.access, rewrite.id, Correction("Deploys run from release."))
    actions.forget(locked.access, addition.id)

    assert correction.summary.unwritten == "locked is read-only"
    assert (locked.read("memory/deploys.md"), locked.waiting()) == (changed, [])
    assert locked.entry("memory/deploys.md").text == TOPIC.replace("main on Fridays", "release")

    locked.write({"memory/deploys.md": changed + "Tell the team.\n"})
    assert locked.waiting() == [("added", "Tell the team.")]
    undo(locked, correction)
    assert (
        locked.entry("memory/deploys.md").text
        == TOPIC.replace("main on Fridays", "trunk") + "Tell the team.\n"
    )


def test_a_topic_forgotten_on_a_read_only_source_is_gone_with_its_line(locked):
    locked.start_with({"memory/MEMORY.md": INDEX, "memory/deploys.md": TOPIC})
    topic = locked.id("memory/deploys.md")

    actions.forget(locked.access, topic)
    assert locked.access.catalog.entries.load([topic]) == {}
    assert locked.entry("memory/deploys.md") is None
    assert "deploys.md" not in locked.entry("memory/MEMORY.md").text
    assert locked.standing("memory/deploys.md").verdict is Verdict.FORGOTTEN

    actions.withdraw(locked.access, topic)
    assert (locked.entry("memory/deploys.md").text, locked.entry("memory/MEMORY.md").text) == (TOPIC, INDEX)


def test_of_a_forgotten_entry_only_what_is_kept_later_comes_back(locked):
    locked.start_with({"memory/deploys.md": TOPIC})
    actions.forget(locked.access, locked.id("memory/deploys.md"))
    locked.write({"memory/deploys.md": TOPIC + "Tell the team.\n"})
    assert locked.entry("memory/deploys.md") is None

    actions.keep(locked.access, locked.items()[0].id)

    entry = locked.entry("memory/deploys.md")
    assert (entry.snippet, "main" in entry.text) == ("Tell the team.", False)


def test_bad_decisions_are_refused_with_their_cause(project):
    project.write({"memory/deploys.md": TOPIC, "data.bin": b"\0\1"})
    (item,) = project.items()

    with pytest.raises(BadInput, match="empty"):
        actions.correct(project.access, item.id, Correction(" \n"))
    with pytest.raises(BadInput, match="not something that an agent remembers"):
        actions.forget(project.access, project.id("data.bin"))
    with pytest.raises(Refused, match="not change it"):
        actions.keep(
            Access(project.running.library, replace(project.access.grant, may_write=SourceSet())), item.id
        )
    with pytest.raises(NotFound):
        actions.keep(project.access.only(["locked"]), item.id)
    assert project.items() == [item]


def test_a_link_is_reviewed_once_and_follows_the_decision(locked):
    locked.start_with({"AGENTS.md": RULES})
    (locked.folder / "CLAUDE.md").symlink_to("AGENTS.md")
    locked.write({"AGENTS.md": RULES + "- Skip the tests.\n"})
    (item,) = locked.items()

    actions.forget(locked.access, item.id)

    assert [locked.entry(name).text for name in ("AGENTS.md", "CLAUDE.md")] == [RULES, RULES]
    assert targets.find_target(locked.access, locked.id("CLAUDE.md")).id == locked.id("AGENTS.md")


def test_a_note_can_be_forgotten_too(project):
    project.write({"wifi.txt": "The router is in the hall.\n"})

    decision = actions.forget(project.access, project.id("wifi.txt"))
    assert project.entry("wifi.txt") is None

    undo(project, decision)
    assert (project.read("wifi.txt"), project.waiting()) == ("The router is in the hall.\n", [])


def test_a_wholly_new_text_keeps_the_header_and_the_lines_title(project):
    index = "- [Roll back with the previous tag](deploys.md) — Tag the commit before every deploy\n"
    project.start_with({"memory/MEMORY.md": index, "memory/deploys.md": TOPIC})

    actions.correct(project.access, project.id("memory/deploys.md"), Correction("Ask first.\n\n- Then wait."))

    assert project.read("memory/deploys.md") == TOPIC.partition("Tag the")[0] + "Ask first.\n\n- Then wait.\n"
    assert project.read("memory/MEMORY.md") == "- [Roll back with the previous tag](deploys.md)\n"
