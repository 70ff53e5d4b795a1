import random
from contextlib import closing

import pytest

from pocketleaf.errors import Conflict, NotFound, Refused
from pocketleaf.library import writing
from pocketleaf.library.review import history, undoing
from pocketleaf.library.review.glimpses import glimpses
from pocketleaf.library.review.history import ABSENT, History
from pocketleaf.model import Location, SourceName, SourceSet
from pocketleaf.state import State
from pocketleaf.state.accounts import OWNER
from pocketleaf.state.grant import Grant
from pocketleaf.state.review.books import Reviews
from pocketleaf.state.review.decisions import Steps, Summary, Write
from pocketleaf.state.review.versions import MAX_PER_FILE
from tests.support.servers.following import following
from tests.support.servers.kinds import commit

THEN = 1_700_000_000


def texts(past):
    return [each.content and past.data(each.content).decode() for each in past.moments]


def test_a_note_has_each_version_once_and_the_feed_its_last_change(project):
    for text in ("- Milk\n- Eggs\n", "- Milk\n- Eggs\n", "- Milk\n- Six eggs\n- Rye\n"):
        project.write({"shopping.md": text, "tool.py": text})

    assert texts(History(project.access, project.at("shopping.md"))) == [
        "- Milk\n- Six eggs\n- Rye\n",
        "- Milk\n- Eggs\n",
    ]
    assert History(project.access, project.at("tool.py")).moments == []
    (glimpse,) = glimpses(project.access, [project.entry("shopping.md")]).values()
    assert (glimpse.added, glimpse.removed, glimpse.pairs[-1][1].words) == (2, 1, "Rye")


def test_an_own_save_keeps_what_it_replaces_even_if_no_scan_saw_that(project):
    project.write({"tool.py": "one\n"})
    (project.folder / "tool.py").write_text("two\n")

    writing.change_text(project.access, project.at("tool.py"), lambda text: "three\n")
    project.running.settle()

    past = History(project.access, project.at("tool.py"))
    assert (texts(past), [each.author for each in past.moments]) == (["three\n", "two\n"], ["owner", None])


def test_a_deleted_file_is_restored_byte_for_byte(project):
    data = "\ufeffCafé\r\n".encode("utf-16-be")
    project.write({"sub/plan.md": data})
    (project.folder / "sub/plan.md").unlink()
    (project.folder / "sub").rmdir()
    project.running.rescan()
    location = project.at("sub/plan.md")
    assert location in dict(history.deleted_files(project.access, 100))

    history.restore(project.access, location, History(project.access, location).moments[1].id, ABSENT)

    assert (project.folder / "sub/plan.md").read_bytes() == data


def test_a_restore_states_what_it_replaces_and_can_be_undone(project):
    project.start_with({"CLAUDE.md": "- One.\n"})
    project.write({"CLAUDE.md": "- One.\n- Two.\n"})
    location = project.at("CLAUDE.md")
    shown = History(project.access, location)
    first, current = shown.moments[-1], shown.current
    (project.folder / "CLAUDE.md").write_text("- One.\n- Two.\n- Three.\n")

    with pytest.raises(Conflict, match="has changed since"):
        history.restore(project.access, location, first.id, current)
    decision = history.restore(project.access, location, first.id, History(project.access, location).current)
    assert (project.read("CLAUDE.md"), project.waiting()) == ("- One.\n", [])

    undoing.undo(project.access, decision.id)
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
        assert [each.subject for each in past.moments] == ["Change" * bool(scheme), "Change", "Change"]


@pytest.fixture
def books(tmp_path):
    state = State(tmp_path)
    sources = SourceSet([SourceName("notes")])
    with closing(state.database), Reviews(Grant(OWNER, sources, sources, state.database)).writing() as books:
        yield books


def test_pruning_spares_the_last_reviewed_version_and_what_an_undo_needs(books):
    versions, location = books.versions, Location(SourceName("notes"), "MEMORY.md")
    file, chance = versions.follow(location, present=True), random.Random(1)
    contents = [chance.randbytes(1000) for _ in range(60)]
    for number, data in enumerate(contents):
        versions.add(file, data, number, None, None)
        if number == 3:
            versions.mark_reviewed(location)
    write = Write(location, versions.store(contents[5]), None)
    decision = books.decisions.add(OWNER, Summary("Forgotten", "", ["notes"]), Steps([write]))

    versions.prune(30_000)
    assert 10_000 < versions.bytes_used() <= 30_000
    assert versions.latest(file).time == 59

    versions.prune(0)
    assert [versions.content(each.content) for each in versions.of(file)] == [contents[5], contents[3]]
    books.decisions.remove(decision.id)
    versions.prune(0)
    assert [each.time for each in versions.of(file)] == [3]


def test_equal_contents_are_stored_once_and_a_busy_file_is_bounded(books):
    versions, data = books.versions, random.Random(2).randbytes(1000)
    file = versions.follow(Location(SourceName("notes"), "a.md"), present=True)
    for number in range(MAX_PER_FILE + 20):
        versions.add(file, data[number % 2 :], number, None, None)

    assert (versions.count(file), versions.bytes_used() < 2100) == (MAX_PER_FILE, True)
