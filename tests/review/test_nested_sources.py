"""A decision on a file that two sources show holds in both."""

import pytest

from pocketleaf.memory.recall import listings, selection
from pocketleaf.memory.review import decide, queue
from pocketleaf.memory.review.undo import undo_decision
from pocketleaf.model import entry_id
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
    """What agents get through each source, by recall and by search."""
    words = []
    for name in running.prefixes:
        access = running.access.only([name])
        recalled = selection.recall(access, selection.RecallRequest("moles hate music"))
        found, _ = listings.found(access, "moles", [], [], None, 10)
        texts = [each.text for each in recalled.memories] + [each.entry.text for each in found.items]
        words.append(" ".join(texts))
    return words


@pytest.mark.parametrize("card", ["outer", "inner"])
@pytest.mark.parametrize("action", ["forget line", "correct line", "forget all"])
def test_a_decision_on_either_card_holds_for_both_until_it_is_undone(nested, card, action):
    [change] = queue.ids(nested.access, queue.QueueFilter([card]))
    if action == "correct line":
        decision = decide.correct(nested.access, change, decide.Correction("Moles love worms."))
    else:
        whole = entry_id(nested.at(f"{nested.prefixes[card]}old/{FILE}"))
        decision = decide.forget(nested.access, change if action == "forget line" else whole)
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
