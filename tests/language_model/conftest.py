import pytest

from tests.support.servers.language_model import scripted_model


@pytest.fixture
def model():
    with scripted_model() as scripted:
        yield scripted
