"""The real Claude Code and Codex, with a scripted model and no network."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agents.programs.conversation import MEMORIES

CHECKOUT = Path(__file__).parents[3]
PROGRAMS = {
    "claude-code": "@anthropic-ai/claude-code-linux-*/claude",
    "codex": "@openai/codex-linux-*/vendor/*/bin/codex",
}
WITHOUT_NETWORK = ["unshare", "--map-root-user", "--net"]


@pytest.mark.parametrize("agent", PROGRAMS)
def test_the_model_is_sent_each_memory_at_its_moment(agent, tmp_path):
    program = min(
        (CHECKOUT / ".tools/agents/node_modules").glob(PROGRAMS[agent]),
        key=lambda path: len(str(path)),
        default=None,
    )
    if not program:
        pytest.skip(f"{agent} is not installed. Run scripts/install-agents, on Linux.")
    if (
        not shutil.which("unshare")
        or subprocess.run([*WITHOUT_NETWORK, "true"], capture_output=True).returncode
    ):
        pytest.skip("This machine gives no network namespace, and the agents are never run with a network.")

    run = subprocess.run(
        [
            *WITHOUT_NETWORK,
            sys.executable,
            "-m",
            "tests.agents.programs.conversation",
            agent,
            program,
            tmp_path,
        ],
        cwd=CHECKOUT,
        env={name: os.environ[name] for name in ("HOME", "PATH", "KF_RULE_CACHE_DIR")},
        capture_output=True,
        text=True,
    )

    assert run.returncode == 0, run.stdout + run.stderr
    requests = list(map(json.dumps, json.loads((tmp_path / "requests.json").read_text())))
    counts = {name: [request.count(text) for request in requests] for name, (text, _) in MEMORIES.items()}
    assert counts == {
        "start": [1, 1, 1, 1],
        "prompt": [1, 1, 1, 1],
        "call": [0, 1, 1, 1],
        "stop": [0, 0, 1, 1],
    }
    # The first try was stopped, and the second ran.
    assert (tmp_path / "home/orchard/harvest.log").read_text() == "ran\n"
    # The MCP server is known to the program too.
    assert re.search(r"mcp__pocketleaf|\\npocketleaf\\n", requests[-1])
