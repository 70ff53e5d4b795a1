from contextlib import closing

from tests.support.files import write
from tests.support.formats import topic
from tests.support.household import add_person, join
from tests.support.tools import Agent


def test_agents_says_what_it_found_and_serves_no_settings(serve, tmp_path):
    write(tmp_path, "home/.claude/projects/-p/memory/tea.md", topic("Tea", "Likes oolong."))
    write(tmp_path, "home/.claude/config.json", '{"drink": "oolong"}')
    server = serve("--agents", env={"HOME": str(tmp_path / "home")})

    assert f"claude: Claude Code, {tmp_path}/home/.claude" in server.output
    assert server.paths("search", q="oolong") == ["projects/-p/memory/tea.md"]
    assert server.client.get("/raw/claude/config.json").status_code == 404


MEMORY = "projects/-p/memory/tea.md"
NEVER_WRITTEN = (
    "settings.json",
    "projects/-p/talk.jsonl",
    "plan.md",
    "diary/today.md",
    "projects/-p/memory/run.sh",
)


def test_with_writable_only_memory_is_changed_and_only_by_who_may_review(serve, tmp_path):
    home = tmp_path / "home"
    write(home, f".claude/{MEMORY}", topic("Tea", "Likes oolong."))
    write(home, "notes.md", "Plain.")
    server = serve(home, "--agents", "--writable", env={"HOME": str(home)})
    agent, member = Agent(server), server.stranger()
    join(server, add_person(server, "member", home="write", claude="read"), member)

    def put(path, client=server.client, **headers):
        return client.put(
            f"/api/v1/files/{path}", content=b"x", headers={"If-None-Match": "*"} | headers
        ).status_code

    with closing(member):
        for way in ("claude", "home/.claude"):
            assert put(f"{way}/rules/a.md", Authorization=f"Bearer {agent.token}") == 403
            assert put(f"{way}/rules/a.md", member) == 403
            assert put(f"{way}/rules/{len(way)}.md") == 201
    assert {put(f"claude/{path}") for path in NEVER_WRITTEN} == {403}
    assert (put("home/.claude/plan.md"), put("home/.claude/other.txt")) == (403, 201)
    assert put("home/.claude/hooks/run.sh", Authorization=f"Bearer {agent.token}") == 403
    assert server.client.delete("/api/v1/files/claude/projects").status_code == 403

    [tea] = server.api("search", q="oolong", source="claude")["items"]
    corrected = server.client.post(f"/api/v1/entries/{tea['id']}/correct", json={"text": "Likes sencha."})
    assert corrected.json()["original_unchanged"] is False
    assert "Likes sencha." in (home / ".claude" / MEMORY).read_text()
    forgotten = server.client.post(f"/api/v1/entries/{tea['id']}/forget").json()
    assert not (home / ".claude" / MEMORY).exists()
    server.client.post(f"/api/v1/decisions/{forgotten['decision']}/undo").raise_for_status()
    assert "Likes sencha." in (home / ".claude" / MEMORY).read_text()
    assert agent.remember("The shed key hangs by the door.")["source"] == "home"
