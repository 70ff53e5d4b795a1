import json

from pocketleaf.library import writing
from pocketleaf.library.writing import organising
from pocketleaf.memory.review import queue
from pocketleaf.model import Verdict
from tests.support.reviewing import INDEX, TOPIC


def test_changes_come_statement_by_statement(project):
    project.start_with(
        {"CLAUDE.md": "# Rules\n\n- Use tabs.\n- Deploy on Fridays only.\n- Be brief.\n- Test.\n"}
    )
    project.write({"CLAUDE.md": "# Rules\n\n- Use tabs.\n- Deploy on weekdays only.\n- Test.\n- Use uv.\n"})

    assert sorted(project.waiting()) == [
        ("added", "Use uv."),
        ("removed", "Be brief."),
        ("rewritten", "Deploy on weekdays only."),
    ]
    assert project.standing("CLAUDE.md").waiting == 3


def test_a_change_that_the_agent_takes_back_leaves_nothing(project):
    project.start_with({"memory/deploys.md": TOPIC})
    project.write({"memory/deploys.md": ""})
    project.write({"memory/deploys.md": TOPIC, "memory/other.md": TOPIC.replace("main", "trunk")})
    project.write({"memory/other.md": None})

    assert project.waiting() == []


def test_bookkeeping_layout_and_notes_do_not_queue(project):
    project.start_with({"memory/deploys.md": TOPIC, "CLAUDE.md": "1. One.\n2. Two.\n"})
    project.write(
        {
            "memory/deploys.md": TOPIC.replace("type:", "modified: 2026-01-02\ntype:").replace("\n", "\r\n"),
            "CLAUDE.md": "1) One.\n\n2) Two.\n",
            "shopping.md": "- Milk\n",
        }
    )

    assert project.waiting() == []


def test_a_new_topic_and_its_line_in_the_index_are_one_card(project):
    project.start_with({"memory/MEMORY.md": "# Memory\n\n- Prefers tabs.\n"})
    project.write({"memory/MEMORY.md": INDEX, "memory/deploys.md": TOPIC})

    (item,) = project.items()
    assert (item.entry.title, item.change.whole) == ("Deploy routine", True)
    assert [each.entry.location.name for each in item.linked_lines] == ["MEMORY.md"]


def test_a_renamed_file_is_no_news_but_a_deleted_one_is(project):
    project.start_with({"memory/deploys.md": TOPIC})
    project.write({"memory/deploys.md": None, "memory/releases.md": TOPIC})
    assert project.waiting() == []

    project.write({"memory/releases.md": None})
    assert [(item.change.type, item.change.whole) for item in project.items()] == [("removed", True)]


def test_a_rewritten_record_without_an_id_is_a_rewrite(project):
    def store(*texts):
        return {"memories.json": json.dumps([{"text": text, "importance": 1} for text in texts])}

    project.start_with(store("Likes green tea in the morning.", "Lives in Calgary."))
    project.write(store("Likes black tea in the morning.", "Lives in Calgary."))

    assert project.waiting() == [("rewritten", "Likes black tea in the morning.")]


def test_own_edits_stay_out_and_leave_the_agents_waiting(project):
    project.start_with({"CLAUDE.md": "- Use tabs.\n"})
    (project.folder / "CLAUDE.md").write_text("- Use tabs.\n- Skip the tests.\n")

    writing.change_text(project.access, project.at("CLAUDE.md"), lambda text: text.replace("tabs", "spaces"))
    writing.write(project.access, project.at("memory/deploys.md"), TOPIC.encode(), replacing=None)
    project.running.rescan()

    assert project.waiting() == [("added", "Skip the tests.")]
    assert project.standing("memory/deploys.md").verdict is Verdict.WRITTEN


def test_a_write_for_an_agent_queues(project):
    writing.write(project.access, project.at("memory/deploys.md"), TOPIC.encode(), replacing=None, own=False)
    project.running.settle()

    assert [item.entry.title for item in project.items()] == ["Deploy routine"]
    assert not project.standing("memory/deploys.md").confirmed


def test_own_moves_deletions_and_restores_do_not_queue(project):
    project.start_with({"a/CLAUDE.md": "- One.\n", "c/CLAUDE.md": "- Three.\n"})
    project.write({"a/CLAUDE.md": "- One.\n- Two.\n"})

    organising.move(project.access, project.at("a"), project.at("b"))
    trashed = writing.move_to_trash(project.access, project.at("c"))
    project.running.rescan()
    assert [(item.entry.location, item.change.type) for item in project.items()] == [
        (project.at("b/CLAUDE.md"), "added")
    ]

    writing.restore(project.access, trashed.id)
    project.running.rescan()
    assert project.waiting() == [("added", "Two.")]


def test_a_copy_neither_queues_nor_counts_as_the_persons_words(project):
    project.start_with({"memory/deploys.md": TOPIC})

    organising.copy(project.access, project.at("memory/deploys.md"), project.at("memory/again.md"))
    project.running.rescan()

    assert project.waiting() == []
    assert not project.standing("memory/again.md").confirmed


def test_the_queue_of_a_hidden_source_is_hidden(project):
    project.write({"CLAUDE.md": "- Use tabs.\n"})
    other = project.access.only(["locked"])

    assert queue.page(other, queue.QueueFilter(), None, 9).items == []
    assert queue.review_statuses(other, [project.id("CLAUDE.md")])[project.id("CLAUDE.md")].waiting == 0
