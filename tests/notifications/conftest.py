import pytest

from tests.support.servers.push import push_service


@pytest.fixture
def push():
    with push_service() as service:
        yield service
