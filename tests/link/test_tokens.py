"""A computer's token links that one computer, and otherwise does only what an agent's does."""

import re
import shutil

from tests.support.files import write
from tests.support.laptops import Laptop, stored_bytes, topic
from tests.support.server import command
from tests.support.tools import make_token


def linked(laptop):
    laptop.path = f"{laptop.project()}/memory/tea.md"
    laptop.write(laptop.path, topic("tea", f"Green tea on {laptop.name}."))
    laptop.exchange()
    return laptop


def test_it_reads_as_an_agent_but_neither_decides_nor_writes_memory(homelab, new_laptop):
    other, laptop = linked(new_laptop()), linked(new_laptop())
    narrow = linked(new_laptop(sources="chosen"))

    with homelab.stranger(headers={"Authorization": f"Bearer {laptop.token}"}) as client:
        assert other.name in client.get("/api/v1/search?q=green").text
        refused = [
            client.post(f"/api/v1/entries/{laptop.entry(laptop.path)}/keep"),
            client.delete(f"/api/v1/files/{other.name}/{other.path}"),
            client.put(f"/api/v1/files/{laptop.name}/.claude/CLAUDE.md", headers={"If-None-Match": "*"}),
            client.post("/computers", data={"name": "more"}),
        ]
    assert [each.status_code for each in refused] == [403] * 4
    with homelab.stranger(headers={"Authorization": f"Bearer {narrow.token}"}) as client:
        assert [each["name"] for each in client.get("/api/v1/status").json()["sources"]] == [narrow.name]

    laptop.env["POCKETLEAF_TOKEN"] = make_token(homelab, "agent", laptop.name)
    assert "needs a computer's token" in laptop.run("--url", laptop.url, "--once").stderr


def test_the_screen_says_beforehand_that_there_is_nowhere_to_remember(homelab):
    assert "No source on the server is writable" in homelab.client.get("/computers").text


def test_the_server_takes_only_listed_files_within_its_limits(homelab, laptop):
    headers = {"Authorization": f"Bearer {laptop.token}", "Pocketleaf-Machine": "one"}
    about = {"protocol": 1, "system": "Linux", "home": "/home/sam", "writable": True, "projects": {"api": ""}}
    with homelab.stranger(headers=headers) as client:
        for wrong in ({"projects": {"../x": ""}}, {"projects": {"a": 1}}, {"home": None}, {"protocol": 2}):
            assert client.post("/api/v1/link", json=about | wrong).status_code == 400
        client.post("/api/v1/link", json=about).raise_for_status()
        for path, query in [
            (".claude/settings.json", "size=1&offset=0"),
            (".claude/skills/%2E%2E/%2E%2E/%2E%2E/x.md", "size=1&offset=0"),
            ("other/CLAUDE.md", "size=1&offset=0"),
            (f".claude/{'é' * 200}.md", "size=1&offset=0"),
            ("api/CLAUDE.md", "size=99999999&offset=0"),
            ("api/CLAUDE.md", "size=1&offset=1"),
        ]:
            assert client.put(f"/api/v1/link/files/{path}?{query}", content=b"x").status_code == 400
        assert client.delete("/api/v1/link/files/%2E%2E/projects.json").status_code == 400
        damaged = client.put(
            "/api/v1/link/files/api/CLAUDE.md?size=1&offset=0&added=0&sha256=0", content=b"x"
        )

        assert damaged.json() == {"offset": None}
        assert client.post("/api/v1/link", json=about).json()["files"] == {}


def test_a_second_computer_is_refused_until_it_gets_a_new_token_and_deletes_nothing(
    homelab, laptop, tmp_path
):
    linked(laptop)
    first_token, laptop.home = laptop.token, tmp_path / "second"
    laptop.env["HOME"] = str(laptop.home)
    laptop.write(".claude/CLAUDE.md", "- Use tabs.\n")

    assert "links another computer" in laptop.run("--url", laptop.url, "--once").stderr

    assert "is linked already" in homelab.client.post("/computers", data={"name": laptop.name}).text
    card = homelab.client.get("/computers").text.partition(f'aria-label="{laptop.name}"')[2]
    homelab.client.post(re.search(r"/computers/\w+/end", card)[0])
    second = Laptop(homelab, laptop.name, laptop.home)
    second.exchange()
    assert (second.found("green"), second.found("tabs")) == ([laptop.path], [".claude/CLAUDE.md"])
    with homelab.stranger(headers={"Authorization": f"Bearer {first_token}"}) as client:
        assert client.get("/api/v1/status").status_code == 401


def test_revoking_ends_the_link_and_keeps_the_files_until_the_computer_is_removed(homelab, laptop):
    linked(laptop)
    with laptop.running() as process:
        assert command("token", "revoke", laptop.name, "--data-dir", homelab.data_dir).returncode == 0
        assert process.wait(60) == 0

    assert "revoked" in laptop.run("--url", laptop.url, "--once").stderr
    assert laptop.found("green") == [laptop.path]
    card = homelab.client.get("/computers").text.partition(f'aria-label="{laptop.name}"')[2]
    assert "Link ended" in card.partition("</header>")[0]

    computer = card.partition('popovertarget="remove-')[2].partition('"')[0]
    assert homelab.client.post(f"/computers/{computer}/remove").status_code == 303
    assert laptop.name not in [each["name"] for each in homelab.api("status")["sources"]]
    assert f"on {laptop.name}.".encode() not in stored_bytes(homelab)


def test_the_command_line_makes_one_and_a_backup_brings_the_computer_back(serve, root, tmp_path):
    write(root, "note.md", "Hello")
    server = serve(root)
    laptop, data = Laptop(server, "work laptop", tmp_path / "laptop"), ("--data-dir", server.data_dir)
    assert "already a source called notes" in command("token", "create", "notes", "--link", *data).stderr
    laptop.env["POCKETLEAF_TOKEN"] = command("token", "create", laptop.name, "--link", *data).stdout.strip()
    linked(laptop).decide("correct", laptop.entry(laptop.path), text="Black tea.")
    assert command("backup", tmp_path / "backup", *data).returncode == 0

    server.stop()
    shutil.rmtree(server.data_dir)
    assert command("restore", tmp_path / "backup", *data).returncode == 0
    server.start().idle()

    assert laptop.found("black") == [laptop.path]
    assert "Sent 1 file" in laptop.exchange().stdout
    assert "Black tea." in laptop.read(laptop.path)
    assert laptop.to_review() == []
