"""This module writes the lines that connect an agent or a computer to this server."""

import json
import shlex
import sys
from dataclasses import dataclass

from pocketleaf.agents.events import Agent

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


def link_steps(address: str, token: str) -> dict[str, list[Step]]:
    """Return the step that links a computer, for each kind of system."""
    url, quoted = shlex.quote(address), address.replace("'", "''")
    return {
        "Linux or macOS": [
            Step(
                "Paste this into a terminal on that computer.",
                f"curl -fsS --create-dirs -o ~/.pocketleaf/link.py {url}/link.py && "
                f"POCKETLEAF_TOKEN={token} python3 ~/.pocketleaf/link.py --url {url}",
            )
        ],
        "Windows": [
            Step(
                "Paste this into PowerShell on that computer.",
                f"curl.exe -fsS --create-dirs -o \"$HOME/.pocketleaf/link.py\" '{quoted}/link.py'; "
                f"$env:POCKETLEAF_TOKEN='{token}'; py \"$HOME/.pocketleaf/link.py\" --url '{quoted}'",
            )
        ],
    }
