import pytest

from tests.support.server import Server, command


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokens")
    for name in ("work", "home"):
        (folder / name).mkdir()
        (folder / name / "plan.md").write_text(f"The {name} plan")
    server = Server(folder, folder / "work", folder / "home")
    try:
        yield server.start().idle()
    finally:
        server.stop()


def token(server, *arguments):
    return command("token", *arguments, "--data-dir", server.data_dir)


def holder(server, *arguments):
    secret = token(server, "create", *arguments).stdout.strip()
    return server.stranger(headers={"Authorization": f"Bearer {secret}"})


def test_a_limited_token_sees_its_sources_alone_and_no_screen(server):
    with holder(server, "narrow", "--source", "work") as client:
        found = client.get("/api/v1/search?q=plan").json()["items"]

        assert [item["source"] for item in found] == ["work"]
        assert client.get("/raw/work/plan.md").status_code == 200
        assert client.get("/raw/home/plan.md").status_code == 404
        assert client.post("/pair").status_code == 403


def test_a_token_has_full_rights_until_it_is_revoked(server):
    with holder(server, "script") as client:
        assert client.get("/files/home/plan.md").status_code == 200
        assert "script\tReads, writes and reviews all sources\tused 2" in token(server, "list").stdout

        assert token(server, "revoke", "script").returncode == 0
        assert client.get("/api/v1/status").status_code == 401
