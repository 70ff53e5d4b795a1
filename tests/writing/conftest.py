from contextlib import ExitStack, closing

import pytest

from pocketleaf import bootstrap
from pocketleaf.backends.parsing import parse_table
from pocketleaf.library.access import Access
from pocketleaf.settings import Settings
from tests.storage.conftest import folder, server, servers  # noqa: F401
from tests.support.disk import on_disk


@pytest.fixture
def open_library(tmp_path):
    """Gives an `Access` to writable sources, from their tables. No worker runs."""
    with ExitStack() as stack:

        def open_one(data_dir=tmp_path / "data", **tables):
            sources = tuple(
                parse_table(name, {"writable": True} | table, tmp_path) for name, table in tables.items()
            )
            library = stack.enter_context(closing(bootstrap.open_library(Settings(data_dir))))
            library.open_sources(Settings(data_dir, sources))
            return Access.unrestricted(library)

        yield open_one


@pytest.fixture
def local(open_library, root):
    """With `root` as the source `notes`."""
    return open_library(notes={"url": str(root)})


@pytest.fixture
def both(open_library, root, server, folder):  # noqa: F811
    """With `folder` as the source `remote` too."""
    server.publish(folder.name)
    return open_library(notes={"url": str(root)}, remote=server.table(folder.name))


@pytest.fixture
def stored(server, folder):  # noqa: F811
    """Gives a call that returns all the files that the server holds in `folder`."""
    return lambda: server.collect(folder.name) or on_disk(folder)
