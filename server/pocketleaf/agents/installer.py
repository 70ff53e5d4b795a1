"""This script connects an agent on the computer that runs it. The server sends it as `/connect.py`.

It adds Pocketleaf's hook and MCP server to the agent's settings, in place of any earlier ones, and keeps all
else. It has to run by itself, on Python 3.9 too.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

TIMEOUT_SECONDS = 5
_OUR_HOOK = re.compile(r"\.pocketleaf/hook\.py|pocketleaf'? hook\b")
# Its heading, and its lines up to the last before the next table, whose comments stay.
_OUR_TABLE = re.compile(
    r"""^[ \t]*\[mcp_servers\.["']?pocketleaf["']?(?:\.[^\]\n]*)?\].*\n?"""
    r"(?:(?:[ \t]*(?:#.*)?\n)*[ \t]*[^\s#[].*\n?)*",
    re.MULTILINE,
)


def main(hook_source: str, events: dict[str, dict[str, str]]) -> None:
    """`events` holds, for each agent, the events to listen to, each with the pattern of its tools."""
    token = os.environ.get("POCKETLEAF_TOKEN", "").strip()
    if len(sys.argv) != 3 or sys.argv[2] not in events or not token:
        sys.exit(f"Set POCKETLEAF_TOKEN, and give the server's address and one of: {', '.join(events)}.")
    url, agent = sys.argv[1:]
    # The name has a backup or a source that holds this folder treat the file as a secret.
    hook, secret = Path.home() / ".pocketleaf/hook.py", Path.home() / f".pocketleaf/.env.{agent}"
    python = getattr(sys, "_base_executable", sys.executable)
    words = [python, "-IS", str(hook), "--url", url, "--agent", agent, "--token-file", str(secret)]
    # Python exits with 2 if the script is gone, which would block every prompt.
    command = f"{shlex.join(words)} || true"
    try:
        # Every file is read before any is written, so that a bad one leaves all as they were.
        changed = _settings(agent, command, events[agent], f"{url}/mcp", {"Authorization": f"Bearer {token}"})
        for path, text in {hook: hook_source, secret: token, **changed}.items():
            _write(path, text)
    except (OSError, ValueError) as error:
        sys.exit(f"Pocketleaf is not connected: {error}")
    print("Pocketleaf is set up in", " and ".join(map(str, changed)))
    print("Start Codex, and approve the hooks under /hooks." if agent == "codex" else "Start the agent anew.")


def _settings(
    agent: str, command: str, events: dict[str, str], url: str, headers: dict[str, str]
) -> dict[Path, str]:
    """Return the new text of each of the agent's settings files."""
    home = Path.home()

    def hooks(settings: dict[str, Any]) -> None:
        _add_hooks(settings, agent, command, events)

    def server(**fields: str) -> Callable[[dict[str, Any]], None]:
        return lambda settings: settings.setdefault("mcpServers", {}).update(
            pocketleaf={**fields, "headers": headers}
        )

    if agent == "claude-code":
        own = os.environ.get("CLAUDE_CONFIG_DIR")
        return {
            **_edit(Path(own or home / ".claude", "settings.json"), hooks),
            **_edit(Path(own or home, ".claude.json"), server(type="http", url=url)),
        }
    if agent == "codex":
        folder = Path(os.environ.get("CODEX_HOME") or home / ".codex")
        return {**_edit(folder / "hooks.json", hooks), **_edit_toml(folder / "config.toml", url, headers)}
    if agent == "gemini":
        folder = Path(os.environ.get("GEMINI_CLI_HOME") or home, ".gemini")
        return _edit(folder / "settings.json", hooks, server(httpUrl=url))
    return {**_edit(home / ".cursor/hooks.json", hooks), **_edit(home / ".cursor/mcp.json", server(url=url))}


def _add_hooks(settings: dict[str, Any], agent: str, command: str, events: dict[str, str]) -> None:
    hooks = settings.setdefault("hooks", {})
    for name, groups in hooks.items():
        if isinstance(groups, list):
            hooks[name] = [kept for kept in map(_without_ours, groups) if kept]
    # Gemini CLI counts milliseconds.
    ours = {"command": command, "timeout": TIMEOUT_SECONDS * (1000 if agent == "gemini" else 1)}
    group = ours if agent == "cursor" else {"hooks": [{"type": "command", **ours}]}
    for name, tools in events.items():
        hooks.setdefault(name, []).append({"matcher": tools, **group} if tools else group)
    if agent == "cursor":
        settings.setdefault("version", 1)


def _without_ours(group: dict[str, Any]) -> dict[str, Any] | None:
    if not group.get("hooks"):
        return None if _OUR_HOOK.search(str(group.get("command"))) else group
    others = [each for each in group["hooks"] if _without_ours(each)]
    return {**group, "hooks": others} if others else None


def _edit(path: Path, *changes: Callable[[dict[str, Any]], None]) -> dict[Path, str]:
    try:
        settings = json.loads(_read(path).strip() or "{}")
        for change in changes:
            change(settings)
    except (AttributeError, TypeError):
        raise ValueError(
            f"{path} does not have the form of the agent's settings. Nothing was changed."
        ) from None
    except ValueError as error:
        raise ValueError(f"{path} is not plain JSON ({error}). Nothing was changed.") from None
    return {path: json.dumps(settings, indent=2, ensure_ascii=False) + "\n"}


def _edit_toml(path: Path, url: str, headers: dict[str, str]) -> dict[Path, str]:
    pairs = ", ".join(f"{name} = {json.dumps(value)}" for name, value in headers.items())
    table = f"[mcp_servers.pocketleaf]\nurl = {json.dumps(url)}\nhttp_headers = {{ {pairs} }}\n"
    try:
        text = f"{_OUR_TABLE.sub('', _read(path)).rstrip()}\n\n{table}".lstrip("\n")
        # Python reads TOML since 3.11.
        with suppress(ImportError):
            import tomllib

            tomllib.loads(text)
    except ValueError as error:
        raise ValueError(
            f"{path} can't take [mcp_servers.pocketleaf] ({error}). Nothing was changed."
        ) from None
    return {path: text}


def _read(path: Path) -> str:
    if not path.exists():
        return ""
    content = path.read_bytes()
    is_wide = content[:2] in (b"\xff\xfe", b"\xfe\xff")
    return content.decode("utf-16" if is_wide else "utf-8-sig").replace("\r\n", "\n")


def _write(path: Path, text: str) -> None:
    """Replace a file in one step, through any link. Only its owner can read it, as it may hold the token."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    try:
        with open(descriptor, "w", encoding="utf-8", errors="backslashreplace") as file:
            file.write(text)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
