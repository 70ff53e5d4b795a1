"""One library with its real worker serves these tests. Each has a project folder of its own in it."""

import itertools

import pytest

from tests.support.reviewing import Project
from tests.support.servers.following import following

_NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def _running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    for name in ("open", "locked"):
        (folder / name).mkdir()
        (folder / name / "README.txt").write_text("Keeps the folder from looking unmounted.")
    tables = {
        "open": {"url": str(folder / "open"), "writable": True},
        "locked": {"url": str(folder / "locked")},
    }
    with following(folder / "data", **tables) as running:
        running.settle()
        yield running, folder


def _project(running, folder, source):
    project = Project(running, source, folder / source, f"project-{next(_NUMBERS)}")
    yield project
    project.accept_all()


@pytest.fixture
def project(_running):
    """In a writable source."""
    yield from _project(*_running, "open")


@pytest.fixture
def locked(_running):
    """In a read-only source."""
    yield from _project(*_running, "locked")
