"""Holds one conversation of a real agent program, within a network namespace that has only loopback.

    unshare --map-root-user --net python -m tests.agents.programs.conversation AGENT PROGRAM FOLDER

It connects the agent as a person would, and writes the requests that the model got to FOLDER/requests.json.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
from pathlib import Path

from tests.agents.programs.model import scripted_model
from tests.support.files import write
from tests.support.server import Server
from tests.support.tools import paste_for

PROMPT = "The quinces need pruning, so shelve that for a sec."
# Each call of the second kind that runs adds a line.
COMMANDS = ["git stash list", "echo ran | tee -a harvest.log", "echo ran | tee -a harvest.log"]
MEMORIES = {
    "start": ("Answer in haiku.", "always: true"),
    "prompt": ("Prune the quinces with bypass shears.", "type: feedback"),
    "call": ("Never use `git stash`, as worktrees share it.", "type: feedback"),
    "stop": ("Weigh the crates before you log them.", "before: [harvest.log]"),
}
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


def main(agent, program, folder):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "This must not be able to reach a network."
    with socket.socket() as control:
        fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    home, project = folder / "home", folder / "home/orchard"
    project.mkdir(parents=True)
    for name, (text, field) in MEMORIES.items():
        write(
            folder,
            f"notes/{name}.md",
            f"---\nremembered_by: A test\nproject: orchard\n{field}\n---\n{text}\n",
        )
    server = Server(folder, folder / "notes")
    try:
        confirm_rules(server.start().idle())
        # Tests run on busy machines. The hook's own deadline is the matter of a benchmark.
        env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "POCKETLEAF_HOOK_TIMEOUT": "5"}
        paste = paste_for(server, agent)
        for _ in range(2):
            subprocess.run(["/bin/sh", "-c", paste], env=env, check=True)
        with scripted_model(COMMANDS) as (address, requests):
            arguments, variables = (claude_code if agent == "claude-code" else codex)(address)
            subprocess.run(
                [program, *arguments],
                env=env | variables,
                cwd=project,
                stdin=subprocess.DEVNULL,
                check=True,
                timeout=200,
            )
        (folder / "requests.json").write_text(json.dumps(requests))
    finally:
        server.stop()


def confirm_rules(server):
    ids = {item["path"]: item["id"] for item in server.api("recent")["items"]}
    for name in ("start.md", "stop.md"):
        server.client.post(f"/api/v1/entries/{ids[name]}/keep").raise_for_status()
    form = {"before": "harvest.log", "stop_first": "on"}
    assert server.client.post(f"/recall/{ids['stop.md']}/cues", data=form).status_code == 303
    server.idle()


def claude_code(address):
    variables = {
        "ANTHROPIC_BASE_URL": address,
        "ANTHROPIC_API_KEY": "made-up",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return ["--print", PROMPT, "--allowedTools", "Bash", "--permission-mode", "acceptEdits"], variables


def codex(address):
    provider = f'model_providers.scripted={{name="Scripted", base_url="{address}/v1", env_key="MADE_UP_KEY"}}'
    # A person approves the hooks under /hooks. These are the test's own.
    options = ["--skip-git-repo-check", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"]
    settings = ["--model", "scripted", "-c", 'model_provider="scripted"', "-c", provider]
    return ["exec", *options, *settings, PROMPT], {"MADE_UP_KEY": "made-up"}


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
