"""This module makes the demo's conversations, with three agents."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from pocketleaf.demo.files import DAY, HOUR, MINUTE, DemoFile, before_now
from pocketleaf.demo.repository import REMOTE
from pocketleaf.library.access import Access
from pocketleaf.memory.learning.tables import Evidence, Proposal, Proposals, Suggestion
from pocketleaf.memory.recall.feedback import cue_evidence, prompt_evidence
from pocketleaf.memory.recall.log import Occasion, RecallLog, RecallRecord
from pocketleaf.memory.review import decide
from pocketleaf.memory.review.observe import observe_past
from pocketleaf.model import entry_id

_PROJECT = "agents/.claude/projects/-home-demo-garden-api"
# A memory in files.yaml names this as its origin.
_DEPLOY_SESSION = "demo-deploys"
_SAID = "Don't merge it, I always want to read those first."
_FOLDER = "/home/demo/garden-api"
_MEMORY = "/home/demo/.claude/projects/-home-demo-garden-api/memory"
_Turn = tuple[str, Any]


def conversation_files() -> Iterator[DemoFile]:
    yield _claude_code(3 * MINUTE)
    yield from _night_of_work(5 * HOUR)
    yield _waiting(90 * MINUTE)
    yield _codex(DAY + 3 * HOUR)
    yield _gemini(4 * DAY)


def write_proposal(access: Access) -> None:
    """Record what an agent that reflected on the night's conversation would have proposed."""
    location = access.readable.locate(f"{_PROJECT}/demo-valves.jsonl")
    file = access.source(location.source).open(location.path)
    offset = file.read(0, file.size).partition(_SAID.encode())[0].rfind(b"\n") + 1
    suggestion = Suggestion(
        "Leave pull requests open for me to read. Don't merge them.",
        when=("ship it",),
        before=("gh pr merge",),
    )
    quote = Evidence(location, offset, _SAID, file.node.modified)
    Proposals(access.grant).put(Proposal("0" * 20, location, "Claude Code", quote.time, suggestion, [quote]))


def write_recalls(access: Access) -> None:
    """Confirm the standing rule, which puts it in force, and record what two conversations were given."""
    address, rule, cued = (
        access.readable.locate(f"{_PROJECT}/memory/{name}.md")
        for name in ("staging_address", "short_answers", "real_database")
    )
    observe_past(access, rule, [])
    decide.keep(access, entry_id(rule))
    record = RecallRecord(
        entry_id(address), Occasion.PROMPT, (), prompt_evidence("We moved to a release branch")
    )
    RecallLog(access.grant).add([record], "Claude Code", session=_DEPLOY_SESSION)
    records = [
        RecallRecord(entry_id(rule), Occasion.START, ()),
        RecallRecord(entry_id(cued), Occasion.TOOL_CALL, (), cue_evidence("tests/**/conftest.py")),
    ]
    RecallLog(access.grant).add(records, "Claude Code", session="demo-valves")


def _tool(name: str, output: str, *, failed: bool = False, **arguments: str) -> list[_Turn]:
    call = f"{name} {arguments}"
    return [
        ("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}]),
        ("user", [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}]),
    ]


def _claude_code(age: float) -> DemoFile:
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
            file_path=f"{_MEMORY}/deploy_routine.md",
            old_string="Deploys run from main on Fridays.",
            new_string="Deploys run from release, any weekday.",
        ),
        ("assistant", "Deploys now run from `release` on every weekday."),
    ]
    lines = _claude_lines(_DEPLOY_SESSION, "Move deploys to a branch", turns)
    return DemoFile(f"{_PROJECT}/{_DEPLOY_SESSION}.jsonl", age, _jsonl(_add_times(lines, age)))


def _night_of_work(age: float) -> Iterator[DemoFile]:
    """Yield a long conversation that has every part of a digest, and the conversation of its subagent."""
    session, pull_request = "demo-valves", "https://git.example.org/demo/garden-api/pull/12"
    turns: list[_Turn] = [
        ("user", "Work through the open bugs, and commit as you go."),
        ("assistant", "There are three: a busy hub, a leaking timer, and the frost test."),
        *_edit(
            "garden/valves.py",
            "hub.open(valve)",
            "for attempt in range(3):\n    if hub.open(valve):\n        break",
        ),
        *_commit("4f2a91c", "Retry the valve when the hub is busy"),
        ("assistant", "The valve is tried three times now. A subagent takes the timer."),
        *_tool("Agent", "The timer is cancelled when a valve closes.", description="Stop the timer's leak"),
        ("user", "Don't mock the database in the new test."),
        *_edit("tests/test_valves.py", "database = Mock()", "database = open_test_database()"),
        *_tool(
            "Write", "Created.", file_path=f"{_MEMORY}/real_database.md", content="Tests use a real database."
        ),
        ("assistant", "Changed, and noted for next time."),
        ("user", "How often does the hub answer that it is busy?"),
        ("assistant", "About once in forty openings, and never twice running."),
        ("user", f"Good. Open a pull request for what you have. {_SAID}"),
        *_tool("Bash", pull_request, command='gh pr create --title "Make the valves dependable"'),
        ("assistant", "It is open. That leaves the frost test."),
        *_tool(
            "Bash",
            "FAILED tests/test_frost.py::test_night\n1 failed, 41 passed",
            failed=True,
            command="pytest -q",
        ),
        ("assistant", "Two of three are fixed. The frost test still fails on the hub's clock."),
    ]
    lines = _claude_lines(session, "Fix the valve retries", turns)
    yield DemoFile(f"{_PROJECT}/{session}.jsonl", age, _jsonl(_add_times(lines, age, step=2 * MINUTE)))
    turns = [
        ("user", "Find why the timer leaks when a valve closes, and fix it."),
        *_edit("garden/valves.py", "self.timer = None", "self.timer.cancel()\nself.timer = None"),
        *_commit("b07e3d2", "Cancel the timer when a valve closes"),
        ("assistant", "The timer is cancelled when a valve closes."),
    ]
    lines = [line | {"isSidechain": True} for line in _claude_lines(session, "Stop the timer's leak", turns)]
    age += 33 * MINUTE
    yield DemoFile(
        f"{_PROJECT}/{session}/subagents/agent-timer.jsonl", age, _jsonl(_add_times(lines, age, step=10))
    )


def _edit(path: str, before: str, after: str) -> list[_Turn]:
    return _tool("Edit", "Updated.", file_path=f"{_FOLDER}/{path}", old_string=before, new_string=after)


def _commit(short_hash: str, subject: str) -> list[_Turn]:
    return _tool("Bash", f"[main {short_hash}] {subject}", command=f'git commit -am "{subject}"')


def _claude_lines(session: str, title: str, turns: list[_Turn]) -> list[dict[str, Any]]:
    about = {"sessionId": session, "cwd": _FOLDER, "gitBranch": "main"}
    said = [about | {"type": role, "message": {"role": role, "content": content}} for role, content in turns]
    return [*said, {"type": "ai-title", "aiTitle": title}]


def _waiting(age: float) -> DemoFile:
    folder = "/home/demo/shop-front"
    turns: list[_Turn] = [
        ("user", "Replace the checkout with the one-page form."),
        *_tool("Write", "Written.", file_path=f"{folder}/src/checkout.js", content="export const steps = 1;"),
        ("assistant", "Should the old checkout stay behind a flag, or go?"),
    ]
    about = {"sessionId": "demo-checkout", "cwd": folder, "gitBranch": "one-page"}
    records = [about | {"type": role, "message": {"role": role, "content": said}} for role, said in turns]
    path = "agents/.claude/projects/-home-demo-shop-front/demo-checkout.jsonl"
    return DemoFile(path, age, _jsonl(_add_times(records, age)))


def _codex(age: float) -> DemoFile:
    change = "-DRY_BELOW = 0.2\n+DRY_BELOW = 0.28"
    patch = f"*** Begin Patch\n*** Update File: garden/watering.py\n{change}\n*** End Patch"
    lines = [
        ("session_meta", {"id": "demo-threshold", "cwd": _FOLDER, "git": {"repository_url": REMOTE}}),
        (
            "event_msg",
            {"type": "user_message", "message": "The basil wilts before it is watered. Start earlier."},
        ),
        ("response_item", {"type": "custom_tool_call", "name": "apply_patch", "input": patch}),
        ("response_item", {"type": "custom_tool_call_output", "output": "Success."}),
        (
            "event_msg",
            {
                "type": "agent_message",
                "message": "A bed now counts as dry below 28% moisture. Should the mint follow?",
            },
        ),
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


def _add_times(records: list[dict[str, Any]], age: float, step: float = 20) -> list[dict[str, Any]]:
    return [
        record | {"timestamp": before_now(age + step * (len(records) - number)).isoformat()}
        for number, record in enumerate(records)
    ]


def _jsonl(records: Iterable[dict[str, Any]]) -> str:
    return "".join(f"{json.dumps(record)}\n" for record in records)
