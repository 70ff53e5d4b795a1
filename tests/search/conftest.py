import pytest

from tests.support.index import Index


@pytest.fixture
def index(tmp_path):
    return Index(tmp_path / "index")
