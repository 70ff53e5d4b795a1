"""This module reads the hook events of Claude Code, Codex, Gemini CLI and Cursor, and writes their answers.

No answer ever grants a permission: it adds context, refuses a call, or is empty.
"""

import posixpath
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Any

from pocketleaf.agents.hooked_events import FILE_TOOLS, SHELL_TOOLS
from pocketleaf.content import shell
from pocketleaf.content.cues import ToolCall
from pocketleaf.content.folder_paths import is_absolute, normalise
from pocketleaf.errors import BadInput


class Agent(StrEnum):
    CLAUDE_CODE = "claude-code"
    CODEX = "codex"
    GEMINI = "gemini"
    CURSOR = "cursor"

    @property
    def label(self) -> str:
        """Return the name that people and the formats use."""
        return {"claude-code": "Claude Code", "gemini": "Gemini CLI"}.get(self, self.capitalize())


class Moment(Enum):
    START = auto()
    RESUME = auto()
    COMPACTION = auto()
    PROMPT = auto()
    BEFORE_TOOL = auto()
    AFTER_TOOL = auto()
    OTHER = auto()


_MOMENTS = {
    Moment.START: ("SessionStart", "sessionStart", "SubagentStart"),
    Moment.COMPACTION: ("PostCompact", "PreCompress", "preCompact"),
    Moment.PROMPT: ("UserPromptSubmit", "BeforeAgent", "beforeSubmitPrompt"),
    Moment.BEFORE_TOOL: ("PreToolUse", "BeforeTool", "preToolUse"),
    Moment.AFTER_TOOL: ("PostToolUse", "AfterTool", "postToolUse"),
}
_MOMENT_OF = {name: moment for moment, names in _MOMENTS.items() for name in names}
_GEMINI_EVENTS = ("BeforeAgent", "BeforeTool", "AfterTool", "PreCompress")
_MACHINE_TURNS = ("system", "loop_wakeup", "poll_event")
# What the programs put before the person's words, such as this hook's own briefing.
_ADDED_TO_PROMPT = re.compile(r"\A(?:\s*<(hook_context|system-reminder|ide_\w+)>.*?</\1>)++", re.DOTALL)
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)
_MAX_NAME_LENGTH = 1000
_MAX_PER_CALL = 50


@dataclass(frozen=True)
class Event:
    agent: Agent
    name: str
    moment: Moment
    session: str
    # A subagent has a context of its own within the session.
    subagent: str
    folder: str
    prompt: str
    call: ToolCall

    @property
    def takes_context(self) -> bool:
        # Gemini CLI takes it only with the tool's result.
        return self.name != "BeforeTool"

    def with_context(self, text: str) -> dict[str, Any]:
        if self.agent is Agent.CURSOR:
            return {"additional_context": text} | ({"continue": True} if self.moment is Moment.PROMPT else {})
        return {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": text}}

    def refused(self, reason: str, for_person: str) -> dict[str, Any]:
        if self.agent is Agent.CURSOR:
            return {"permission": "deny", "agent_message": reason, "user_message": for_person}
        if self.agent is Agent.GEMINI:
            return {"decision": "deny", "reason": reason}
        refusal = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": self.name, **refusal}}


def read_event(fields: Mapping[str, Any], named_agent: Agent | None = None) -> Event:
    name = _text(fields, "hook_event_name") or "UserPromptSubmit"
    roots = fields.get("workspace_roots")
    # A window without a folder is in no project, whereas an event that names none looks in all.
    root = next((each for each in roots if isinstance(each, str)), "/") if isinstance(roots, list) else ""
    folder, moment = (_text(fields, "cwd") or root)[:_MAX_NAME_LENGTH], _moment(name, fields)
    folder = normalise(folder) or folder[:1]
    return Event(
        _agent(name, fields, named_agent),
        name,
        moment,
        (_text(fields, "conversation_id") or _text(fields, "session_id"))[:_MAX_NAME_LENGTH],
        _text(fields, "agent_id") or ("unnamed" if name == "SubagentStart" else ""),
        folder,
        _ADDED_TO_PROMPT.sub("", _text(fields, "prompt")),
        _tool_call(fields, folder) if moment in (Moment.BEFORE_TOOL, Moment.AFTER_TOOL) else ToolCall(),
    )


def _agent(name: str, fields: Mapping[str, Any], named: Agent | None) -> Agent:
    # Cursor also runs the hooks that were set up for Claude Code.
    if name[0].islower():
        return Agent.CURSOR
    if name in _GEMINI_EVENTS:
        return Agent.GEMINI
    transcript = _text(fields, "transcript_path").replace("\\", "/")
    if "turn_id" in fields or "/rollout-" in transcript:
        return named or Agent.CODEX
    return named or (Agent.GEMINI if "/.gemini/" in transcript else Agent.CLAUDE_CODE)


def _moment(name: str, fields: Mapping[str, Any]) -> Moment:
    moment, source = _MOMENT_OF.get(name, Moment.OTHER), fields.get("source")
    if moment is Moment.START and source in ("resume", "fork"):
        return Moment.RESUME
    # Gemini CLI sends this before every turn, and only then sees whether there is anything to compress.
    is_only_possible = name == "PreCompress" and fields.get("trigger") == "auto"
    is_machine = moment is Moment.PROMPT and source in _MACHINE_TURNS
    return Moment.OTHER if is_only_possible or is_machine else moment


def _tool_call(fields: Mapping[str, Any], folder: str) -> ToolCall:
    tool, given = _text(fields, "tool_name"), fields.get("tool_input")
    if not isinstance(given, dict) or tool not in (*SHELL_TOOLS, *FILE_TOOLS):
        return ToolCall()
    line = given.get("command") or given.get("cmd")
    line = shlex.join(map(str, line)) if isinstance(line, list) else line if isinstance(line, str) else ""
    commands = list(shell.commands_in(line))[:_MAX_PER_CALL] if tool in SHELL_TOOLS else []
    paths = [
        *(given.get(name) for name in ("file_path", "notebook_path", "path") if tool in FILE_TOOLS),
        # Codex sends a whole patch as the command.
        *_PATCHED_FILE.findall(line),
        *shell.files_changed_by(commands),
    ]
    named = [
        path[:_MAX_NAME_LENGTH] for path in paths if path and isinstance(path, str) and path != "/dev/null"
    ]
    return ToolCall(commands, [_absolute(path, folder) for path in named[:_MAX_PER_CALL]])


def _absolute(path: str, folder: str) -> str:
    path = normalise(path if is_absolute(path) or not folder else f"{folder}/{path}")
    return posixpath.normpath(path.removeprefix("/") if path.startswith("/~") else path)


def _text(fields: Mapping[str, Any], name: str) -> str:
    value = fields.get(name) or ""
    if not isinstance(value, str):
        raise BadInput(f"{name} has to be text.")
    return value
