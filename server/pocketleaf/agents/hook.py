"""This is the server's side of the prompt hook. It picks the memories to add to an event of Claude Code."""

import re
import threading
from collections.abc import Callable, Mapping
from typing import Any

from pocketleaf.agents import replies
from pocketleaf.agents.callers import Caller, conversation_id
from pocketleaf.errors import BadInput
from pocketleaf.library.access import Access
from pocketleaf.memory.recall import selection
from pocketleaf.memory.recall.candidates import KINDS
from pocketleaf.memory.recall.selection import RecallRequest
from pocketleaf.memory.recall.tables import RecallLog

# Far below the 10,000 characters that Claude Code takes from a hook.
BUDGET = 600
LIMIT = 3
_FRESH_STARTS = ("startup", "clear")


def answer_event(
    access: Access, event: Mapping[str, Any], has_given_up: Callable[[], bool]
) -> dict[str, Any]:
    """Return the hook's output for an event. The conversation then counts as having had these memories."""
    name = _text(event, "hook_event_name") or "UserPromptSubmit"
    session, folder, prompt = (_text(event, field) for field in ("session_id", "cwd", "prompt"))
    caller = Caller(access, conversation_id(access, session) if session else "")
    recalls = RecallLog(access.grant)
    if name == "SessionStart":
        # The first recall loads the index, which the first prompt should not have to wait for.
        threading.Thread(target=access.index.candidates, args=[{"memory": 1}, KINDS, 1], daemon=True).start()
    if name == "SessionStart" and event.get("source", "startup") in _FRESH_STARTS:
        recalls.reset_conversation(caller.conversation)
        select = selection.briefing
    elif name == "UserPromptSubmit":
        select = selection.recall
    else:
        return {}
    found = select(access, prompt_request(prompt, folder, recalls.in_conversation(caller.conversation)))
    # A hook that has given up adds nothing, so the next prompt may still have these memories.
    if not found.memories or has_given_up():
        return {}
    selection.log_recall(access, found, caller.name, caller.conversation)
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": replies.format_recall(found)}}


def prompt_request(prompt: str, folder: str, known: frozenset[str] = frozenset()) -> RecallRequest:
    # The agent may stand anywhere below its project's folder.
    here = [name for name in re.split(r"[/\\]", folder[:1000]) if name]
    return RecallRequest(prompt, budget=BUDGET, limit=LIMIT, deliberate=False, here=here, known=known)


def _text(event: Mapping[str, Any], field: str) -> str:
    value = event.get(field) or ""
    if not isinstance(value, str):
        raise BadInput(f"{field} has to be text.")
    return value
