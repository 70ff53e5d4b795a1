"""Parses Claude Code's `projects/<slug>/<session>.jsonl`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from zlib import crc32

from pocketleaf.content.file import File
from pocketleaf.formats.reading.json_values import list_in, map_in, text_in, words_in
from pocketleaf.formats.reading.projects import claude_slug
from pocketleaf.formats.transcripts import tools
from pocketleaf.formats.transcripts.branches import Branches
from pocketleaf.formats.transcripts.events import OWN_COMMAND, Aside, Event, FileEdit, Role
from pocketleaf.formats.transcripts.message_queue import MessageQueue
from pocketleaf.formats.transcripts.parser import Record, TranscriptParser
from pocketleaf.formats.transcripts.pictures import NO_WORDS, pictures_in

_TITLES = {
    "custom-title": ("own_title", "customTitle"),
    "ai-title": ("given_title", "aiTitle"),
    "summary": ("summary", "summary"),
}
_BOOKKEEPING = re.compile(
    r"system|progress|(?:permission-|memory-)?mode|last-prompt|tag|started|result|relocated|frame-link"
    r"|(?:agent|artifact|file-history|attribution|worktree|bridge|atis|marble-origami)-[a-z-]+"
    r"|api-request[a-z-]*|cost-state|content-replacement|(?:fork-context|observer)-ref|tools-used"
    r"|history-suppression|isolation-latch|session-owner|dev-mods"
)
_ENDINGS = {"continued-in": "Continued in another session", "ended-by-model": "Ended by the agent"}
# The parent of a conversation's first record.
_NO_PARENT = "-"
# Of the records between two turns, so many are remembered.
_MAX_TIP = 20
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
            events = _message(record, map_in(record.get("message")).get("content"))
            return (
                list(map(_set_aside, events)) if record.get("isSidechain") and not self.subagent else events
            )
        if record_type == "pr-link":
            return [Event(Role.ASIDE, text_in(record.get("prUrl")), name=Aside.PULL_REQUEST)]
        # These two hold what the person types while the agent is at work.
        if record_type == "attachment":
            queued = map_in(record.get("attachment"))
            typed = queued.get("type") == "queued_command" and queued.get("commandMode", "prompt") == "prompt"
            return _message(queued, queued.get("prompt")) if typed else []
        if record_type == "queue-operation":
            events = _message({}, record.get("content")) if record.get("operation") == "enqueue" else []
            return [replace(event, queued=True) for event in events]
        if record_type in _ENDINGS:
            return [Event(Role.ASIDE, name=_ENDINGS[record_type])]
        if record_type in _TITLES:
            name, field = _TITLES[record_type]
            self.set_latest(name, record.get(field))
            return []
        return [] if _BOOKKEEPING.fullmatch(record_type) else None

    def follow(self, record: Record, offset: int, branches: Branches, queue: MessageQueue) -> None:
        if record.get("isSidechain") and not self.subagent:
            return
        message, attachment = map_in(record.get("message")), map_in(record.get("attachment"))
        match record.get("type"):
            case "queue-operation":
                queue.apply(text_in(record.get("operation")), words_in(record.get("content")), offset)
            case "attachment" if attachment.get("type") == "queued_command":
                queue.note_repeat(words_in(attachment.get("prompt")))
            case "user" if text := words_in(message.get("content")):
                queue.note_repeat(text)
            case "assistant":
                queue.note_answer(ends_turn=message.get("stop_reason") == "end_turn")
            case "last-prompt" if record.get("rewound"):
                branches.rewind(branches.turn_with(_short_id(record.get("leafUuid"))), offset)
        if text_in(record.get("uuid")) and "parentUuid" in record:
            _follow_parent(record, offset, branches)


def _follow_parent(record: Record, offset: int, branches: Branches) -> None:
    """Each record names its parent. After a rewind, the person's message has that of an earlier turn."""
    own, parent = _short_id(record["uuid"]), _short_id(record["parentUuid"])
    content = map_in(record.get("message")).get("content")
    is_result = any(map_in(block).get("type") == "tool_result" for block in list_in(content))
    is_message = record.get("type") in ("user", "assistant") and not record.get("isMeta")
    earlier = None if parent in branches.tip else branches.turn_with(parent)
    if not is_message:
        # A hook's output may come between the place that was gone back to and the new message.
        goes_back = earlier is not None and parent != _NO_PARENT and record.get("type") != "progress"
        ids = branches.turns[earlier or 0].ids if goes_back else branches.tip
        ids[1:] = [*ids[1:], own][-_MAX_TIP:]
        return
    if parent not in branches.tip:
        branches.go_on_from(parent)
    if record["type"] == "user" and not is_result and not _is_interruption(content):
        # Its own id marks a turn too, which tells a record that is written again from a new one.
        is_new = earlier is not None and f"={own}" not in branches.turns[earlier].ids
        is_typed = is_new and any(event.role is Role.PERSON for event in _message(record, content))
        if is_typed and (parent != _NO_PARENT or _starts_over(record, branches)):
            branches.rewind(earlier, offset)
        before = [each for each in branches.tip if not each.startswith("=")]
        branches.begin_turn(offset, list(dict.fromkeys([*before, parent, f"={own}"])))
    branches.tip, branches.is_linked = [own], branches.is_linked or parent != _NO_PARENT


def _is_interruption(content: Any) -> bool:
    return words_in(content).startswith("[Request interrupted")


def _starts_over(record: Record, branches: Branches) -> bool:
    """Tell whether a message without a parent replaces the first. A broken chain looks much the same."""
    if position := map_in(record.get("turnPosition")):
        return position.get("turnIndex") == 1
    return branches.is_linked and len(branches.turns) == 1


def _short_id(value: Any) -> str:
    return f"{crc32(text.encode(errors='replace')):x}{text[-2:]}" if (text := text_in(value)) else _NO_PARENT


def _is_typical(record: Record) -> bool:
    if record.get("type") in ("user", "assistant") and "content" in map_in(record.get("message")):
        return True
    marks = ("parentUuid", "isSidechain", "leafUuid", "isSnapshotUpdate")
    return "type" in record and any(mark in record for mark in marks)


def _message(record: Record, content: Any) -> list[Event]:
    events = list(_blocks(record, content))
    if pictures := pictures_in(content):
        said = [event for event in events if event.is_speech and event.text]
        if not said:
            events.append(_speech_event(record, NO_WORDS))
        (said or events)[-1].pictures = pictures
    return events


def _blocks(record: Record, content: Any) -> Iterator[Event]:
    for block in content if isinstance(content, list) else [content]:
        fields = map_in(block)
        match fields.get("type"):
            case "tool_use" | "server_tool_use":
                yield tools.call(fields.get("name"), fields.get("input"), fields.get("id"))
            case "tool_result":
                yield from _result(record, fields)
            case "thinking":
                yield Event(Role.THINKING, text_in(fields.get("thinking")))
            case "image" | "document" if not pictures_in([block]):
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
    result.pictures = pictures_in(block.get("content"))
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
    if _is_interruption(text):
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
