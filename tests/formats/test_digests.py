import json
import subprocess
import sys

import pytest

from pocketleaf.formats.transcripts import chunks, digest
from tests.support.files import shared
from tests.support.formats import API_KEY, claude, codex, edit, grown, jsonl, read, shell, tool

PATH = "projects/-home-u-parent-my-app/s-1.jsonl"
ROLLOUT = "sessions/rollout-2026-03-14.jsonl"
ASKED = claude("user", "Fix the valves")
DECLINED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


def digest_of(root, *records, path=PATH):
    return read(root, path, jsonl(*records)).entry.facts.conversation


def changes(facts):
    return [(file.path, file.added, file.removed) for file in facts.files]


def codex_call(name, arguments, output, call="c1", **more):
    return (
        codex(
            "response_item",
            type="function_call",
            name=name,
            arguments=json.dumps(arguments),
            call_id=call,
            **more,
        ),
        codex("response_item", type="function_call_output", output=output, call_id=call, **more),
    )


WORK = (
    claude("user", "<command-name>/clear</command-name>"),
    ASKED,
    *edit("/a/valves.py", "a\nb", "a\nc\nd"),
    *edit("/a/frost.py", "x", "y", failed=True),
    *edit("/a/valves.py", "d", "e"),
    *shell("git commit -m x", "[main 1111111] Draft"),
    *shell("git commit --amend -m x", "[main 4f2a91c] Retry the valve"),
    *shell('gh pr create --title "Retry" --body "See #3"', "https://git.example/u/garden/pull/7"),
    {"type": "pr-link", "prUrl": "https://git.example/u/garden/pull/7"},
    {"type": "pr-link", "prUrl": "javascript:alert(1)//pull/8"},
    *shell("pytest | tail -1", "1 failed, 3 passed"),
    *shell("git push", DECLINED + "not yet", failed=True),
    claude("assistant", "Two of three are fixed."),
)


def test_what_a_conversation_did(root):
    facts = digest_of(root, *WORK)
    assert (facts.asked.text, facts.last_asked.text, facts.prompts) == ("Fix the valves", "not yet", 3)
    assert (facts.outcome.text, facts.ending) == ("Two of three are fixed.", "finished")
    assert changes(facts) == [("/a/valves.py", 3, 2)]
    assert [(commit.hash, commit.subject) for commit in facts.commits] == [("4f2a91c", "Retry the valve")]
    assert [(pull.number, pull.title) for pull in facts.pull_requests] == [("7", "Retry")]
    assert (facts.last_test.failed, facts.last_command.command) == (True, "pytest | tail -1")


def test_each_fact_knows_its_line(root):
    facts, content = digest_of(root, *WORK), jsonl(*WORK)
    for fact, words in [
        (facts.asked, "Fix the valves"),
        (facts.outcome, "Two of three"),
        (facts.commits[0], "4f2a91c"),
        (facts.files[0], '"new_string": "e"'),
        (facts.last_test, "1 failed"),
    ]:
        assert words in content[fact.offset :].partition("\n")[0]


def test_a_file_that_is_written_over_counts_only_what_differs(root):
    call, result = tool("Write", {"file_path": "/a/b.py", "content": "a\nb\nc"}, "Done.")
    result["toolUseResult"] = {
        "filePath": "/a/b.py",
        "structuredPatch": [{"lines": [" a", "-x", "+b", " c"]}],
    }
    assert changes(digest_of(root, ASKED, call, result)) == [("/a/b.py", 1, 1)]


QUESTION = tool("AskUserQuestion", {"questions": [{"question": "Which valve?"}]}, "The left one")


@pytest.mark.parametrize(
    ("records", "ending", "question"),
    [
        ([], "working", None),
        ([claude("assistant", "Done. Shall I push?")], "waiting", "Shall I push?"),
        ([claude("assistant", "Shall I push?"), claude("user", "yes")], "working", None),
        ([claude("assistant", "Shall I push?"), claude("user", "/exit")], "finished", None),
        ([claude("assistant", "Done."), claude("user", "<bash-input>ls</bash-input>")], "finished", None),
        (QUESTION[:1], "waiting", "Which valve?"),
        (QUESTION, "working", None),
        (tool("ExitPlanMode", {"plan": "# Plan"}, "")[:1], "waiting", "Do you approve the plan?"),
        ([claude("user", "[Request interrupted by user]")], "interrupted", None),
        ([claude("assistant", "Usage limit reached", isApiErrorMessage=True)], "error", None),
    ],
)
def test_how_it_ended(root, records, ending, question):
    facts = digest_of(root, ASKED, *records)
    assert (facts.ending, facts.question and facts.question.text) == (ending, question)


def test_a_call_without_a_result_has_done_nothing_yet(root):
    facts = digest_of(root, ASKED, edit("/a/b.py", "a", "b")[0], shell("git commit -m x", "", call="t2")[0])
    assert (facts.files, facts.commits, facts.pending.text) == ((), (), "git commit -m x")


def test_tests_that_run_in_the_background_have_not_passed_yet(root):
    started = shell("pytest", "Command running in background with ID: b1. Output is being written.")
    assert digest_of(root, ASKED, *shell("pytest", "3 passed"), *started).last_test.failed is None
    polled = tool("TaskOutput", {"task_id": "b1"}, "<status>failed</status>\n<exit_code>1</exit_code>")
    assert digest_of(root, ASKED, *started, *polled).last_test.failed is True


def test_silence_is_not_active_time(root):
    times = ("09:00", "09:02", "09:40", "14:00", "14:01")
    facts = digest_of(root, *(claude("user", f"At {time}", f"2026-03-14T{time}:00Z") for time in times))
    assert [(period.asked, period.active_seconds) for period in facts.periods] == [
        ("At 09:00", 420),
        ("At 14:00", 60),
    ]
    assert facts.active_seconds == 480


def test_other_agents_words_are_not_the_persons(root):
    facts = digest_of(
        root,
        ASKED,
        claude("assistant", "On it."),
        claude("user", "Search for TODO", isSidechain=True, agentId="a1"),
        claude("assistant", "Found none. More?", isSidechain=True, agentId="a1"),
        claude("user", '<teammate-message teammate_id="qa">Idle</teammate-message>'),
    )
    assert (facts.subagent, facts.prompts, facts.outcome.text, facts.question) == (False, 1, "On it.", None)


@pytest.mark.parametrize(
    ("path", "records"),
    [
        (
            "projects/-a/s-1/subagents/agent-a.jsonl",
            [claude("user", "Look", isSidechain=True, sessionId="x")],
        ),
        ("projects/-a/agent-a.jsonl", [claude("user", "Look", isSidechain=True, agentId="a")]),
        (
            ROLLOUT,
            [
                codex("session_meta", id="c", session_id="s-1", source={"subagent": {"other": "guardian"}}),
                codex("event_msg", type="user_message", message="Look"),
            ],
        ),
        (
            "tmp/app/chats/s-1/g.jsonl",
            [{"sessionId": "g", "projectHash": "", "startTime": ""}, {"type": "user", "content": "Look"}],
        ),
    ],
)
def test_a_subagent_belongs_to_its_parents_session(root, path, records):
    facts = read(root, path, jsonl(*records)).entry.facts
    assert (facts.session, facts.conversation.subagent, facts.conversation.prompts) == ("s-1", True, 0)
    assert facts.conversation.asked.text == "Look"


def test_a_fork_does_not_claim_the_work_that_it_copied(root):
    header = codex("session_meta", id="c", forked_from_id="s-1")
    copied = codex_call("shell", {"command": "git commit"}, "[main 1111111] Old")
    own = codex_call("shell", {"command": "git commit"}, "[main 2222222] New", time="2026-03-14T09:01:00Z")
    assert [each.subject for each in digest_of(root, header, *copied, *own, path=ROLLOUT).commits] == ["New"]


def test_codex_follows_a_command_that_runs_on_and_a_patch(root):
    changed = {"/a/b.py": {"type": "update", "unified_diff": "@@ -1 +1,2 @@\n-a\n+b\n+c\n"}}
    facts = digest_of(
        root,
        codex("event_msg", type="user_message", message="Test it"),
        codex("event_msg", type="patch_apply_end", call_id="p", success=True, changes=changed),
        *codex_call("exec_command", {"cmd": "cargo test"}, "Process running with session ID 7\nOutput:\n"),
        *codex_call("write_stdin", {"session_id": 7}, "Process running with session ID 7\nOutput:\n", "c2"),
        *codex_call("write_stdin", {"session_id": 7}, "Process exited with code 101\nOutput:\n", "c3"),
        codex("event_msg", type="agent_message", message="Why is that?", phase="commentary"),
        path=ROLLOUT,
    )
    assert (facts.last_test.command, facts.last_test.failed, facts.ending) == ("cargo test", True, "working")
    assert changes(facts) == [("/a/b.py", 2, 1)]


def test_gemini(root):
    def call(name, arguments, output, status="success"):
        result = [{"functionResponse": {"response": {"output": output}}}]
        return {"id": name + status, "name": name, "args": arguments, "result": result, "status": status}

    calls = [
        call("replace", {"file_path": "a.py", "old_string": "a", "new_string": "b"}, "Done."),
        call("write_file", {"file_path": "b.py", "content": "b"}, "", "cancelled"),
        call("run_shell_command", {"command": "npm test"}, "Output: no\nExit Code: 1"),
    ]
    messages = [{"type": "user", "content": "Fix it"}, {"type": "gemini", "content": "", "toolCalls": calls}]
    header = {"sessionId": "g", "projectHash": "", "startTime": ""}
    facts = read(root, "chat.json", header | {"messages": messages}).entry.facts.conversation
    assert (changes(facts), facts.last_test.failed) == ([("a.py", 1, 1)], True)


def test_a_plain_chat(root):
    function = {"name": "bash", "arguments": '{"command": "git commit -m x"}'}
    facts = digest_of(
        root,
        {"role": "user", "content": "Commit"},
        {"role": "assistant", "content": "", "tool_calls": [{"id": "1", "function": function}]},
        {"role": "tool", "tool_call_id": "1", "content": "[main 4f2a91c] Retry"},
        {"role": "assistant", "content": "Done. Push it?"},
        path="chat.jsonl",
    )
    assert (facts.asked.text, facts.commits[0].hash, facts.question.text) == ("Commit", "4f2a91c", "Push it?")


def test_no_secret_is_kept(root):
    records = (
        claude("user", f"Use {API_KEY}"),
        *edit(f"/a/{API_KEY}.py", "a", "b"),
        *shell(f"KEY={API_KEY} pytest; git commit", f"[main 4f2a91c] Add {API_KEY}"),
        claude("assistant", f"Is {API_KEY} right?"),
        shell(f"curl {API_KEY}", "")[0],
    )
    assert "api03" not in repr(read(root, PATH, jsonl(*records)).items)


def test_a_list_past_its_limit_keeps_the_latest_and_says_so(root, monkeypatch):
    monkeypatch.setattr(digest, "MAX_LISTED", 2)
    facts = digest_of(root, ASKED, *(record for name in "abc" for record in edit(name, "a", "b")))
    assert ([file.path for file in facts.files], facts.shortened) == (["b", "c"], True)


def test_reading_on_after_every_line_gives_the_same_digest(root, monkeypatch):
    monkeypatch.setattr(chunks, "_MAX_BYTES", 1)  # So that every call is parted from its result.
    lines = jsonl(*WORK).encode().splitlines(keepends=True)
    assert grown(root, PATH, lines) == grown(root, PATH, [b"".join(lines)])


# Read from the files: the ending, the commits, how many files changed, and whether the last test run failed.
REAL = {
    "1284c080": ("waiting", "b937884a 02776a6b be937de0 9a4894a7 c99ce2f2 c05fc75f 78ef1d0a", 11, False),
    "524c697b": ("finished", "72116d3 9bcf6be", 5, None),
    "cc9e8aa5": ("finished", "43236b3 0e4ff1c 7acdf42", 9, False),
    "rollout-": ("working", "", 2, None),
}


def test_real_conversations_read_in_pieces(root, tmp_path):
    subprocess.run([sys.executable, shared("tools/real_home.py"), "night", tmp_path / "home"], check=True)
    found = {}
    for file in (tmp_path / "home").rglob("*.jsonl"):
        content = file.read_bytes()
        pieces = [content[start : start + 150_001] for start in range(0, len(content), 150_001)]
        entries = grown(root, file.name, pieces)
        assert entries == grown(root, file.name, [content])
        facts = entries[""].conversation
        hashes = " ".join(commit.hash for commit in facts.commits)
        found[file.name[:8]] = (
            facts.ending,
            hashes,
            len(facts.files),
            facts.last_test and facts.last_test.failed,
        )
    assert found == REAL
