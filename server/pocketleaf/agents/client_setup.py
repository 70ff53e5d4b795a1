"""This module writes the lines that connect each agent to this server."""

import json
import shlex
from dataclasses import dataclass

HOOK_TIMEOUT_SECONDS = 5


@dataclass(frozen=True)
class Step:
    instruction: str
    lines: str


def setup_steps(address: str, token: str) -> dict[str, list[Step]]:
    """Return the steps for each agent, by its name."""
    url, bearer = f"{address}/mcp", f"Bearer {token}"
    command = f"POCKETLEAF_TOKEN={token} {shlex.join(['pocketleaf', 'hook', '--url', address])}"
    hook = [{"hooks": [{"type": "command", "command": command, "timeout": HOOK_TIMEOUT_SECONDS}]}]
    over_http = {"url": url, "headers": {"Authorization": bearer}}
    over_stdio = {
        "command": "pocketleaf",
        "args": ["mcp", "--url", address],
        "env": {"POCKETLEAF_TOKEN": token},
    }
    return {
        "Claude Code": [
            Step(
                "Run this in a terminal.",
                f"claude mcp add --scope user --transport http pocketleaf {shlex.quote(url)} "
                f'--header "Authorization: {bearer}"',
            ),
            Step(
                "To have memories added to prompts unasked, install Pocketleaf on that machine, and merge "
                "this into ~/.claude/settings.json.",
                _json({"hooks": {"UserPromptSubmit": hook, "SessionStart": hook}}),
            ),
        ],
        "Codex": [
            Step(
                "Add this to ~/.codex/config.toml.",
                f"[mcp_servers.pocketleaf]\nurl = {json.dumps(url)}\n"
                f'http_headers = {{ Authorization = "{bearer}" }}',
            )
        ],
        "Cursor": [
            Step("Merge this into ~/.cursor/mcp.json.", _json({"mcpServers": {"pocketleaf": over_http}}))
        ],
        "Any MCP client": [
            Step("Choose streamable HTTP, with this address", url),
            Step("and this header.", f"Authorization: {bearer}"),
            Step(
                "If the client only starts commands, install Pocketleaf on that machine and give it this.",
                _json({"mcpServers": {"pocketleaf": over_stdio}}),
            ),
        ],
    }


def _json(value: object) -> str:
    return json.dumps(value, indent=2)
