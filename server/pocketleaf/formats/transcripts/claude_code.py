"""Parses Claude Code's `projects/<slug>/<session>.jsonl`."""

import re
from collections.abc import Iterator
from typing import Any

from pocketleaf.content.file import File
from pocketleaf.formats.reading.json_values import list_in, map_in, text_in, words_in
from pocketleaf.formats.reading.projects import claude_slug
from pocketleaf.formats.transcripts import tools
from pocketleaf.formats.transcripts.events import OWN_COMMAND, Aside, Event, FileEdit, Role
from pocketleaf.formats.transcripts.parser import Record, TranscriptParser

_TITLES = {
    "custom-title": ("own_title", "customTitle"),
    "ai-title": ("given_title", "aiTitle"),
    "summary": ("summary", "summary"),
}
_BOOKKEEPING = re.compile(
    r"system|progress|(?:permission-)?mode|queue-operation|last-prompt|tag|started|result|relocated"
    r"|(?:agent|file-history|attribution|worktree|bridge|atis)-[a-z-]+|frame-link"
)
# What the program puts into the person's turn. HTML that they paste has no such tags.
_INJECTED = re.compile(
    r"<(system-reminder|(?:local-)?command-[a-z]+|ide_[a-z_]+|task-notification|bash-std(?:out|err)"
    r"|[a-z-]+-hook)>.*?(?:</\1>|\Z)",
    re.DOTALL,
)
_TYPED = re.compile(r"<(command-name|command-args|bash-input)>([^<]*)</\1>")
_OWN_OUTPUT = re.compile(r"</?bash-std(?:out|err)>")
_TEAMMATE = re.compile(r'<teammate-message teammate_id="([^"]*)"[^>]*>|</teammate-message>')
# The person can turn a tool down with some words, which then stand in its result.
_SAID_ON_DECLINING = re.compile(r"the user said:\n(.*?)(?:\n\nNote: The user's next message|\Z)", re.DOTALL)


class ClaudeCode(TranscriptParser):
    agent = "Claude Code"

    @staticmethod
    def recognises(file: File, records: list[Record]) -> bool:
        if file.location.suffix == ".json":
            return False
        # The start can be all bookkeeping, or one long line.
        placed = bool(claude_slug(file)[0]) and "memory" not in file.full_parts[-2:-1]
        return (placed and any("type" in record for record in records)) or any(map(_is_typical, records))

    @staticmethod
    def parent_session(file: File, records: list[Record]) -> str | None:
        folders = file.full_parts[:-1]
        if "subagents" in folders[-3:]:
            return folders[-2 - folders[::-1].index("subagents")] if folders[0] != "subagents" else ""
        # Early versions wrote a subagent's lines into the parent's file, which then starts with the person's.
        first = next((record for record in records if record.get("type") in ("user", "assistant")), {})
        return text_in(first.get("sessionId")) if first.get("isSidechain") and first.get("agentId") else None

    def events(self, record: Record) -> list[Event] | None:
        record_type = text_in(record.get("type"))
        self.set_once(
            folder=record.get("cwd"), branch=record.get("gitBranch"), session=record.get("sessionId")
        )
        if record_type in ("user", "assistant"):
            events = list(_message(record, map_in(record.get("message")).get("content")))
            return (
                list(map(_set_aside, events)) if record.get("isSidechain") and not self.subagent else events
            )
        if record_type == "pr-link":
            return [Event(Role.ASIDE, text_in(record.get("prUrl")), name=Aside.PULL_REQUEST)]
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
                yield from _result(record, fields)
            case "thinking":
                yield Event(Role.THINKING, text_in(fields.get("thinking")))
            case "image" | "document":
                yield Event(Role.ASIDE, name=f"Attached: {fields['type']}")
            case _:
                yield _speech_event(record, words_in(block))


def _set_aside(event: Event) -> Event:
    """Keep what is said in a subagent's lines from passing for the person's or the main agent's words."""
    if not event.is_speech:
        return event
    return Event(Role.ASIDE, event.text, "Task for a subagent" if event.role is Role.PERSON else "Subagent")


def _result(record: Record, block: Record) -> Iterator[Event]:
    text, failed = words_in(block.get("content")), block.get("is_error") is True
    applied = _applied_edits(map_in(record.get("toolUseResult")))
    result = tools.result(text, block.get("tool_use_id"), failed=failed, applied=applied)
    yield result
    if failed and result.declined and (said := _SAID_ON_DECLINING.search(text)):
        yield Event(Role.PERSON, said[1].strip())


def _applied_edits(report: Record) -> Iterator[FileEdit]:
    for hunk in list_in(report.get("structuredPatch")) if (path := text_in(report.get("filePath"))) else ():
        yield from tools.hunks(path, "\n".join(map(text_in, list_in(map_in(hunk).get("lines")))))


def _speech_event(record: Record, text: str) -> Event:
    message = map_in(record.get("message"))
    if record.get("isApiErrorMessage"):
        return Event(Role.ASIDE, text, name=Aside.ERROR)
    if message.get("model") == "<synthetic>" and text == "No response requested.":
        return Event(Role.ASIDE)
    if record.get("type") == "assistant":
        return Event(Role.AGENT, text, interim=message.get("stop_reason") == "tool_use")
    if record.get("isCompactSummary"):
        return Event(Role.ASIDE, text, name="Summary of the conversation so far")
    if record.get("isMeta"):
        return Event(Role.ASIDE)
    if text.startswith("[Request interrupted"):
        return Event(Role.ASIDE, name=Aside.INTERRUPTED)
    if teammate := _TEAMMATE.match(text):
        return Event(Role.ASIDE, _TEAMMATE.sub("", text).strip(), name=f"Message from {teammate[1]}")
    if _OWN_OUTPUT.match(text):
        return tools.result(_OWN_OUTPUT.sub("", text), OWN_COMMAND, failed=False)
    typed = dict(_TYPED.findall(text)) if text.startswith("<") else {}
    if "bash-input" in typed:
        return Event(Role.PERSON, f"!{typed['bash-input']}", call=OWN_COMMAND)
    if "command-name" in typed:
        return Event(Role.PERSON, f"{typed['command-name']} {typed.get('command-args', '')}".strip())
    return Event(Role.PERSON, _INJECTED.sub("", text).strip())
