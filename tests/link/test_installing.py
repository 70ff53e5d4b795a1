"""The pasted line, its questions, and what it installs and removes."""

import ast
import json
import plistlib
import shlex
import subprocess
import sys
from collections import Counter

import pytest

from pocketleaf.agents.scripts import connect_script, link_script
from pocketleaf.link.service import service_text
from tests.support.laptops import topic
from tests.support.server import eventually
from tests.support.servers.process import tool

THEIRS = {
    ".claude/settings.json": {
        "theme": "é",
        "hooks": {"Stop": [], "SessionStart": [{"hooks": [{"command": "hi"}]}]},
    },
    ".claude.json": {"mcpServers": {"other": {"command": "other"}}},
    ".gemini/settings.json": {"general": {"vimMode": True}},
}
CODEX = 'model = "big"\n\n[mcp_servers.other]\ncommand = "other"\n'


@pytest.fixture
def laptop(laptop, tmp_path):
    """Its `systemctl` only notes what it was asked, as a test has no user session."""
    laptop.home = laptop.home.rename(tmp_path / "Sam's 100% home")
    programs = tmp_path / "bin"
    programs.mkdir()
    (programs / "python3").symlink_to(sys.executable)
    (programs / "curl").symlink_to(tool("curl"))
    (programs / "systemctl").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/asked\n')
    (programs / "systemctl").chmod(0o755)
    laptop.env = {"HOME": str(laptop.home), "PATH": str(programs), "POCKETLEAF_HOOK_TIMEOUT": "30"}
    return laptop


def shell(laptop, line, answers=""):
    return subprocess.run(
        ["/bin/sh", "-c", line], env=laptop.env, input=answers, capture_output=True, text=True
    )


def settings_in(home):
    files = (
        each for each in home.rglob("*") if each.suffix in (".json", ".toml", ".service") and each.is_file()
    )
    return {
        each: json.loads(each.read_text()) if each.suffix == ".json" else each.read_text() for each in files
    }


def test_one_paste_asks_links_and_installs_and_uninstall_takes_all_back(laptop, tmp_path):
    kept, _ = laptop.project("code/api"), laptop.project("code/secret", "git@example.com:secret.git")
    laptop.write(f"{kept}/memory/tea.md", topic("tea", "We serve green tea."))
    for path, settings in THEIRS.items():
        laptop.write(path, json.dumps(settings))
    laptop.write(".codex/config.toml", CODEX)
    (laptop.home / ".cursor").mkdir()
    before = settings_in(laptop.home)

    first = shell(laptop, laptop.line, "2\n\ny\n\n\n\n")
    assert shell(laptop, laptop.line + " --yes").stderr == first.stderr == ""

    assert f"2. {laptop.home}/code/secret: 0 files, git@example.com:secret.git" in first.stdout
    assert laptop.found("green") == [f"{kept}/memory/tea.md"]
    assert "restart pocketleaf-link.service" in (tmp_path / "asked").read_text()
    _, ours = json.loads(laptop.read(".claude/settings.json"))["hooks"]["SessionStart"]
    event = {
        "hook_event_name": "UserPromptSubmit",
        "prompt": "which tea do we serve",
        "cwd": f"{laptop.home}/code/api",
    }
    assert "green tea" in shell(laptop, ours["hooks"][0]["command"], json.dumps(event)).stdout
    for path in (".claude.json", ".codex/config.toml", ".gemini/settings.json", ".cursor/mcp.json"):
        assert laptop.read(path).count(laptop.token) == 1
    unit = laptop.read(".config/systemd/user/pocketleaf-link.service")
    assert laptop.token not in unit
    start = shlex.split(unit.partition("ExecStart=:")[2].partition("\n")[0].replace("%%", "%"))

    with subprocess.Popen(start, env=laptop.env) as service:
        try:
            assert eventually(lambda: laptop.found("begin")) == [f"{kept}/first.jsonl"]
            (laptop.home / ".pocketleaf/link.json").chmod(0o400)
            assert "saved" in shell(laptop, "python3 ~/.pocketleaf/link.py --read-only").stdout
            eventually(lambda: "refuses all writing" in laptop.server.client.get("/computers").text)
            assert shell(laptop, "python3 ~/.pocketleaf/link.py uninstall").stderr == ""
            assert service.wait(60) == 0
        finally:
            service.kill()

    assert settings_in(laptop.home) == before
    assert not (laptop.home / ".pocketleaf").exists()


@pytest.mark.parametrize(("answers", "said"), [("\n\n", "Nothing was sent."), ("", "add --yes or --once")])
def test_without_a_yes_nothing_is_sent(laptop, answers, said):
    laptop.project()

    done = shell(laptop, laptop.line, answers)

    assert said in done.stdout + done.stderr
    assert (
        "Not linked yet"
        in laptop.server.client.get("/computers").text.partition(f"<h2>{laptop.name}<")[2][:99]
    )


def test_without_a_service_manager_it_sends_all_once_and_says_how_to_go_on(laptop, tmp_path):
    (tmp_path / "bin/systemctl").unlink()
    laptop.project()
    laptop.write(".claude/settings.json", "{ // A comment\n}")

    done = shell(laptop, laptop.line + " --yes")

    assert "settings.json is not plain JSON" in done.stderr
    assert "link.py' run" in done.stdout
    assert eventually(lambda: laptop.found("begin"))
    assert not list(laptop.home.glob(".config/systemd/user/*"))


def test_the_launchd_agent_runs_the_script_and_stays_down_once_revoked():
    job = plistlib.loads(service_text("darwin").encode())

    assert job["ProgramArguments"][-1].endswith("/.pocketleaf/link.py")
    assert job["KeepAlive"] == {"SuccessfulExit": False}


@pytest.mark.parametrize("script", [link_script, connect_script])
def test_a_script_needs_only_python_3_9_and_no_part_shadows_another(script):
    tree = ast.parse(script(), feature_version=(3, 9))
    imported = {each.module for each in ast.walk(tree) if isinstance(each, ast.ImportFrom)}
    imported |= {name.name for each in ast.walk(tree) if isinstance(each, ast.Import) for name in each.names}
    defined = Counter(each.name for each in tree.body if isinstance(each, ast.FunctionDef | ast.ClassDef))
    defined.update(each.targets[0].id for each in tree.body if isinstance(each, ast.Assign))

    assert {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names
    assert [name for name, count in defined.items() if count > 1] == []
