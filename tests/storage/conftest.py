import itertools
from contextlib import ExitStack

import pytest

from tests.support.servers.kinds import open_store

_numbers = itertools.count()


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """Gives the running server of a kind. Tests share it, each in a folder of its own."""
    running = {}
    with ExitStack() as stack:

        def get(kind):
            if kind not in running:
                running[kind] = stack.enter_context(kind(tmp_path_factory.mktemp(kind.__name__)))
            elif running[kind].process:
                running[kind].process.revive()
            return running[kind]

        yield get


@pytest.fixture
def server(servers, kind):
    return servers(kind)


@pytest.fixture
def folder(server):
    folder = server.folder / f"source-{next(_numbers)}"
    folder.mkdir()
    return folder


@pytest.fixture
def connect(tmp_path):
    """Opens a store from a `[sources.NAME]` table, and closes it after the test."""
    with ExitStack() as stack:

        def open_one(table, **changes):
            given = {key: value for key, value in (table | changes).items() if value is not None}
            store = open_store(given, tmp_path / "data")
            stack.callback(store.close)
            return store

        yield open_one
