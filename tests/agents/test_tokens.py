import re

from tests.support.server import command
from tests.support.tools import make_token


def token(server, *arguments):
    return command("token", *arguments, "--data-dir", server.data_dir)


def holder(server, secret):
    return server.stranger(headers={"Authorization": f"Bearer {secret.strip()}"})


def test_a_limited_token_sees_its_sources_alone_and_no_screen(memory_server):
    with holder(
        memory_server, token(memory_server, "create", "narrow", "--source", "notes").stdout
    ) as client:
        found = client.get("/api/v1/search?q=plan").json()["items"]

        assert {item["source"] for item in found} == {"notes"}
        assert client.get("/raw/notes/plan.md").status_code == 200
        assert client.get("/raw/private/plan.md").status_code == 404
        assert client.post("/pair").status_code == client.post("/connect").status_code == 403


def test_the_owners_token_has_full_rights_until_it_is_revoked(memory_server):
    with holder(memory_server, token(memory_server, "create", "script").stdout) as client:
        saved = client.post("/api/v1/remember", json={"text": "Anvils ring."}).json()
        assert client.post(f"/api/v1/entries/{saved['id']}/keep").is_success
        assert "script\tReads, writes and reviews all sources\tused 2" in token(memory_server, "list").stdout

        assert token(memory_server, "revoke", "script").returncode == 0
        assert client.get("/api/v1/status").status_code == 401


def test_a_token_from_the_screen_is_stored_hashed_and_its_writes_are_not_authoritative(memory_server):
    secret = make_token(memory_server, "Scribe")
    with holder(memory_server, secret) as client:
        path, create = "/api/v1/files/notes/CLAUDE.md", {"If-None-Match": "*"}
        client.put(path, content=b"- Forges burn coke.\n", headers=create).raise_for_status()
        memory_server.idle()

        assert client.get("/api/v1/recall?q=forges").json()["items"][0]["trust"] == "unconfirmed"
    assert all(secret.encode() not in file.read_bytes() for file in memory_server.data_dir.glob("state.db*"))


def test_a_bad_form_keeps_what_was_typed(memory_server):
    reply = memory_server.client.post("/connect", data={"name": "<Cursor>"})

    assert reply.status_code == 400
    assert re.search(r"Choose at least one source.*value=\"&lt;Cursor&gt;\"", reply.text, re.DOTALL)
