"""The server's side of the prompt hook: what to add for an event of Claude Code's."""

import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pocketleaf.agents import conversations, wording
from pocketleaf.agents.calls import Caller
from pocketleaf.agents.tools import Json
from pocketleaf.errors import BadInput
from pocketleaf.library.access import Access
from pocketleaf.memory.recall import selection
from pocketleaf.memory.recall.candidates import KINDS
from pocketleaf.memory.recall.selection import Recalled, RecallRequest
from pocketleaf.memory.recall.tables import RecallLog

# Far below the 10,000 characters that Claude Code takes from a hook.
BUDGET = 600
LIMIT = 3
_AFRESH = ("startup", "clear")


@dataclass(frozen=True)
class Addition:
    caller: Caller
    event: str
    recalled: Recalled

    def hand_over(self) -> Json:
        """From now on the conversation counts as having had these memories."""
        if not self.recalled.memories:
            return {}
        caller = self.caller
        selection.log_recall(caller.access, self.recalled, caller.name, caller.conversation)
        context = wording.recalled(self.recalled)
        return {"hookSpecificOutput": {"hookEventName": self.event, "additionalContext": context}}


def addition(access: Access, event: Mapping[str, Any]) -> Addition:
    name, session, folder, prompt = (
        _text(event, field) for field in ("hook_event_name", "session_id", "cwd", "prompt")
    )
    caller = Caller(access, conversations.named(access, session) if session else "")
    recalls = RecallLog(access.grant)
    starts = name == "SessionStart" and event.get("source", "startup") in _AFRESH
    if name == "SessionStart":
        # The first recall loads the index, which the first prompt should not have to wait for.
        threading.Thread(target=access.index.candidates, args=[{"memory": 1}, KINDS, 1], daemon=True).start()
    if starts:
        recalls.reset_conversation(caller.conversation)
    request = for_prompt(prompt, folder, recalls.in_conversation(caller.conversation))
    if name in ("UserPromptSubmit", ""):
        return Addition(caller, "UserPromptSubmit", selection.recall(access, request))
    return Addition(caller, name, selection.briefing(access, request) if starts else Recalled([]))


def for_prompt(prompt: str, folder: str, known: frozenset[str] = frozenset()) -> RecallRequest:
    # The agent may stand anywhere below its project's folder.
    here = [name for name in re.split(r"[/\\]", folder[:1000]) if name]
    return RecallRequest(prompt, budget=BUDGET, limit=LIMIT, deliberate=False, here=here, known=known)


def _text(event: Mapping[str, Any], field: str) -> str:
    value = event.get(field) or ""
    if not isinstance(value, str):
        raise BadInput(f"{field} has to be text.")
    return value
