"""Short conversations in the formats of Claude Code and Codex."""

import json
import time
from datetime import UTC, datetime

from tests.support.files import write
from tests.support.formats import codex, jsonl

HOUR = 3600


def write_conversation(root, name, *turns, age=HOUR, project="api"):
    """The person and the agent take turns. A turn in a list is the output of a tool that the agent ran."""
    messages, role = [], "user"
    for turn in turns:
        if isinstance(turn, list):
            call = {
                "type": "tool_use",
                "id": "t",
                "name": "WebFetch",
                "input": {"url": "https://example.com"},
            }
            result = {"type": "tool_result", "tool_use_id": "t", "content": turn[0]}
            messages += [("assistant", [call]), ("user", [result])]
        else:
            messages.append((role, turn))
            role = "assistant" if role == "user" else "user"
    stamp = datetime.fromtimestamp(time.time() - age, UTC).isoformat(timespec="milliseconds")
    shared = {"sessionId": name, "cwd": f"/home/u/{project}", "timestamp": stamp}
    records = (
        {"type": role, "uuid": f"{name}-{number}", **shared, "message": {"role": role, "content": content}}
        for number, (role, content) in enumerate(messages)
    )
    write(
        root, f"projects/-home-u-{project}/{name}.jsonl", "".join(json.dumps(each) + "\n" for each in records)
    )


def rollout(number, prompts, *, ordinal=0, kept=None):
    """The path and the content of a Codex conversation's first file, or of one that follows a rewind."""
    first, own = (f"0199aaaa-0000-7000-8000-{each:012}" for each in (0, number))
    base = {"history_base": {"thread_id": first, "end_byte_offset": kept}} if kept else {}
    said = (codex("event_msg", type="user_message", message=prompt) for prompt in prompts)
    records = enumerate([codex("session_meta", id=first, **base), *said], ordinal)
    name = f"rollout-2026-03-1{number}T09-00-00-{first}" + (f"_{own}" if number else "")
    return f"sessions/2026/03/1{number}/{name}.jsonl", jsonl(*(each | {"ordinal": n} for n, each in records))
