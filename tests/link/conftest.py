from itertools import count

import pytest

from tests.support.laptops import Laptop
from tests.support.server import Server

_numbers = count()


@pytest.fixture(scope="module")
def homelab(tmp_path_factory):
    """A server without any source of its own, as in a container."""
    server = Server(tmp_path_factory.mktemp("homelab"))
    try:
        yield server.start()
    finally:
        server.stop()


@pytest.fixture
def new_laptop(homelab, tmp_path):
    def make(**options):
        name = f"laptop-{next(_numbers)}"
        return Laptop(homelab, name, tmp_path / name, **options)

    return make


@pytest.fixture
def laptop(new_laptop):
    return new_laptop()
