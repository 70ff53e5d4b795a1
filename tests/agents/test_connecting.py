"""The line that Connect an agent shows, pasted into a real shell."""

import json
import re
import subprocess
import tomllib

import pytest

from tests.support.files import write
from tests.support.tools import paste_for

# Where each agent has its hooks and its MCP servers, and its event for a prompt.
AGENTS = {
    "claude-code": (".claude/settings.json", ".claude.json", "UserPromptSubmit"),
    "codex": (".codex/hooks.json", ".codex/config.toml", "UserPromptSubmit"),
    "gemini": (".gemini/settings.json", ".gemini/settings.json", "BeforeAgent"),
    "cursor": (".cursor/hooks.json", ".cursor/mcp.json", "beforeSubmitPrompt"),
}


@pytest.fixture
def home(tmp_path):
    (tmp_path / "Sam's home").mkdir()
    return tmp_path / "Sam's home"


def shell(line, home, given=""):
    env = {"HOME": str(home), "PATH": "/nowhere", "POCKETLEAF_HOOK_TIMEOUT": "30"}
    return subprocess.run(["/bin/sh", "-c", line], env=env, input=given, capture_output=True, text=True)


def commands(hooks):
    return [each["command"] for group in hooks for each in group.get("hooks", [group])]


@pytest.mark.parametrize("agent", AGENTS)
def test_one_paste_connects_an_agent_and_a_second_replaces_it(memory_server, home, agent):
    hooks_file, servers_file, event = AGENTS[agent]
    earlier = [{"command": "say done"}, {"command": "POCKETLEAF_TOKEN=old pocketleaf hook --url http://old"}]
    write(
        home,
        hooks_file,
        json.dumps({"theme": "é", "hooks": {event: earlier if agent == "cursor" else [{"hooks": earlier}]}}),
    )
    first, second = paste_for(memory_server, agent), paste_for(memory_server, agent)
    tokens = [re.search(r"leaf_[\w-]+", paste)[0] for paste in (first, second)]
    status = re.findall(r"/connect/\d+", memory_server.client.get("/connect").text)[0] + "/first-call"

    assert [shell(paste, home).stderr for paste in (first, second, second)] == ["", "", ""]

    settings, servers = json.loads((home / hooks_file).read_text()), (home / servers_file).read_text()
    theirs, ours = commands(settings["hooks"][event])
    assert (settings["theme"], theirs) == ("é", "say done")
    assert [servers.count(token) for token in tokens] == [0, 1]
    assert f"{memory_server.url}/mcp" in servers
    assert memory_server.client.get(status).status_code == 204
    assert (
        "bypass shears"
        in shell(ours, home, json.dumps({"hook_event_name": event, "prompt": "prune the quinces"})).stdout
    )
    assert "first call has arrived" in memory_server.client.get(status).text
    assert all(file.stat().st_mode & 0o077 == 0 for file in home.rglob("*") if file.is_file())
    (home / ".pocketleaf/hook.py").unlink()
    assert shell(ours, home).returncode == 0


def test_codex_keeps_the_rest_of_its_config_and_a_link_stays_one(memory_server, home):
    rest = '# About the other\n[mcp_servers.other]\ncommand = "other"\n'
    old = '[mcp_servers.pocketleaf]\nurl = "old"\n\n[mcp_servers.pocketleaf.env]\nA = "b"\n\n'
    write(home, "dotfiles/config.toml", f'model = "big"\n\n{old}{rest}')
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").symlink_to(home / "dotfiles/config.toml")

    shell(paste_for(memory_server, "codex"), home)

    text = (home / "dotfiles/config.toml").read_text()
    assert text.startswith('model = "big"\n')
    assert rest in text
    assert tomllib.loads(text)["mcp_servers"]["pocketleaf"].keys() == {"url", "http_headers"}


@pytest.mark.parametrize("text", ['{"a": 1, // a comment\n}', "[]", '{"mcpServers": 5}'])
def test_settings_that_cannot_be_read_are_named_and_nothing_is_written(memory_server, home, text):
    write(home, ".claude.json", text)

    result = shell(paste_for(memory_server, "claude-code"), home)

    assert result.returncode == 1
    assert re.fullmatch(
        r"Pocketleaf is not connected: .*\.claude\.json .*Nothing was changed\.\n", result.stderr
    )
    assert {file.name: file.read_text() for file in home.iterdir()} == {".claude.json": text}
