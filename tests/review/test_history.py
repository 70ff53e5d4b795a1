import random
from contextlib import closing

import pytest

from pocketleaf.errors import Conflict, NotFound, Refused
from pocketleaf.library import writing
from pocketleaf.memory.review import history
from pocketleaf.memory.review.history import ABSENT, History
from pocketleaf.memory.review.queue import diff_summaries
from pocketleaf.memory.review.tables import ReviewStore
from pocketleaf.memory.review.tables.decisions import DecisionSummary, FileWrite, UndoSteps
from pocketleaf.memory.review.tables.versions import MAX_PER_FILE
from pocketleaf.memory.review.undo import undo_decision
from pocketleaf.model import Location, SourceName, SourceSet
from pocketleaf.state import State
from pocketleaf.state.accounts import OWNER
from pocketleaf.state.grant import Grant
from tests.support.servers.following import following
from tests.support.servers.kinds import commit, git

THEN = 1_700_000_000


def texts(past):
    return [each.content and past.data(each.content).decode() for each in past.items]


def test_a_note_has_each_version_once_and_the_feed_its_last_change(project):
    for text in ("- Milk\n- Eggs\n", "- Milk\n- Eggs\n", "- Milk\n- Six eggs\n- Rye\n"):
        project.write({"shopping.md": text, "tool.py": text})

    assert texts(History(project.access, project.at("shopping.md"))) == [
        "- Milk\n- Six eggs\n- Rye\n",
        "- Milk\n- Eggs\n",
    ]
    assert History(project.access, project.at("tool.py")).items == []
    (diff_summary,) = diff_summaries(project.access, [project.entry("shopping.md")]).values()
    assert (diff_summary.added, diff_summary.removed, diff_summary.pairs[-1][1].words) == (2, 1, "Rye")


def test_an_own_save_keeps_what_it_replaces_even_if_no_scan_saw_that(project):
    project.write({"tool.py": "one\n"})
    (project.folder / "tool.py").write_text("two\n")

    writing.change_text(project.access, project.at("tool.py"), lambda text: "three\n")
    project.running.settle()

    past = History(project.access, project.at("tool.py"))
    assert (texts(past), [each.author for each in past.items]) == (["three\n", "two\n"], ["owner", None])


def test_a_deleted_file_is_restored_byte_for_byte(project):
    data = "\ufeffCafé\r\n".encode("utf-16-be")
    project.write({"sub/plan.md": data})
    (project.folder / "sub/plan.md").unlink()
    (project.folder / "sub").rmdir()
    project.running.rescan()
    location = project.at("sub/plan.md")
    assert location in dict(history.deleted_files(project.access, 100))

    history.restore(project.access, location, History(project.access, location).items[1].id, ABSENT)

    assert (project.folder / "sub/plan.md").read_bytes() == data


def test_a_restore_states_what_it_replaces_and_can_be_undone(project):
    project.start_with({"CLAUDE.md": "- One.\n"})
    project.write({"CLAUDE.md": "- One.\n- Two.\n"})
    location = project.at("CLAUDE.md")
    shown = History(project.access, location)
    first, current = shown.items[-1], shown.current
    (project.folder / "CLAUDE.md").write_text("- One.\n- Two.\n- Three.\n")

    with pytest.raises(Conflict, match="has changed since"):
        history.restore(project.access, location, first.id, current)
    decision = history.restore(project.access, location, first.id, History(project.access, location).current)
    assert (project.read("CLAUDE.md"), project.waiting()) == ("- One.\n", [])

    undo_decision(project.access, decision.id)
    assert project.waiting() == [("added", "Two."), ("added", "Three.")]


def test_nothing_is_restored_on_a_read_only_source_or_shown_of_a_hidden_file(locked):
    locked.write({"plan.md": "One\n", ".env": "KEY=1\n"})
    commit(locked.folder)

    with pytest.raises(Refused):
        history.restore(locked.access, locked.at("plan.md"), "1", ABSENT)
    with pytest.raises(NotFound):
        History(locked.access, locked.at(".env"))


@pytest.mark.parametrize("scheme", ["", "git+file://"])
def test_commits_are_in_the_same_history(root, tmp_path, scheme):
    for number, text in enumerate(("one\n", "two\n", "two\n")):
        (root / "plan.md").write_text(text)
        (root / "other.md").write_text(str(number))
        commit(root, THEN + number)

    with following(tmp_path / "data", notes={"url": f"{scheme}{root}"}) as running:
        running.settle()
        (root / "plan.md").write_text("three\n")
        if scheme:
            commit(root, THEN + 9)
        running.rescan()

        past = History(running.access, running.at("notes/plan.md"))
        assert texts(past) == ["three\n", "two\n", "one\n"]
        assert [each.subject for each in past.items] == ["Change" * bool(scheme), "Change", "Change"]


def restore_first_commit(folder, tmp_path, text):
    """Commit `sub/plan.md` twice, and restore the first version."""
    for number, data in enumerate((text, b"later\n")):
        (folder / "sub/plan.md").write_bytes(data)
        commit(folder, THEN + number)
    with following(tmp_path / "data", notes={"url": str(folder), "writable": True}) as running:
        running.settle()
        past = History(running.access, running.at("notes/sub/plan.md"))
        history.restore(running.access, past.location, past.items[-1].id, past.current)


@pytest.mark.parametrize(
    ("attributes", "setting"),
    [
        ("*.md eol=crlf", "core.autocrlf=false"),
        ("*.md text", "core.eol=crlf"),
        ("*.md text=auto", "core.autocrlf=true"),
        ("*.md text eol=lf", "core.autocrlf=true"),
        ("*.md binary", "core.autocrlf=true"),
        ("*.md crlf", "core.eol=crlf"),
        ("", "core.autocrlf=true"),
        ("", "core.eol=crlf"),
        ("*.md text", "core.autocrlf=input"),
        ("[attr]windows eol=crlf\n*.md windows", "core.autocrlf=false"),
        ("", "core.attributesFile=~/attributes"),
    ],
)
def test_a_commit_is_restored_as_git_would_check_it_out(root, tmp_path, monkeypatch, attributes, setting):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "attributes").write_text("*.md eol=crlf")
    (root / "sub").mkdir()
    (root / ("" if "[attr]" in attributes else "sub") / ".gitattributes").write_text(attributes)
    git(root, "init", "-q")
    git(root, "config", *setting.split("="))

    restore_first_commit(root, tmp_path, b"one\ntwo\n")

    restored = (root / "sub/plan.md").read_bytes()
    (root / "sub/plan.md").unlink()
    git(root, "checkout", "HEAD~", "--", "sub/plan.md")
    assert restored == (root / "sub/plan.md").read_bytes()


@pytest.mark.parametrize("attribute", ["filter=made-up", "ident", "working-tree-encoding=ISO-8859-1"])
def test_a_commit_that_only_git_can_convert_is_not_restored(root, tmp_path, attribute):
    (root / "sub").mkdir()
    (root / ".gitattributes").write_text(f"*.md {attribute}")

    with pytest.raises(Refused, match="git restore"):
        restore_first_commit(root, tmp_path, b"a pointer, $Id$\n")
    assert (root / "sub/plan.md").read_bytes() == b"later\n"


@pytest.fixture
def tables(tmp_path):
    state = State(tmp_path)
    sources = SourceSet([SourceName("notes")])
    with (
        closing(state.database),
        ReviewStore(Grant(OWNER, sources, sources, state.database)).write() as tables,
    ):
        yield tables


def test_pruning_spares_the_last_reviewed_version_and_what_an_undo_needs(tables):
    versions, location = tables.versions, Location(SourceName("notes"), "MEMORY.md")
    file, chance = versions.follow(location, present=True), random.Random(1)
    contents = [chance.randbytes(1000) for _ in range(60)]
    for number, data in enumerate(contents):
        versions.add(file, data, number, None, None)
        if number == 3:
            versions.mark_reviewed(location)
    write = FileWrite(location, versions.store(contents[5]), None)
    decision = tables.decisions.save(OWNER, DecisionSummary("Forgotten", "", ["notes"]), UndoSteps([write]))

    versions.prune(30_000)
    assert 10_000 < versions.bytes_used() <= 30_000
    assert versions.latest(file).time == 59

    versions.prune(0)
    assert [versions.content(each.content) for each in versions.of(file)] == [contents[5], contents[3]]
    tables.decisions.remove(decision.id)
    versions.prune(0)
    assert [each.time for each in versions.of(file)] == [3]


@pytest.mark.parametrize("present", [True, False])
@pytest.mark.parametrize(("size", "saves"), [(15_000, 1), (15_000, 2), (1000, 1)])
def test_rotating_logs_leave_small_notes_their_versions(tables, present, size, saves):
    versions, chance = tables.versions, random.Random(4)

    def save(name, size, times, present=True):
        file = versions.follow(Location(SourceName("notes"), name), present=present)
        for _ in range(times):
            versions.add(file, chance.randbytes(size), 0, None, None)
            versions.prune(200_000)
        return file

    notes = save("edited.md", 2000, 6), save("untouched.md", 100, 1)
    logs = [save(f"log-{number}.txt", size, saves, present) for number in range(300_000 // size)]

    assert [versions.count(note) for note in notes] == [6, 1]
    assert (versions.count(logs[0]), bool(versions.count(logs[-1]))) == (0, True)
    assert versions.bytes_used() <= 200_000


def test_equal_contents_are_stored_once_and_a_busy_file_is_bounded(tables):
    versions, data = tables.versions, random.Random(2).randbytes(1000)
    file = versions.follow(Location(SourceName("notes"), "a.md"), present=True)
    for number in range(MAX_PER_FILE + 20):
        versions.add(file, data[number % 2 :], number, None, None)

    assert (versions.count(file), versions.bytes_used() < 2100) == (MAX_PER_FILE, True)
