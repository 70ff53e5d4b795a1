"""This module writes the lines that connect each agent to this server, and the script that they run."""

import json
import shlex
import sys
from dataclasses import dataclass
from functools import cache
from importlib import resources

from pocketleaf.agents.events import FILE_TOOLS, SHELL_TOOLS, Agent

_TOOLS = f"^({'|'.join((*SHELL_TOOLS, *FILE_TOOLS))})$"
_CLAUDE_EVENTS = {"SessionStart": "", "SubagentStart": "", "UserPromptSubmit": "", "PreToolUse": _TOOLS}
# Each event comes with the pattern of the tools that it is wanted for.
EVENTS = {
    Agent.CLAUDE_CODE: _CLAUDE_EVENTS,
    Agent.CODEX: _CLAUDE_EVENTS,
    Agent.GEMINI: {
        "SessionStart": "",
        "BeforeAgent": "",
        "BeforeTool": _TOOLS,
        "AfterTool": _TOOLS,
        "PreCompress": "",
    },
    Agent.CURSOR: {"sessionStart": "", "beforeSubmitPrompt": "", "preToolUse": _TOOLS, "preCompact": ""},
}
# The hook connects directly too, so a proxy would only hide that it can't.
_FETCH_AND_RUN = (
    "import sys, urllib.request as r; "
    'exec(r.build_opener(r.ProxyHandler({})).open(sys.argv[1] + "/connect.py", timeout=30).read())'
)


@dataclass(frozen=True)
class Step:
    instruction: str
    lines: str


def setup_steps(address: str, token: str) -> dict[str, list[Step]]:
    """Return the steps for each agent, by its name."""
    python = f'"$(command -v python3 || echo {shlex.quote(sys.executable)})"'
    start = f"POCKETLEAF_TOKEN={token} {python} -I -c {shlex.quote(_FETCH_AND_RUN)} {shlex.quote(address)}"
    steps = {
        agent.label: [
            Step(
                f"Paste this into a terminal on the computer that runs {agent.label}. Then start it anew"
                + (", and approve the hooks under /hooks." if agent is Agent.CODEX else "."),
                f"{start} {agent}",
            )
        ]
        for agent in Agent
    }
    over_stdio = {
        "command": "pocketleaf",
        "args": ["mcp", "--url", address],
        "env": {"POCKETLEAF_TOKEN": token},
    }
    return steps | {
        "Any MCP client": [
            Step("Choose streamable HTTP, with this address", f"{address}/mcp"),
            Step("and this header.", f"Authorization: Bearer {token}"),
            Step(
                "If the client only starts commands, install Pocketleaf on that machine and give it this.",
                json.dumps({"mcpServers": {"pocketleaf": over_stdio}}, indent=2),
            ),
        ]
    }


@cache
def setup_script() -> str:
    """Return the installer together with the hook that it installs. It holds no secret."""
    hook, installer = (
        resources.files("pocketleaf").joinpath(name).read_text(encoding="utf-8")
        for name in ("cli/hook.py", "agents/installer.py")
    )
    return f"{installer}\n\nmain({hook!r}, {json.dumps(EVENTS)})\n"
