"""Parses Gemini CLI's `chats/session-*.json`, or `.jsonl` in which later lines revise earlier ones."""

import re
from collections.abc import Iterator
from typing import Any

from pocketleaf.content.file import File
from pocketleaf.formats.reading.json_values import (
    SkipCounts,
    head_text,
    list_in,
    map_in,
    text_in,
    values_in,
    words_in,
)
from pocketleaf.formats.transcripts import tools
from pocketleaf.formats.transcripts.branches import Branches
from pocketleaf.formats.transcripts.events import Aside, Event, Role
from pocketleaf.formats.transcripts.gemini_log import GeminiLog
from pocketleaf.formats.transcripts.message_queue import MessageQueue
from pocketleaf.formats.transcripts.parser import Record, TranscriptParser
from pocketleaf.formats.transcripts.pictures import pictures_in

# A longer log is read a line at a time, and its messages stay as they were first written.
MAX_REPLAYED_BYTES = 4 * 1024 * 1024

# A command that fails still has the status `success`. Its exit code follows its output.
_EXIT_CODE = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)
# What the program puts into the person's turn, by itself or after their words.
_INJECTED = re.compile(r"<(session_context|hook_context)>.*?(?:</\1>|\Z)", re.DOTALL)


class Gemini(TranscriptParser):
    agent = "Gemini CLI"

    def __init__(self, *, subagent: bool = False) -> None:
        super().__init__(subagent=subagent)
        self._latest: tuple[Any, list[tuple[Role, str, str]]] = (None, [])

    @staticmethod
    def recognises(file: File, records: list[Record]) -> bool:
        if any(record.get("type") == "gemini" and "content" in record for record in records):
            return True
        return all(
            f'"{name}"' in head_text(file)[:1000] for name in ("sessionId", "projectHash", "startTime")
        )

    @staticmethod
    def parent_session(file: File, records: list[Record]) -> str | None:
        if file.full_parts[-3:-2] == ("chats",):
            return file.full_parts[-2]
        return "" if any(record.get("kind") == "subagent" for record in records[:1]) else None

    @staticmethod
    def replay(file: File, skipped: SkipCounts) -> list[Any] | None:
        if file.location.suffix != ".json" and file.size > MAX_REPLAYED_BYTES:
            return None
        log = GeminiLog()
        for record in map(map_in, values_in(file.whole_text(), skipped)):
            log.add(record)
        return log.records()

    def follow(self, record: Record, offset: int, branches: Branches, queue: MessageQueue) -> None:
        if "$rewindTo" in record:
            branches.rewind(branches.turn_with(text_in(record["$rewindTo"])), offset)
        elif (own := text_in(record.get("id"))[:100]) and branches.turn_with(own) is None:
            branches.begin_turn(offset, [own])

    def events(self, record: Record) -> list[Event] | None:
        if "$rewindTo" in record or "$patch" in record:
            return []
        if "$set" in record or "sessionId" in record:
            fields = map_in(record.get("$set", record))
            self.set_once(session=fields.get("sessionId"), began=fields.get("startTime"))
            self.set_latest("summary", fields.get("summary"))
            return []
        if record.get("type") == "error":
            return [Event(Role.ASIDE, words_in(record.get("content")), name=Aside.ERROR)]
        if record.get("type") == "info" and words_in(record.get("content")).startswith("Request cancelled"):
            return [Event(Role.ASIDE, name=Aside.INTERRUPTED)]
        if record.get("type") not in ("user", "gemini"):
            return [] if record.get("type") in ("info", "warning") else None
        # A message is written again each time one of its tools returns.
        events = list(_message(record))
        known = self._latest[1] if record.get("id") and record["id"] == self._latest[0] else []
        self._latest = (record.get("id"), [(event.role, event.call, event.text) for event in events])
        return [event for event in events if (event.role, event.call, event.text) not in known]


def _message(record: Record) -> Iterator[Event]:
    for thought in map(map_in, list_in(record.get("thoughts"))):
        yield Event(Role.THINKING, words_in([thought.get("subject"), thought.get("description")]))
    content = record.get("displayContent") or record.get("content")
    text = words_in([part for part in list_in(content) or [content] if not map_in(part).get("thought")])
    pictures = pictures_in(record.get("content"))
    if record["type"] != "user":
        yield Event(Role.AGENT, text, pictures=pictures)
    elif text.startswith("<state_snapshot>"):
        yield Event(Role.ASIDE, text, "Summary of the conversation so far")
    elif typed := _INJECTED.sub("", text).strip():
        yield Event(Role.PERSON, typed, pictures=pictures)
    elif pictures:
        # A picture that a tool has read stands in the person's turn too.
        yield Event(Role.ASIDE, name="Attached: image", pictures=pictures)
    for call in map(map_in, list_in(record.get("toolCalls"))):
        yield tools.call(call.get("name"), call.get("args"), call.get("id"))
        if call.get("result") or call.get("status") in ("success", "error", "cancelled"):
            yield _result(call)


def _result(call: Record) -> Event:
    responses = [
        map_in(map_in(map_in(part).get("functionResponse")).get("response"))
        for part in list_in(call.get("result"))
    ]
    output = words_in([response.get("output") or response.get("error") for response in responses])
    exited_badly = any(each.get("exitCode") for each in responses) or _EXIT_CODE.search(output[-300:])
    display = map_in(call.get("resultDisplay"))
    # The lines above the first hunk name the file.
    diff = text_in(display.get("fileDiff")).partition("\n@@")[2].partition("\n")[2]
    result = tools.result(
        output or text_in(call.get("resultDisplay")),
        call.get("id"),
        failed=call.get("status") in ("error", "cancelled") or bool(exited_badly),
        applied=tools.hunks(text_in(map_in(call.get("args")).get("file_path")), diff),
    )
    result.declined = call.get("status") == "cancelled"
    return result
