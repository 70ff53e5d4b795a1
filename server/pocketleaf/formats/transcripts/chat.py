"""Parses a conversation that a custom program saved: `role` and `content`, on each line or in one list."""

from pocketleaf.content.file import File
from pocketleaf.formats.reading.json_values import (
    head_text,
    list_in,
    map_in,
    text_in,
    words_in,
)
from pocketleaf.formats.stores.record import AGENT_ROLES, PERSON_ROLES
from pocketleaf.formats.transcripts import tools
from pocketleaf.formats.transcripts.events import Event, Role
from pocketleaf.formats.transcripts.parser import Record, TranscriptParser
from pocketleaf.formats.transcripts.pictures import NO_WORDS, pictures_in


class Chat(TranscriptParser):
    agent = ""

    @staticmethod
    def recognises(file: File, records: list[Record]) -> bool:
        if file.location.suffix == ".json" and not head_text(file).lstrip().startswith("["):
            return False
        roles = [_role(record) for record in records if "content" in record]
        both_speak = not set(roles).isdisjoint(PERSON_ROLES) and not set(roles).isdisjoint(AGENT_ROLES)
        return both_speak and sum(map(bool, roles)) * 2 > len(records)

    def events(self, record: Record) -> list[Event] | None:
        role, text = _role(record), words_in(record.get("content"))
        self.set_once(
            session=record.get("session_id"), summary=text if role == "summary" else record.get("summary")
        )
        if role in PERSON_ROLES:
            pictures = pictures_in(record.get("content"))
            return [Event(Role.PERSON, text or (NO_WORDS if pictures else ""), pictures=pictures)]
        if role in AGENT_ROLES:
            calls = [
                (map_in(call.get("function")), call)
                for call in map(map_in, list_in(record.get("tool_calls")))
            ]
            made = [
                tools.call(tool.get("name"), tool.get("arguments"), call.get("id")) for tool, call in calls
            ]
            return [Event(Role.AGENT, text), *made]
        if role in ("tool", "function"):
            return [tools.result(text, record.get("tool_call_id"), failed=tools.states_failure(text))]
        if role in ("system", "developer"):
            return [Event(Role.ASIDE, text, name="Instructions")]
        if role == "summary" or "summary" in record:
            return [Event(Role.ASIDE, text or text_in(record.get("summary")), name="Summary")]
        return None


def _role(record: Record) -> str:
    return text_in(record.get("role")).lower()
