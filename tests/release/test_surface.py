"""No flag, setting, route, JSON field or MCP parameter of a release disappears."""

import pytest

from tests.release.stored import HERE, RELEASES, recorded, serving
from tests.release.surface import surface


@pytest.mark.parametrize("release", RELEASES)
def test_all_that_a_release_offered_is_still_offered(release, tmp_path):
    released = set((HERE / release / "surface.txt").read_text().splitlines())

    with serving(release, tmp_path) as server:
        offered = surface(server, tmp_path, recorded(release)["secrets"]["token"])

    assert sorted(released - offered) == []
