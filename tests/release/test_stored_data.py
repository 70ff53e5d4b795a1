"""What a release stored opens whole. tests/release/record.py made that data, with the release itself."""

import json

import pytest

from tests.release.stored import MEMORY, RELEASES, bearer, knowledge, recorded, serving, version_texts
from tests.support.server import PASSWORD

pytestmark = pytest.mark.parametrize("release", RELEASES)


@pytest.mark.parametrize("way", [{}, {"moved": True}, {"from_backup": True}], ids=str)
def test_everything_is_found_again(release, way, tmp_path):
    record = recorded(release)

    with serving(release, tmp_path, **way) as server:
        assert knowledge(server) == record["knowledge"]
        people_and_tokens_keep_their_rights(server, record["secrets"])
        share_links_open(server, record["secrets"])
        pins_searches_and_sources_are_there(server)
        history_and_trash_are_there(server, record["secrets"], tmp_path)
        recall_knows_what_agents_did(server)


def people_and_tokens_keep_their_rights(server, secrets):
    def sources(client):
        return [source["name"] for source in client.get("/api/v1/status").json()["sources"]]

    for name, expected in {"owner": ["notes", "archive", "nas"], "member": ["notes"]}.items():
        with server.stranger() as person:
            assert person.post("/sign-in", data={"username": name, "password": PASSWORD}).status_code == 303
            assert sources(person) == expected
            created = person.put(f"/api/v1/files/notes/{name}/", headers={"If-None-Match": "*"})
            assert created.status_code == (201 if name == "owner" else 403)
    with server.stranger(headers=bearer(secrets["token"])) as program:
        assert sources(program) == ["notes", "archive", "nas"]
    with server.stranger(headers=bearer(secrets["reader token"])) as program:
        assert sources(program) == ["archive"]
        assert program.post("/api/v1/review/keep").status_code == 403


def share_links_open(server, secrets):
    with server.stranger() as guest:
        assert "Leeks" in guest.get(f"/s/{secrets['share']}/raw/beds.md").text
        locked = f"/s/{secrets['locked share']}"
        assert guest.get(f"{locked}/raw/beds.md").status_code == 401
        guest.post(locked, data={"password": "open sesame"})
        assert "Leeks" in guest.get(f"{locked}/raw/beds.md").text


def pins_searches_and_sources_are_there(server):
    pinned = [page["url"] for page in server.client.get("/offline/plan").json()["pages"] if "pinned" in page]
    assert pinned[:2] == ["/files/notes/Plans/", "/files/archive/CLAUDE.md"]
    assert "hedge tag:garden" in server.client.get("/search").text
    assert "127.0.0.1" in server.client.get("/sources").text
    assert 'value="notes/Plans"' in server.client.get("/capture").text
    again = {"text": "Order more bulbs", "to": "notes/Plans", "id": "capture-0001"}
    assert server.client.post("/capture", data=again).headers["location"].endswith("bulbs.md")


def history_and_trash_are_there(server, secrets, folder):
    newer, older = version_texts(server, "notes/Plans/beds.md")
    assert "Leeks in the north bed." in newer
    assert "Onions in the north bed." in older
    assert "receipt.txt" in server.client.get("/trash").text
    server.client.post(f"/api/v1/trash/{secrets['trash']}/restore").raise_for_status()
    assert (folder / "notes/Old/receipt.txt").read_text() == "One spade.\n"


def recall_knows_what_agents_did(server):
    def recalled(query):
        return server.api("recall", q=query)["items"]

    assert [item["text"] for item in recalled("compost turned")] == ["Compost is turned on Fridays."]
    assert [(item["trust"], item["conversations"]) for item in recalled("roses fed")] == [("trusted", 3)]
    assert [(item["trust"], item["outcomes"]) for item in recalled("hedge trimmer")] == [("authoritative", 3)]


def test_every_decision_is_undone(release, tmp_path):
    record = recorded(release)

    with serving(release, tmp_path) as server:
        for number in record["decisions"].values():
            undone = server.client.post(f"/api/v1/decisions/{number}/undo")
            assert undone.status_code == 200, undone.text
        now = knowledge(server.sync())

    for source in ("notes", "archive"):
        entries = [entry for entry in now["entries"].values() if entry["source"] == source]
        texts = "\n".join(entry["text"] for entry in entries)
        for restored in ("twelve volts", "under the pot", "loud music", "(moles.md)", "green can"):
            assert restored in texts
        assert "mains power" not in texts
        assert {entry["review"] for entry in entries if entry["kind"] == "memory"} == {"unreviewed"}
    assert "twelve volts" in (tmp_path / "notes" / MEMORY / "pump.md").read_text()
    assert "loud music" in (tmp_path / "notes" / MEMORY / "moles.md").read_text()
    shed = json.loads((tmp_path / "notes/memories.json").read_text())[1]
    assert shed == {"id": "shed", "memory": "The shed key is under the pot.", "context": "Seen at the shed"}
    returned = [
        change["after"] for key, change in now["changes"].items() if key not in record["knowledge"]["changes"]
    ]
    assert returned == ["Use the green can."] * 2
