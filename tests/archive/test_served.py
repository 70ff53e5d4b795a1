import re

from pocketleaf.cli import main
from tests.archive.conftest import DAY, TALK, conversation, noise
from tests.support.files import write
from tests.support.household import add_person, join
from tests.support.remains import files_holding
from tests.support.server import Server

HELPER = "projects/-home-u-api/talk/subagents/agent-1.jsonl"
REGRET = "projects/-home-u-api/regret.jsonl"


def test_a_conversation_outlives_its_file_a_restore_and_the_cache_until_it_is_deleted(serve, tmp_path):
    claude, env = tmp_path / "home/.claude", {"HOME": str(tmp_path / "home")}
    text = conversation("Why does the quokkapump leak?", "Its seal is worn.")
    files = [
        write(claude, TALK, text, age=31 * DAY),
        write(claude, HELPER, conversation("Find the wombatvalve.", "Here.", isSidechain=True), age=31 * DAY),
        write(claude, REGRET, conversation("My numbatrash is back.", "Oh.", session="regret"), age=DAY),
    ]
    server = serve("--agents", env=env)
    [before] = server.api("search", q="quokkapump")["items"]
    assert server.client.delete(f"/api/v1/archive/claude/{TALK}").status_code == 404

    for file in files:
        file.unlink()
    server.sync()
    assert server.api("search", q="quokkapump")["items"] == [before]
    assert server.paths("search", q="numbatrash") == []
    assert files_holding(server.data_dir / "archive", "numbatrash") == []
    assert server.paths("archive") == server.paths("conversations") == [TALK]
    page = server.client.get(before["url"]).text
    assert "Its seal is worn." in page
    assert "its agent has deleted the original" in page
    assert server.client.get(f"/raw/claude/{TALK}", headers={"Range": "bytes=5-40"}).text == text[5:41]

    write(server.data_dir, "computers/1/.claude/CLAUDE.md", "From the laptop.")
    assert main(["backup", str(tmp_path / "backup"), "--data-dir", str(server.data_dir)]) == 0
    server.stop()
    new = Server(tmp_path / "elsewhere", "--agents", env=env)
    assert main(["restore", str(tmp_path / "backup"), "--data-dir", str(new.data_dir)]) == 0
    try:
        assert new.start().idle().api("search", q="quokkapump")["items"] == [before]
        with new.stranger() as member:
            join(new, add_person(new, "member", claude="read"), member)
            assert "space" not in member.get("/api/v1/archive").json()
            assert member.delete(f"/api/v1/archive/claude/{TALK}").status_code == 403
        assert (
            new.client.post("/archive/delete", data={"before": "2001-01-01"}).headers["location"][-1] == "0"
        )
        assert files_holding(new.data_dir, "wombatvalve")

        assert new.client.delete(f"/api/v1/archive/claude/{TALK}").json() == {"deleted": 2}
        assert files_holding(new.data_dir, "quokkapump", "wombatvalv") == []
        assert new.sync().paths("conversations") == []
        assert new.client.get(before["url"]).status_code == 404
    finally:
        new.stop()


def test_a_full_archive_says_so_and_a_former_sources_can_be_deleted(serve, tmp_path):
    write(tmp_path, f"home/.claude/{TALK}", conversation("Hello.") + noise(5000), age=20 * DAY)
    server = serve("--agents", "--archive-mb", "0", env={"HOME": str(tmp_path / "home")})

    assert server.api("archive")["space"] == {"on": True, "full": True, "used": 0, "budget": 0}
    assert re.search("archive</a> is full", server.client.get("/").text)

    left = write(server.data_dir, "archive/former/kept/projects/p/a.jsonl.zst", "x")
    assert "<b>former</b> is no longer a source" in server.client.get("/archive").text
    for source, status in (("claude", 404), ("..", 404), ("former", 303)):
        assert server.client.post(f"/archive/orphan/delete?source={source}").status_code == status
    assert not left.exists()
