"""Parses Codex CLI's `sessions/YYYY/MM/DD/rollout-*.jsonl`, which has most things as event and as item."""

import re
from typing import Any

from pocketleaf.content.file import File
from pocketleaf.formats.reading.json_values import line_values, map_in, text_in, words_in
from pocketleaf.formats.transcripts import tools
from pocketleaf.formats.transcripts.events import Action, Event, FileEdit, Role
from pocketleaf.formats.transcripts.parser import Record, TranscriptParser

_TYPES = ("session_meta", "event_msg", "response_item", "turn_context")
_BOOKKEEPING = ("turn_context", "world_state", "ghost_snapshot", "compaction", "token_usage_record")
_INJECTED = re.compile(r"\s*(?:<[a-z_ -]+[ >]|# AGENTS\.md instructions)")
_EXIT_CODE = re.compile(r"(?:exited with code|Exit code:) [1-9]")
_REQUEST = "## My request for Codex:"


class Codex(TranscriptParser):
    agent = "Codex"

    def __init__(self) -> None:
        super().__init__()
        self._unpaired: dict[Role, tuple[str, bool]] = {}
        self._calls: set[str] = set()
        self._person_has_events = False

    @staticmethod
    def recognises(file: File, records: list[Record]) -> bool:
        if file.location.suffix == ".json":
            return False
        typical = any(record.get("type") in _TYPES and "payload" in record for record in records)
        return typical or re.match(r"rollout-\d{4}-\d\d-\d\d", file.location.name) is not None

    def events(self, record: Record) -> list[Event] | None:
        payload = map_in(record.get("payload"))
        match record.get("type"):
            case "session_meta" | None:
                # Early files have no `payload`, and no type on their first line.
                metadata = payload or record
                branch = map_in(metadata.get("git")).get("branch")
                self.set_once(session=metadata.get("id"), folder=metadata.get("cwd"), branch=branch)
                return [] if payload or "id" in record or "record_type" in record else None
            case "event_msg":
                return self._event(payload)
            case "compacted":
                return [
                    Event(Role.ASIDE, text_in(payload.get("message")), "Summary of the conversation so far")
                ]
        self.set_once(folder=payload.get("cwd"))
        return self._item(payload if record.get("type") == "response_item" else record)

    def _event(self, event: Record) -> list[Event]:
        item = map_in(event.get("item")) if event.get("type") == "item_completed" else event
        match item.get("type"):
            case "user_message" | "UserMessage":
                self._person_has_events = True
                return self._speech_events(
                    Role.PERSON, item.get("message") or item.get("content"), as_event=True
                )
            case "agent_message" | "AgentMessage" | "Plan":
                content = item.get("message") or item.get("content") or item.get("text")
                return self._speech_events(Role.AGENT, content, as_event=True)
            case "agent_reasoning" | "Reasoning":
                return self._speech_events(
                    Role.THINKING, item.get("text") or item.get("summary_text"), as_event=True
                )
            case "turn_aborted":
                return [Event(Role.ASIDE, name="Interrupted")]
            case "thread_name_updated":
                self.set_latest("own_title", item.get("thread_name"))
        return [] if text_in(item.get("id")) in self._calls else _completed_tool(item)

    def _item(self, item: Record) -> list[Event] | None:
        match item.get("type"), item.get("role"):
            case "message", "assistant":
                return self._speech_events(Role.AGENT, item.get("content"), as_event=False)
            case "message", role:
                injected = self._person_has_events or _INJECTED.match(words_in(item.get("content")))
                by_person = role == "user" and not injected
                return (
                    self._speech_events(Role.PERSON, item.get("content"), as_event=False) if by_person else []
                )
            case "reasoning", _:
                return self._speech_events(Role.THINKING, item.get("summary"), as_event=False)
            case str(name), _ if name.endswith("_call"):
                self._calls.add(text_in(item.get("call_id")))
                arguments = _decode(item.get("arguments")) or item.get("input") or item.get("action")
                return [
                    tools.call(item.get("name") or name.removesuffix("_call"), arguments, item.get("call_id"))
                ]
            case str(name), _ if name.endswith("_output"):
                return [_output(item)]
        return [] if item.get("type") in _BOOKKEEPING else None

    def _speech_events(self, role: Role, content: Any, *, as_event: bool) -> list[Event]:
        text = words_in(content).strip()
        if role is Role.PERSON:
            text = text.rpartition(_REQUEST)[2].strip()
        if self._unpaired.pop(role, None) == (text, not as_event):
            return []
        self._unpaired[role] = (text, as_event)
        return [Event(role, text)]


def _decode(value: Any) -> Any:
    """Return the JSON value inside a string, where arguments and outputs are kept, or else the value."""
    values, whole = line_values(value) if text_in(value).startswith("{") else ([], False)
    return values[0] if whole and values else value


def _output(item: Record) -> Event:
    wrapper = map_in(_decode(item.get("output")))
    text = words_in(wrapper.get("output") or wrapper.get("content") or item.get("output"))
    failed = bool(map_in(wrapper.get("metadata")).get("exit_code") or _EXIT_CODE.search(text, 0, 300))
    return tools.result(text, item.get("call_id"), failed=failed)


def _completed_tool(item: Record) -> list[Event]:
    output = item.get("aggregated_output") or item.get("stdout") or map_in(item.get("result")).get("content")
    match item.get("type"):
        case "CommandExecution":
            call = tools.call("shell", {"command": item.get("command")})
        case "McpToolCall":
            call = tools.call(item.get("tool"), item.get("arguments"))
        case "WebSearch" | "Extension":
            call = tools.call("web_search", {"query": item.get("query")})
        case "FileChange":
            edits = tuple(
                edit for path, change in map_in(item.get("changes")).items() for edit in _edits(path, change)
            )
            subject = edits[0].path if edits else ""
            call = Event(Role.CALL, name="apply_patch", subject=subject, action=Action.EDIT, edits=edits)
        case _:
            return []
    return [call, tools.result(words_in(output), "", failed=item.get("status") == "failed")]


def _edits(path: str, change: Any) -> list[FileEdit]:
    content = text_in(map_in(change).get("content"))
    whole = (
        FileEdit(path, content, "") if map_in(change).get("type") == "delete" else FileEdit(path, "", content)
    )
    return list(tools.hunks(path, text_in(map_in(change).get("unified_diff")))) or [whole]
