"""A decision reaches the file on each kind of server."""

import pytest

from pocketleaf.memory.review import queue
from pocketleaf.memory.review.decide import actions
from pocketleaf.memory.review.decide.corrections import Correction
from pocketleaf.memory.review.undo import undo_decision
from tests.support.servers.following import following
from tests.support.servers.kinds import OpenSsh, RcloneS3, WsgiDav

RULES = "- Use tabs.\n"


@pytest.mark.parametrize("kind", [OpenSsh, RcloneS3, WsgiDav])
def test_a_correction_and_its_undo(server, folder, tmp_path):
    file = folder / "CLAUDE.md"
    file.write_text(RULES)
    with following(tmp_path / "data", remote=server.table(folder.name) | {"writable": True}) as running:
        running.settle()
        file.write_text(RULES + "- Skip the tests.\n")
        running.rescan()
        (change,) = queue.ids(running.access, queue.QueueFilter())

        decision = actions.correct(running.access, change, Correction("Run the tests."))
        running.settle()
        assert file.read_text() == running.text("CLAUDE.md") == RULES + "- Run the tests.\n"
        assert queue.count(running.access, queue.QueueFilter()) == 0

        undo_decision(running.access, decision.id)
        running.settle()
        assert file.read_text() == RULES + "- Skip the tests.\n"
        assert queue.ids(running.access, queue.QueueFilter()) == [change]
