from tests.support.files import write
from tests.support.formats import topic


def test_agents_says_what_it_found_and_serves_no_settings(serve, tmp_path):
    write(tmp_path, "home/.claude/projects/-p/memory/tea.md", topic("Tea", "Likes oolong."))
    write(tmp_path, "home/.claude/config.json", '{"drink": "oolong"}')
    server = serve("--agents", env={"HOME": str(tmp_path / "home")})

    assert f"claude: Claude Code, {tmp_path}/home/.claude" in server.output
    assert server.paths("search", q="oolong") == ["projects/-p/memory/tea.md"]
    assert server.client.get("/raw/claude/config.json").status_code == 404
