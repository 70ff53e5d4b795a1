"""Short conversations in Claude Code's format."""

import json
import time
from datetime import UTC, datetime

from tests.support.files import write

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
