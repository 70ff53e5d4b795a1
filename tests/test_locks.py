import threading

import pytest

from pocketleaf.locks import PathLocks


@pytest.mark.parametrize(
    ("wanted", "waits"),
    [
        ("a/plan.md", True),
        ("a/PLAN.md", True),
        ("a", True),
        ("a/plan.md/x", True),
        ("a/plan.md2", False),
        ("b", False),
    ],
)
def test_a_held_path_excludes_only_what_overlaps_it(wanted, waits):
    locks, order = PathLocks(), []

    def other():
        with locks.hold("elsewhere", wanted):
            order.append("other")

    thread = threading.Thread(target=other)
    with locks.hold("a/plan.md"), locks.hold("a/plan.md"):
        thread.start()
        thread.join(0.1 if waits else 60)
        order.append("holder")
    thread.join()

    assert order == (["holder", "other"] if waits else ["other", "holder"])
