"""A server tells no inodes, so a share link and a scan have only the listing to go by."""

import re

from tests.support.disk import fill
from tests.support.servers.kinds import OpenSsh


def test_a_share_link_on_a_server_follows_its_folder_and_never_shows_another(serve, tmp_path):
    remote = OpenSsh(tmp_path / "remote")
    top = remote.folder / "farm"
    fill(top, {"Trip/plan.md": b"Shared\n", "Gone/a.md": b"Old", "Secret/plan.md": b"The surprise\n"})
    with remote:
        table = "".join(f"{key} = '{value}'\n" for key, value in remote.table("farm").items())
        (config := tmp_path / "config.toml").write_text(f"[sources.farm]\n{table}")
        server = serve("--config", config)
        trip, gone = (
            re.search(
                r"/s/[\w-]{20,}", server.client.post(f"/shares/new/farm/{name}", data={"hours": 1}).text
            )[0]
            for name in ("Trip", "Gone")
        )

        (top / "Trip").rename(top / "Japan")
        (top / "Secret").rename(top / "Trip")
        (top / "Gone/a.md").unlink()
        fill(top, {"Gone/private.md": b"Private"})
        assert server.client.get(f"{gone}/raw/private.md").status_code == 404
        server.sync()
        assert server.client.get(f"{trip}/raw/plan.md").text == "Shared\n"
        assert server.client.get(f"{gone}/raw/private.md").status_code == 404
