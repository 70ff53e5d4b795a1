"""This module makes the demo's conversations, one with each of three agents."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from pocketleaf.demo.files import DAY, HOUR, MINUTE, DemoFile, before_now

_PROJECT = "agents/.claude/projects/-home-demo-garden-api"
# A memory in files.yaml names this as its origin.
_DEPLOY_SESSION = "demo-deploys"
_FOLDER = "/home/demo/garden-api"
_Turn = tuple[str, Any]


def conversation_files() -> Iterator[DemoFile]:
    yield _claude_code(3 * MINUTE)
    yield _codex(DAY + 3 * HOUR)
    yield _gemini(4 * DAY)


def _tool(name: str, output: str, **arguments: str) -> list[_Turn]:
    call = f"{name} {arguments}"
    return [
        ("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}]),
        ("user", [{"type": "tool_result", "tool_use_id": call, "content": output}]),
    ]


def _claude_code(age: float) -> DemoFile:
    memory = "/home/demo/.claude/projects/-home-demo-garden-api/memory/deploy_routine.md"
    turns: list[_Turn] = [
        ("user", "Why did last night's deploy pick up unfinished work?"),
        ("assistant", [{"type": "thinking", "thinking": "The schedule and the log should tell."}]),
        *_tool("Read", "schedule: '0 18 * * 5'\nbranch: main", file_path=f"{_FOLDER}/deploy.yml"),
        *_tool("Bash", "17:52 Try a new rain rule\n17:52 Half of the frost alert", command="git log -2"),
        ("assistant", "The pipeline builds whatever is on **main** at 18:00. Two commits landed at 17:52."),
        ("user", "We moved to a release branch, and the Friday rule is gone. The token is madeup4demo2only."),
        *_tool(
            "Edit",
            "Updated.",
            file_path=f"{_FOLDER}/deploy.yml",
            old_string="schedule: '0 18 * * 5'\nbranch: main",
            new_string="schedule: '0 18 * * 1-5'\nbranch: release",
        ),
        ("assistant", "Noted. I'll update the deploy routine."),
        *_tool(
            "Edit",
            "Updated.",
            file_path=memory,
            old_string="Deploys run from main on Fridays.",
            new_string="Deploys run from release, any weekday.",
        ),
        ("assistant", "Deploys now run from `release` on every weekday."),
    ]
    about = {"sessionId": _DEPLOY_SESSION, "cwd": _FOLDER, "gitBranch": "main"}
    records = [
        about | {"type": role, "message": {"role": role, "content": content}} for role, content in turns
    ]
    lines = _add_times([*records, {"type": "ai-title", "aiTitle": "Move deploys to a branch"}], age)
    return DemoFile(f"{_PROJECT}/{_DEPLOY_SESSION}.jsonl", age, _jsonl(lines))


def _codex(age: float) -> DemoFile:
    change = "-DRY_BELOW = 0.2\n+DRY_BELOW = 0.28"
    patch = f"*** Begin Patch\n*** Update File: garden/watering.py\n{change}\n*** End Patch"
    lines = [
        ("session_meta", {"id": "demo-threshold", "cwd": _FOLDER}),
        (
            "event_msg",
            {"type": "user_message", "message": "The basil wilts before it is watered. Start earlier."},
        ),
        ("response_item", {"type": "custom_tool_call", "name": "apply_patch", "input": patch}),
        ("event_msg", {"type": "agent_message", "message": "A bed now counts as dry below 28% moisture."}),
    ]
    records = _add_times([{"type": line_type, "payload": payload} for line_type, payload in lines], age)
    path = f"agents/.codex/sessions/{before_now(age):%Y/%m/%d/rollout-%F}-demo.jsonl"
    return DemoFile(path, age, _jsonl(records))


def _gemini(age: float) -> DemoFile:
    turns = (
        ("user", "What should I ask at a flat viewing?"),
        ("gemini", "Three things:\n\n1. Last winter's heating bill\n2. Who repairs what\n3. Why it is free"),
    )
    messages = _add_times([{"id": role, "type": role, "content": text} for role, text in turns], age)
    chat = {"sessionId": "demo-viewing", "projectHash": "demo", "startTime": messages[0]["timestamp"]}
    path = "agents/.gemini/tmp/household/chats/session-demo.json"
    return DemoFile(path, age, json.dumps(chat | {"messages": messages}, indent=2))


def _add_times(records: list[dict[str, Any]], age: float) -> list[dict[str, Any]]:
    return [
        record | {"timestamp": before_now(age + 20 * (len(records) - number)).isoformat()}
        for number, record in enumerate(records)
    ]


def _jsonl(records: Iterable[dict[str, Any]]) -> str:
    return "".join(f"{json.dumps(record)}\n" for record in records)
