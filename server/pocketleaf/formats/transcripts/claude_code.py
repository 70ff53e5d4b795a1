"""Parses Claude Code's `projects/<slug>/<session>.jsonl`."""

import re
from collections.abc import Iterator
from typing import Any

from pocketleaf.content.file import File
from pocketleaf.formats.reading.json_values import map_in, text_in, words_in
from pocketleaf.formats.reading.projects import claude_slug
from pocketleaf.formats.transcripts import tools
from pocketleaf.formats.transcripts.events import Event, Role
from pocketleaf.formats.transcripts.parser import Record, TranscriptParser

_TITLES = {
    "custom-title": ("own_title", "customTitle"),
    "ai-title": ("given_title", "aiTitle"),
    "summary": ("summary", "summary"),
}
_BOOKKEEPING = re.compile(
    r"system|progress|(?:permission-)?mode|queue-operation|last-prompt|tag|started|result|relocated"
    r"|(?:agent|file-history|attribution|worktree|bridge|atis)-[a-z-]+|(?:pr|frame)-link"
)
# What the program puts into the person's turn. HTML that they paste has no such tags.
_INJECTED = re.compile(
    r"<(system-reminder|(?:local-)?command-[a-z]+|ide_[a-z_]+|task-notification|bash-std(?:out|err)"
    r"|[a-z-]+-hook)>.*?(?:</\1>|\Z)",
    re.DOTALL,
)
_TYPED = re.compile(r"<(command-name|command-args|bash-input)>([^<]*)</\1>")


class ClaudeCode(TranscriptParser):
    agent = "Claude Code"

    @staticmethod
    def recognises(file: File, records: list[Record]) -> bool:
        if file.location.suffix == ".json":
            return False
        # The start can be all bookkeeping, or one long line.
        placed = bool(claude_slug(file)[0]) and "memory" not in file.full_parts[-2:-1]
        return (placed and any("type" in record for record in records)) or any(map(_is_typical, records))

    def events(self, record: Record) -> list[Event] | None:
        record_type = text_in(record.get("type"))
        self.set_once(
            folder=record.get("cwd"), branch=record.get("gitBranch"), session=record.get("sessionId")
        )
        if record_type in ("user", "assistant"):
            self.set_once(subagent=record.get("agentId") if record.get("isSidechain") else "")
            return list(_message(record, map_in(record.get("message")).get("content")))
        if record_type == "attachment":
            # What the person types while the agent is at work.
            queued = map_in(record.get("attachment"))
            typed = queued.get("type") == "queued_command" and queued.get("commandMode", "prompt") == "prompt"
            return list(_message(queued, queued.get("prompt"))) if typed else []
        if record_type in _TITLES:
            name, field = _TITLES[record_type]
            self.set_latest(name, record.get(field))
            return []
        return [] if _BOOKKEEPING.fullmatch(record_type) else None


def _is_typical(record: Record) -> bool:
    if record.get("type") in ("user", "assistant") and "content" in map_in(record.get("message")):
        return True
    marks = ("parentUuid", "isSidechain", "leafUuid", "isSnapshotUpdate")
    return "type" in record and any(mark in record for mark in marks)


def _message(record: Record, content: Any) -> Iterator[Event]:
    for block in content if isinstance(content, list) else [content]:
        fields = map_in(block)
        match fields.get("type"):
            case "tool_use" | "server_tool_use":
                yield tools.call(fields.get("name"), fields.get("input"), fields.get("id"))
            case "tool_result":
                failed = fields.get("is_error") is True
                yield tools.result(words_in(fields.get("content")), fields.get("tool_use_id"), failed=failed)
            case "thinking":
                yield Event(Role.THINKING, text_in(fields.get("thinking")))
            case "image" | "document":
                yield Event(Role.ASIDE, name=f"Attached: {fields['type']}")
            case _:
                yield _speech_event(record, words_in(block))


def _speech_event(record: Record, text: str) -> Event:
    if record.get("isApiErrorMessage"):
        return Event(Role.ASIDE, text, name="Error")
    if record.get("type") == "assistant":
        return Event(Role.AGENT, text)
    if record.get("isCompactSummary"):
        return Event(Role.ASIDE, text, name="Summary of the conversation so far")
    if record.get("isMeta"):
        return Event(Role.ASIDE)
    if text.startswith("[Request interrupted"):
        return Event(Role.ASIDE, name="Interrupted")
    typed = dict(_TYPED.findall(text)) if text.startswith("<") else {}
    if "bash-input" in typed:
        return Event(Role.PERSON, f"!{typed['bash-input']}")
    if "command-name" in typed:
        return Event(Role.PERSON, f"{typed['command-name']} {typed.get('command-args', '')}".strip())
    return Event(Role.PERSON, _INJECTED.sub("", text).strip())
