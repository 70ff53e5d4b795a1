"""A server tells no inodes, so a share link and a scan have only the listing to go by."""

import os

import pytest

from tests.support.disk import fill
from tests.support.household import link_in
from tests.support.servers.kinds import OpenSsh, RcloneS3, RcloneWebdav


@pytest.mark.parametrize("kind", [OpenSsh, RcloneS3, RcloneWebdav])
def test_what_points_at_a_file_on_a_server_follows_it_and_never_shows_another(kind, serve, tmp_path):
    remote = kind(tmp_path / "remote")
    top = remote.folder / "farm"
    fill(top, {"Trip/plan.md": b"Shared\n", "Gone/a.md": b"Old", "Secret/plan.md": b"The surprise\n"})
    fill(top, {"Kyoto.md": b"Temples\n\n", "Places.md": b"[[Kyoto]]"})
    with remote:
        table = "".join(f"{key} = '{value}'\n" for key, value in remote.table("farm").items())
        (config := tmp_path / "config.toml").write_text(f"[sources.farm]\nwritable = true\n{table}")
        server = serve("--config", config)
        trip, gone = (
            link_in(server.client.post(f"/shares/new/farm/{name}", data={"hours": 1}))
            for name in ("Trip", "Gone")
        )
        server.client.post("/pin/farm/Kyoto.md", data={"pinned": "true"})

        for old, new in (("Trip", "Japan"), ("Secret", "Trip"), ("Kyoto.md", "Kioto.md")):
            (top / old).rename(top / new)
        # S3 has no rename, and a copy gets a new time.
        for path in ("Japan/plan.md", "Trip/plan.md", "Kioto.md") if kind is RcloneS3 else ():
            os.utime(top / path, (1_700_000_000, 1_700_000_000))
        (top / "Gone/a.md").unlink()
        fill(top, {"Gone/private.md": b"Private"})
        assert server.client.get(f"{gone}/raw/private.md").status_code == 404
        server.sync()
        assert server.client.get(f"{trip}/raw/plan.md").text == "Shared\n"
        assert server.client.get(f"{gone}/raw/private.md").status_code == 404
        assert 'href="/files/farm/Kioto.md"' in server.client.get("/files").text
        server.client.post("/link-offers/farm", data={"answer": "update"})
        assert (top / "Places.md").read_text() == "[[Kioto]]"
