"""Parses Codex CLI's `sessions/YYYY/MM/DD/rollout-*.jsonl`, which has most things as event and as item."""

import re
from typing import Any

from pocketleaf.content.file import File
from pocketleaf.formats.reading.json_values import map_in, text_in, words_in
from pocketleaf.formats.transcripts import tools
from pocketleaf.formats.transcripts.events import Action, Aside, Event, FileEdit, Role
from pocketleaf.formats.transcripts.parser import Record, TranscriptParser

_TYPES = ("session_meta", "event_msg", "response_item", "turn_context")
_BOOKKEEPING = ("turn_context", "world_state", "ghost_snapshot", "compaction", "token_usage_record")
_INJECTED = re.compile(r"\s*(?:<[a-z_ -]+[ >]|# AGENTS\.md instructions)")
_REQUEST = "## My request for Codex:"


class Codex(TranscriptParser):
    agent = "Codex"

    def __init__(self, *, subagent: bool = False) -> None:
        super().__init__(subagent=subagent)
        self._unpaired: dict[Role, tuple[str, bool]] = {}
        self._calls: set[str] = set()
        self._patches: set[str] = set()

    @staticmethod
    def recognises(file: File, records: list[Record]) -> bool:
        if file.location.suffix == ".json":
            return False
        typical = any(record.get("type") in _TYPES and "payload" in record for record in records)
        return typical or re.match(r"rollout-\d{4}-\d\d-\d\d", file.location.name) is not None

    @staticmethod
    def parent_session(file: File, records: list[Record]) -> str | None:
        header = map_in(records[0].get("payload")) if records else {}
        source = map_in(header.get("source"))
        if "subagent" not in source and header.get("thread_source") != "subagent":
            return None
        spawn = map_in(map_in(source.get("subagent")).get("thread_spawn"))
        # `session_id` comes first: it names the person's conversation, however deep the subagent is.
        names = (header.get("session_id"), header.get("parent_thread_id"), spawn.get("parent_thread_id"))
        return next((text_in(name) for name in names if name and name != header.get("id")), "")

    def events(self, record: Record) -> list[Event] | None:
        payload = map_in(record.get("payload"))
        match record.get("type"):
            case "session_meta" | None:
                # Early files have no `payload`, and no type on their first line.
                metadata = payload or record
                git = map_in(metadata.get("git"))
                self.set_once(
                    session=metadata.get("id"),
                    folder=metadata.get("cwd"),
                    branch=git.get("branch"),
                    remote=git.get("repository_url"),
                    forked=metadata.get("forked_from_id"),
                )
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
                self.set_once(person_has_events="yes")
                return self._speech_events(
                    Role.PERSON, item.get("message") or item.get("content"), as_event=True
                )
            case "agent_message" | "AgentMessage" | "Plan":
                content = item.get("message") or item.get("content") or item.get("text")
                return self._speech_events(Role.AGENT, content, as_event=True, phase=item.get("phase"))
            case "agent_reasoning" | "Reasoning":
                return self._speech_events(
                    Role.THINKING, item.get("text") or item.get("summary_text"), as_event=True
                )
            case "turn_aborted":
                return [Event(Role.ASIDE, name=Aside.INTERRUPTED)]
            case "patch_apply_end":
                return [self._patch_result(item)]
            case "error":
                return [Event(Role.ASIDE, text_in(item.get("message")), name=Aside.ERROR)]
            case "thread_name_updated":
                self.set_latest("own_title", item.get("thread_name"))
        return [] if text_in(item.get("id")) in self._calls else _completed_tool(item)

    def _item(self, item: Record) -> list[Event] | None:
        match item.get("type"), item.get("role"):
            case "message", "assistant":
                return self._speech_events(
                    Role.AGENT, item.get("content"), as_event=False, phase=item.get("phase")
                )
            case "message", role:
                injected = "person_has_events" in self.metadata or _INJECTED.match(
                    words_in(item.get("content"))
                )
                by_person = role == "user" and not injected
                return (
                    self._speech_events(Role.PERSON, item.get("content"), as_event=False) if by_person else []
                )
            case "reasoning", _:
                return self._speech_events(Role.THINKING, item.get("summary"), as_event=False)
            case str(name), _ if name.endswith("_call"):
                self._calls.add(text_in(item.get("call_id")))
                arguments = item.get("arguments") or item.get("input") or item.get("action")
                return [
                    tools.call(item.get("name") or name.removesuffix("_call"), arguments, item.get("call_id"))
                ]
            case str(name), _ if name.endswith("_output"):
                return [] if text_in(item.get("call_id")) in self._patches else [_output(item)]
        return [] if item.get("type") in _BOOKKEEPING else None

    def _patch_result(self, event: Record) -> Event:
        """Return a patch's result from its event, which unlike the output that follows has the changes."""
        call = text_in(event.get("call_id"))
        self._calls.add(call)
        self._patches.add(call)
        text = words_in([event.get("stdout"), event.get("stderr")])
        return tools.result(text, call, failed=event.get("success") is False, applied=_changes(event))

    def _speech_events(self, role: Role, content: Any, *, as_event: bool, phase: Any = None) -> list[Event]:
        text = words_in(content).strip()
        if role is Role.PERSON:
            text = text.rpartition(_REQUEST)[2].strip()
        if self._unpaired.pop(role, None) == (text, not as_event):
            return []
        self._unpaired[role] = (text, as_event)
        return [Event(role, text, interim=phase == "commentary")]


def _output(item: Record) -> Event:
    wrapper = map_in(tools.decode(item.get("output")))
    text = words_in(wrapper.get("output") or wrapper.get("content") or item.get("output"))
    failed = bool(map_in(wrapper.get("metadata")).get("exit_code") or tools.states_failure(text))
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
            edits = _changes(item)
            subject = edits[0].path if edits else ""
            call = Event(Role.CALL, name="apply_patch", subject=subject, action=Action.EDIT, edits=edits)
        case _:
            return []
    failed = item.get("status") in ("failed", "declined") or bool(item.get("exit_code"))
    result = tools.result(words_in(output), "", failed=failed)
    result.declined = item.get("status") == "declined"
    return [call, result]


def _changes(item: Record) -> tuple[FileEdit, ...]:
    return tuple(
        edit for path, change in map_in(item.get("changes")).items() for edit in _edits(path, change)
    )


def _edits(path: str, change: Any) -> list[FileEdit]:
    content = text_in(map_in(change).get("content"))
    whole = (
        FileEdit(path, content, "") if map_in(change).get("type") == "delete" else FileEdit(path, "", content)
    )
    return list(tools.hunks(path, text_in(map_in(change).get("unified_diff")))) or [whole]
