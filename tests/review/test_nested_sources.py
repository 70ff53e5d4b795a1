"""A decision on a file that two sources show holds in both."""

import pytest

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.memory.recall import listings, selection
from pocketleaf.memory.review import decide, queue
from pocketleaf.memory.review.undo import undo_decision
from pocketleaf.model import Kind, entry_id
from tests.support.files import write
from tests.support.servers.following import following

FILE = ".claude/projects/-srv-garden/memory/moles.md"
MOLES = "---\nname: Moles\ntype: project\n---\nMoles dig at night.\n"


@pytest.fixture(params=["inner/", ""], ids=["inside", "same folder"])
def nested(request, tmp_path):
    outer, inner = tmp_path / "home", tmp_path / "home" / request.param
    write(inner, f"old/{FILE}", MOLES)
    tables = {"outer": {"url": str(outer), "writable": True}, "inner": {"url": str(inner)}}
    with following(tmp_path / "data", **tables) as running:
        running.settle()
        write(inner, f"old/{FILE}", f"{MOLES}Moles hate music.\n")
        running.rescan()
        running.folder, running.prefixes = inner, {"outer": f"outer/{request.param}", "inner": "inner/"}
        yield running


def told(running):
    """What agents get by recall, and by a search of each source."""
    recalled = selection.recall(running.access, selection.RecallRequest("moles dig at night, hate music"))
    assert len(recalled.memories) <= 1
    words = [" ".join(each.text for each in recalled.memories)]
    for name in running.prefixes:
        found, _ = listings.found(running.access, "moles", [name], [], None, 10)
        words.append(" ".join(each.entry.text for each in found.items))
    return words


def test_it_is_one_memory(nested):
    memories = nested.access.catalog.memory_queries.entries(EntryFilter([Kind.MEMORY]), None, 10)

    assert (len(memories), queue.count(nested.access, queue.QueueFilter())) == (1, 1)


@pytest.mark.parametrize(
    ("action", "card"),
    [("forget line", ""), ("correct line", ""), ("forget all", "outer"), ("forget all", "inner")],
)
def test_a_decision_holds_in_both_sources_until_it_is_undone(nested, card, action):
    [change] = queue.ids(nested.access, queue.QueueFilter())
    if action == "correct line":
        decision = decide.correct(nested.access, change, decide.Correction("Moles love worms."))
    else:
        wanted = entry_id(nested.at(f"{nested.prefixes[card]}old/{FILE}")) if card else change
        decision = decide.forget(nested.access, wanted)
    assert not any("music" in words for words in told(nested))

    for _ in ("as it lies", "after a move"):
        nested.rescan()
        nested.rescan()
        for words in told(nested):
            assert "music" not in words
            assert ("night" in words, "worms" in words) == (action != "forget all", action == "correct line")
        if (nested.folder / "old").exists():
            (nested.folder / "old").rename(nested.folder / "new")

    undo_decision(nested.access, decision.id)
    nested.settle()
    assert all("music" in words for words in told(nested))
