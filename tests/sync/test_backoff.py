"""A file that keeps changing is reported ever more seldom, and its last change always is."""

import random
from itertools import pairwise

import pytest

from pocketleaf.sync.backoff import LONGEST_PAUSE, QUIET_SECONDS, Backoff

STEPS_PER_SECOND = 4


def reports(changes, seconds):
    """`changes` has the steps at which each path changes. Gives the seconds at which each is reported."""
    backoff, found = Backoff(), {path: [] for path in changes}
    for step in range(seconds * STEPS_PER_SECOND):
        now = step / STEPS_PER_SECOND
        for path in backoff.due([path for path, steps in changes.items() if step in steps], now):
            found[path].append(now)
    assert not backoff.held()
    return found


def test_a_log_is_read_twice_a_minute_and_holds_up_nothing_else():
    found = reports({"app.log": range(2400), "note.md": {1000, 1001, 1003}}, 610)

    assert found["note.md"] == [250, 250.25, 250.75]
    assert {later - earlier for earlier, later in pairwise(found["app.log"][-15:-1])} == {LONGEST_PAUSE}
    assert len(found["app.log"]) < 40


def test_saves_that_are_some_seconds_apart_never_wait():
    assert reports({"note.md": range(0, 400, 16)}, 110)["note.md"] == list(range(0, 100, 4))


@pytest.mark.parametrize("seed", range(20))
def test_every_change_is_reported_in_time(seed):
    chance = random.Random(seed)
    steps = set(chance.sample(range(800), chance.choice([10, 100, 500])))
    found = reports({"file": steps}, 210)["file"]

    for second in (step / STEPS_PER_SECOND for step in steps):
        assert any(second <= report <= second + LONGEST_PAUSE for report in found)
    assert found[-1] <= max(steps) / STEPS_PER_SECOND + QUIET_SECONDS
