"""These functions add Pocketleaf's hook and MCP server to agents' settings, and remove them again.

They replace any earlier ones, and keep all else.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pocketleaf.agents.hooked_events import EVENTS

_HOOK_SECONDS = 5
_OUR_HOOK = re.compile(r"\.pocketleaf/(?:hook|link)\.py|pocketleaf'? hook\b")
# Its heading, and its lines up to the last before the next table, whose comments stay.
_OUR_TABLE = re.compile(
    r"""^[ \t]*\[mcp_servers\.["']?pocketleaf["']?(?:\.[^\]\n]*)?\].*\n?"""
    r"(?:(?:[ \t]*(?:#.*)?\n)*[ \t]*[^\s#[].*\n?)*",
    re.MULTILINE,
)
_NO_SETTINGS = ("", "{}", '{"version":1}')

_Change = Callable[[dict[str, Any]], None]


def connect_one(hook_source: str) -> None:
    """Run `/connect.py`, which connects the agent that its command line names."""
    token = os.environ.get("POCKETLEAF_TOKEN", "").strip()
    if len(sys.argv) != 3 or sys.argv[2] not in EVENTS or not token:
        sys.exit(f"Set POCKETLEAF_TOKEN, and give the server's address and one of: {', '.join(EVENTS)}.")
    url, agent = sys.argv[1:]
    # The name has a backup or a source that holds this folder treat the file as a secret.
    hook, secret = Path.home() / ".pocketleaf/hook.py", Path.home() / f".pocketleaf/.env.{agent}"
    try:
        # Every file is read before any is written, so that a bad one leaves all as they were.
        changed = connected_settings(agent, hook_command([hook.as_posix()], agent, url, secret), url, token)
        save_files({hook: hook_source, secret: token, **changed})
    except (OSError, ValueError) as error:
        sys.exit(f"Pocketleaf is not connected: {error}")
    print("Pocketleaf is set up in", " and ".join(map(str, changed)))
    print("Start Codex, and approve the hooks under /hooks." if agent == "codex" else "Start the agent anew.")


def lasting_python() -> Path:
    """Return this Python from outside any virtual environment, which may be deleted."""
    return Path(getattr(sys, "_base_executable", sys.executable))


def hook_command(script: Sequence[str], agent: str, url: str, secret: Path) -> str:
    options = ["--url", url, "--agent", agent, "--token-file", secret.as_posix()]
    # Python exits with 2 if the script is gone, which would block every prompt.
    return f"{shlex.join([lasting_python().as_posix(), '-IS', *script, *options])} || true"


def settings_files(agent: str) -> tuple[Path, Path]:
    """Return the files that hold an agent's hooks and its MCP servers."""
    home = Path.home()
    if agent == "claude-code":
        own = os.environ.get("CLAUDE_CONFIG_DIR")
        return Path(own or home / ".claude", "settings.json"), Path(own or home, ".claude.json")
    if agent == "codex":
        folder = Path(os.environ.get("CODEX_HOME") or home / ".codex")
        return folder / "hooks.json", folder / "config.toml"
    if agent == "gemini":
        both = Path(os.environ.get("GEMINI_CLI_HOME") or home, ".gemini/settings.json")
        return both, both
    return home / ".cursor/hooks.json", home / ".cursor/mcp.json"


def connected_settings(agent: str, command: str, url: str, token: str) -> dict[Path, str]:
    """Return the new text of each of the agent's settings files."""
    url, bearer = f"{url}/mcp", f"Bearer {token}"
    fields = {"claude-code": {"type": "http", "url": url}, "gemini": {"httpUrl": url}}.get(
        agent, {"url": url}
    )

    def add_server(settings: dict[str, Any]) -> None:
        settings.setdefault("mcpServers", {}).update(
            pocketleaf={**fields, "headers": {"Authorization": bearer}}
        )

    table = (
        f"[mcp_servers.pocketleaf]\nurl = {json.dumps(url)}\n"
        f"http_headers = {{ Authorization = {json.dumps(bearer)} }}\n"
    )
    return _edit_settings(agent, lambda settings: _add_hooks(settings, agent, command), add_server, table)


def disconnected_settings(agent: str) -> dict[Path, str]:
    """Return the new text of each file that names Pocketleaf. It is empty where nothing else is left."""

    def remove_server(settings: dict[str, Any]) -> None:
        if settings.get("mcpServers", {}).pop("pocketleaf", None) and not settings["mcpServers"]:
            del settings["mcpServers"]

    named = [path for path in settings_files(agent) if "pocketleaf" in _read_text(path)]
    texts = _edit_settings(agent, _remove_hooks, remove_server, "") if named else {}
    return {path: "" if "".join(texts[path].split()) in _NO_SETTINGS else texts[path] for path in named}


def save_files(texts: dict[Path, str]) -> None:
    """Replace each file in one step, through any link. Only its owner can read it, as it may hold a token."""
    for name, text in texts.items():
        path = name.resolve()
        with drafted(path, text.replace("\n", os.linesep).encode(errors="backslashreplace")) as draft:
            os.replace(draft, path)


@contextmanager
def drafted(path: Path, content: bytes) -> Iterator[Path]:
    """Give a file beside `path` that holds the content, and remove it unless it has been renamed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".pocketleaf-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _edit_settings(agent: str, hooks: _Change, servers: _Change, table: str) -> dict[Path, str]:
    """`table` takes the place of the change `servers` where those are in TOML."""
    first, second = settings_files(agent)
    if first == second:
        return {first: _edit_json(first, [hooks, servers])}
    is_toml = second.suffix == ".toml"
    return {
        first: _edit_json(first, [hooks]),
        second: _edit_toml(second, table) if is_toml else _edit_json(second, [servers]),
    }


def _add_hooks(settings: dict[str, Any], agent: str, command: str) -> None:
    _remove_hooks(settings)
    hooks = settings.setdefault("hooks", {})
    # Gemini CLI counts milliseconds.
    ours = {"command": command, "timeout": _HOOK_SECONDS * (1000 if agent == "gemini" else 1)}
    group = ours if agent == "cursor" else {"hooks": [{"type": "command", **ours}]}
    for name, tools in EVENTS[agent].items():
        hooks.setdefault(name, []).append({"matcher": tools, **group} if tools else group)
    if agent == "cursor":
        settings.setdefault("version", 1)


def _remove_hooks(settings: dict[str, Any]) -> None:
    hooks = settings.get("hooks", {})
    for name, groups in list(hooks.items()):
        if groups and isinstance(groups, list):
            hooks[name] = [kept for kept in map(_without_ours, groups) if kept]
            if not hooks[name]:
                del hooks[name]
            if not hooks:
                del settings["hooks"]


def _without_ours(group: dict[str, Any]) -> dict[str, Any] | None:
    if not group.get("hooks"):
        return None if _OUR_HOOK.search(str(group.get("command"))) else group
    others = [each for each in group["hooks"] if _without_ours(each)]
    return {**group, "hooks": others} if others else None


def _edit_json(path: Path, changes: Iterable[_Change]) -> str:
    try:
        settings = json.loads(_read_text(path).strip() or "{}")
        for change in changes:
            change(settings)
    except (AttributeError, TypeError):
        raise ValueError(
            f"{path} does not have the form of the agent's settings. Nothing was changed."
        ) from None
    except ValueError as error:
        raise ValueError(f"{path} is not plain JSON ({error}). Nothing was changed.") from None
    return json.dumps(settings, indent=2, ensure_ascii=False) + "\n"


def _edit_toml(path: Path, table: str) -> str:
    try:
        text = f"{_OUR_TABLE.sub('', _read_text(path)).rstrip()}\n\n{table}".strip("\n") + "\n"
        # Python reads TOML since 3.11.
        with suppress(ImportError):
            import tomllib

            tomllib.loads(text)
    except ValueError as error:
        raise ValueError(
            f"{path} can't take [mcp_servers.pocketleaf] ({error}). Nothing was changed."
        ) from None
    return text


def _read_text(path: Path) -> str:
    if not path.exists():
        return ""
    content = path.read_bytes()
    is_wide = content[:2] in (b"\xff\xfe", b"\xfe\xff")
    return content.decode("utf-16" if is_wide else "utf-8-sig").replace("\r\n", "\n")
