"""Parses Codex CLI's `sessions/YYYY/MM/DD/rollout-*.jsonl`, which has most things as event and as item."""

import re
from typing import Any

from pocketleaf.content.file import File
from pocketleaf.formats.reading.json_values import list_in, map_in, text_in, words_in
from pocketleaf.formats.transcripts import tools
from pocketleaf.formats.transcripts.branches import Branches
from pocketleaf.formats.transcripts.events import Action, Aside, Event, FileEdit, Role
from pocketleaf.formats.transcripts.message_queue import MessageQueue
from pocketleaf.formats.transcripts.parser import Record, TranscriptParser
from pocketleaf.formats.transcripts.pictures import NO_WORDS, pictures_in
from pocketleaf.formats.transcripts.transcript import opening_records

_TYPES = ("session_meta", "event_msg", "response_item", "turn_context")
_BOOKKEEPING = (
    *(
        "turn_context",
        "world_state",
        "ghost_snapshot",
        "compaction",
        "token_usage_record",
        "retained_context",
    ),
    *("dynamic_tools_updated", "security_risk_score", "inter_agent_communication_metadata"),
)
_INJECTED = re.compile(r"\s*(?:<[a-z_ -]+[ >]|# AGENTS\.md instructions)")
_REQUEST = "## My request for Codex:"
_PICTURE_TAG = re.compile(r"</?image\b[^\n]*>")
# After a rewind, Codex goes on in a file with this name. The group is the conversation's id.
_CONTINUATION = re.compile(r"rollout-.{19}-([0-9a-f-]{36})_[0-9a-f-]{36}\.jsonl")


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
                if metadata.get("history_base") and not metadata.get("forked_from_id"):
                    return [Event(Role.ASIDE, name="Rewound. What came before is a conversation of its own.")]
                return [] if payload or "id" in record or "record_type" in record else None
            case "event_msg":
                return self._event(payload)
            case "compacted":
                return [
                    Event(Role.ASIDE, text_in(payload.get("message")), "Summary of the conversation so far")
                ]
            case "inter_agent_communication":
                return [_message_between_agents(payload)]
            case "realtime_item":
                spoken = map_in(map_in(payload.get("channels")).get("voice_transcript")) or payload
                name = "You said aloud" if spoken.get("role") == "user" else "Codex said aloud"
                return [Event(Role.ASIDE, text, name)] if (text := text_in(spoken.get("text"))) else []
        self.set_once(folder=payload.get("cwd"))
        return self._item(payload if record.get("type") == "response_item" else record)

    def follow(self, record: Record, offset: int, branches: Branches, queue: MessageQueue) -> None:
        payload = map_in(record.get("payload"))
        item = map_in(payload.get("item")) or payload
        is_event = item.get("type") in ("user_message", "UserMessage")
        if is_event or (item.get("role") == "user" and item.get("type") == "message"):
            text = _typed_words(item.get("message") or item.get("content"))
            if not is_event and (not text or _INJECTED.match(text)):
                return
            # A message is written as an item and as an event, in either order. The first begins the turn.
            own, twin = ("event", "item") if is_event else ("item", "event")
            is_twin = branches.tip == [twin]
            if not is_twin:
                branches.begin_turn(offset, [])
            branches.tip = [] if is_twin else [own]
        elif item.get("type") == "thread_rolled_back" and isinstance(count := item.get("num_turns"), int):
            branches.rewind(max(len(branches.turns) - count, 0), offset)
        elif item.get("role") == "assistant" or item.get("type") in ("agent_message", "turn_aborted"):
            branches.tip = []

    @staticmethod
    def rewound_in_other_file(file: File, records: list[Record]) -> int | None:
        header = records[0] if records else {}
        session, first = text_in(map_in(header.get("payload")).get("id")), header.get("ordinal")
        if not isinstance(first, int) or not session or session not in file.location.name:
            return None
        own_id = file.location.name.partition(".")[0][-len(session) :]
        cuts = []
        for other in file.find_in_source(f"rollout-*{session}_*"):
            # The ids of rollouts begin with their time.
            if other.location.name.partition(".")[0][-len(session) :] > own_id:
                later = next(iter(opening_records(other)), {})
                base = map_in(map_in(later.get("payload")).get("history_base"))
                if base.get("thread_id") == own_id:
                    cuts.append(base.get("end_byte_offset"))
                elif isinstance(ordinal := later.get("ordinal"), int) and ordinal <= first:
                    cuts.append(0)
        return min((cut for cut in cuts if isinstance(cut, int)), default=None)

    def _event(self, event: Record) -> list[Event]:
        item = map_in(event.get("item")) if event.get("type") == "item_completed" else event
        match item.get("type"):
            case "user_message" | "UserMessage":
                self.set_once(person_has_events="yes")
                images = [{"image_url": url} for url in list_in(item.get("images"))]
                content = item.get("content") or [item.get("message"), *images]
                return self._speech_events(Role.PERSON, content, as_event=True)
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
                # The event has only the path of a picture that was pasted as a file.
                text = _typed_words(item.get("content"))
                adds_pictures = bool(text and pictures_in(item.get("content")))
                is_needed = adds_pictures or "person_has_events" not in self.metadata
                by_person = role == "user" and is_needed and not _INJECTED.match(text)
                return (
                    self._speech_events(Role.PERSON, item.get("content"), as_event=False) if by_person else []
                )
            case "agent_message", _:
                return [_message_between_agents(item)]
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
        text, pictures = words_in(content).strip(), pictures_in(content)
        if role is Role.PERSON:
            text = _typed_words(content) or (NO_WORDS if pictures and as_event else "")
        if self._unpaired.pop(role, None) == (text, not as_event):
            return []
        self._unpaired[role] = (text, as_event)
        return [Event(role, text, interim=phase == "commentary", pictures=pictures if text else ())]


def earlier_files(name: str) -> str | None:
    """Return a pattern for the names of the files that a new file of this name may take back."""
    return f"rollout-*{found[1]}*" if (found := _CONTINUATION.match(name)) else None


def _typed_words(content: Any) -> str:
    blocks = [block for block in list_in(content) if not _PICTURE_TAG.fullmatch(words_in(block))]
    return words_in(blocks if isinstance(content, list) else content).rpartition(_REQUEST)[2].strip()


def _message_between_agents(message: Record) -> Event:
    author = text_in(message.get("author")) or "another agent"
    return Event(Role.ASIDE, words_in(message.get("content")), f"Message from {author}")


def _output(item: Record) -> Event:
    wrapper = map_in(tools.decode(item.get("output")))
    text = words_in(wrapper.get("output") or wrapper.get("content") or item.get("output"))
    failed = bool(map_in(wrapper.get("metadata")).get("exit_code") or tools.states_failure(text))
    result = tools.result(text, item.get("call_id"), failed=failed)
    result.pictures = pictures_in(item.get("output"))
    return result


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
