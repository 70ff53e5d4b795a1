"""History and decisions outlast busy neighbours, moves, crashes and a full disk."""

import random
import sys
from contextlib import closing, suppress

import httpx2
import pytest

from pocketleaf.errors import Conflict
from pocketleaf.memory.recall import outcomes
from pocketleaf.memory.review import decide, queue
from pocketleaf.memory.review.history import History
from pocketleaf.memory.review.tables import ReviewStore
from pocketleaf.memory.review.undo import undo_decision
from pocketleaf.model import SourceName, SourceSet
from pocketleaf.state import State
from pocketleaf.state.accounts import OWNER
from pocketleaf.state.grant import Grant
from tests.support.disk import small_disk
from tests.support.files import at, write
from tests.support.server import Server, eventually
from tests.support.tools import Agent

MEMORY = ".claude/projects/-srv-garden/memory"
RULES = "# Rules\n\n- Use tabs.\n"


def test_a_busy_file_thins_out_only_its_own_history(tmp_path):
    state, sources, chance = State(tmp_path), SourceSet([SourceName("notes")]), random.Random(3)
    with (
        closing(state.database),
        ReviewStore(Grant(OWNER, sources, sources, state.database)).write() as tables,
    ):
        note, *logs = (tables.versions.follow(at(f"notes/{name}.txt"), present=True) for name in "nabcdef")
        for second in range(6):
            tables.versions.add(note, chance.randbytes(2000), second, None, None)
        for second in range(6, 600):
            tables.versions.add(logs[second % 6], chance.randbytes(10_000), second, None, None)
            tables.versions.prune(500_000)

        assert (tables.versions.count(note), tables.versions.bytes_used() <= 500_000) == (6, True)
        times = [version.time for version in tables.versions.of(logs[0])]
        assert (times[0], times[-1], len(times) > 4) == (594, 6, True)


def topics(count):
    files = {
        f"old/{MEMORY}/m{n}.md": f"---\nname: Bed {n}\n---\n\nBed {n} has crop {n * 7}.\n"
        for n in range(count)
    }
    return files | {f"old/{MEMORY}/MEMORY.md": "".join(f"- [Bed {n}](m{n}.md)\n" for n in range(count))}


def test_hundreds_of_kept_memories_stay_kept_when_their_folder_is_moved(project):
    project.write(topics(400))
    decide.keep_all(project.access, queue.QueueFilter(["open"]))

    (project.folder / "old").rename(project.folder / "new")
    project.running.rescan()

    assert queue.count(project.access, queue.QueueFilter(["open"])) == 0
    ids = [project.id(f"new/{MEMORY}/m{n}.md") for n in range(400)]
    assert all(status.confirmed for status in queue.review_statuses(project.access, ids).values())


def test_corrections_history_and_outcomes_follow_a_move(locked):
    old, new = (f"{folder}/{MEMORY}/m0.md" for folder in ("old", "new"))
    locked.start_with({old: "Bed 0 is dry."})
    locked.start_with(topics(2))
    decide.correct(locked.access, locked.id(old), decide.Correction("Bed 0 lies fallow."))
    decide.forget(locked.access, locked.id(f"old/{MEMORY}/m1.md"))
    outcomes.report(locked.access, locked.id(old), True, "", "", "test")

    (locked.folder / "old").rename(locked.folder / "new")
    locked.running.rescan()

    assert "lies fallow" in locked.entry(new).text
    assert (locked.entry(f"new/{MEMORY}/m1.md"), locked.waiting()) == (None, [])
    assert [bool(item.content) for item in History(locked.access, locked.at(new)).items] == [True, True]
    assert outcomes.records(locked.access, [locked.entry(new)])[locked.id(new)].tally.total == 1


@pytest.mark.parametrize(("source", "forgets"), [("locked", True), ("locked", False), ("project", False)])
def test_a_decision_is_undone_where_its_file_has_moved_to(request, source, forgets):
    project = request.getfixturevalue(source)
    project.start_with(topics(1))
    entry = project.id(f"old/{MEMORY}/m0.md")
    if forgets:
        decision = decide.forget(project.access, entry)
    else:
        decision = decide.correct(project.access, entry, decide.Correction("Bed 0 lies fallow."))
    for old, new in (("old", "between"), ("between", "new")):
        (project.folder / old).rename(project.folder / new)
        project.running.rescan()

    undo_decision(project.access, decision.id)

    assert "has crop 0" in project.entry(f"new/{MEMORY}/m0.md").text
    assert project.waiting() == []


def test_a_decision_whose_entry_is_no_longer_known_is_not_used_up(locked):
    locked.start_with(topics(1))
    entry = locked.id(f"old/{MEMORY}/m0.md")
    decision = decide.keep(locked.access, entry)
    with ReviewStore(locked.access.grant).write() as tables:
        tables.entries.drop([entry])

    with pytest.raises(Conflict, match="no longer there"):
        undo_decision(locked.access, decision.id)
    assert queue.decision(locked.access, decision.id)


# The server as it is, but killed as soon as a write has taken effect, before review has heard of it.
KILLED_AFTER_WRITING = """
import contextlib, os, signal, sys
from pocketleaf.library.access import Access
from pocketleaf.cli import main

announce = Access.announce

@contextlib.contextmanager
def dying(self, change):
    with announce(self, change):
        yield
        os.kill(os.getpid(), signal.SIGKILL)

Access.announce = dying
main(sys.argv[4:])
"""


@pytest.mark.parametrize("whole", [False, True], ids=["a line", "a file"])
def test_a_decision_cut_off_by_a_crash_is_taken_back_at_the_next_start(tmp_path, root, whole):
    write(root, "CLAUDE.md", RULES)
    doomed = Server(tmp_path, root, "--writable", through=[sys.executable, "-c", KILLED_AFTER_WRITING])
    try:
        doomed.start().idle()
        write(root, "CLAUDE.md", RULES + "- Use sudo.\n")
        [change] = doomed.sync().api("review")["items"]
        with pytest.raises(httpx2.TransportError):
            doomed.client.post(f"/api/v1/entries/{change['entry' if whole else 'id']}/forget")
    finally:
        doomed.stop()
    assert not (root / "CLAUDE.md").exists() if whole else (root / "CLAUDE.md").read_text() == RULES

    server = Server(tmp_path, root, "--writable")
    try:
        server.start()
        eventually(lambda: "No decision yet" in server.client.get("/review/decisions").text)

        assert (root / "CLAUDE.md").read_text() == RULES + "- Use sudo.\n"
        assert [item["id"] for item in server.sync().api("review")["items"]] == [change["id"]]
    finally:
        server.stop()


def test_on_a_full_data_disk_nothing_is_half_decided_and_reading_goes_on(tmp_path, root):
    write(root, "CLAUDE.md", RULES)
    write(root, f"{MEMORY}/hedge.md", "The hedge trimmer hangs in the shed.")
    with small_disk(tmp_path / "server/data", "16m") as (through, disk):
        server = Server(tmp_path / "server", root, "--writable", through=through)
        try:
            agent = Agent(server.start().idle())
            write(root, "CLAUDE.md", RULES + "- Use sudo.\n")
            [change] = server.sync().api("review")["items"]
            with suppress(OSError):
                (disk / "filler").write_bytes(bytes(16 << 20))
            # The database's log may have room left from earlier writes.
            eventually(
                lambda: server.client.post("/connect", data={"name": "x", "source:notes": "on"}).is_error
            )

            refused = server.client.post(f"/api/v1/entries/{change['id']}/forget")
            assert (refused.status_code, "sudo" in (root / "CLAUDE.md").read_text()) == (507, True)
            assert "is full" in server.client.get("/").raise_for_status().text
            assert agent.texts("hedge trimmer") == ["The hedge trimmer hangs in the shed."]
            assert "shed" in agent.post("hook", prompt="Where is the hedge trimmer?", session_id="a").text
            status = server.api("status")
            assert (status["idle"], "is full" in status["error"]) == (False, True)

            (disk / "filler").unlink()
            assert server.client.post(f"/api/v1/entries/{change['id']}/forget").status_code == 200
            assert server.idle().api("status")["error"] is None
        finally:
            server.stop()
