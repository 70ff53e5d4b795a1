import shutil

import pytest

from tests.support.agents import html_of, link_in, serving, words_of
from tests.support.files import write
from tests.support.formats import API_KEY, claude, codex, edit, jsonl, long_talk, shell, tool, topic
from tests.support.household import add_person, join
from tests.support.server import eventually

APP = "/home/u/parent/my-app"
FOLDER = "claude/projects/-home-u-parent-my-app"
PAGE = f"/files/{FOLDER}/s-1.jsonl"
MEMORY = "/home/u/.claude/projects/-home-u-parent-my-app/memory"
SUBAGENT = {"isSidechain": True, "agentId": "a1", "time": "2026-03-14T09:01:00Z"}
FILES = {
    f"{FOLDER}/s-1.jsonl": jsonl(
        claude("user", f"Fix the <b>valves</b> with {API_KEY}"),
        *edit(f"{APP}/garden/valves.py", "wait()", f"retry({API_KEY})"),
        *tool("Write", {"file_path": f"{MEMORY}/frost.md", "content": "Never water in frost."}, "Done."),
        *edit(f"{MEMORY}/MEMORY.md", "", "- [Frost](frost.md)"),
        *edit("/home/u/.gemini/GEMINI.md", "", "Deploy from release."),
        *shell("git commit -m x", "[main 4f2a91c] Retry the <i>valve</i>"),
    )
    + long_talk(30)
    + jsonl(
        *shell("pytest", "frost: assert 1 == 2", failed=True),
        claude("assistant", "Two are fixed. Go on?\n```"),
    ),
    f"{FOLDER}/s-1/subagents/agent-a1.jsonl": jsonl(
        claude("user", "Mend the pump", **SUBAGENT),
        *edit(f"{APP}/garden/valves.py", "pump()", "prime()", **SUBAGENT),
        *shell("git commit -m x", "[main b07e3d2] Prime the pump", **SUBAGENT),
    ),
    f"{FOLDER}/memory/frost.md": topic("Frost", "Never water in frost."),
    f"{FOLDER}/memory/hose.md": topic("Hose", "The hose leaks.", originSessionId="s-1"),
    "claude/projects/-home-u-other/memory/frost.md": topic("Other frost", "Another project's."),
    "home/.gemini/tmp/app/.project_root": APP,
    "home/.gemini/GEMINI.md": "# House rules\n\nDeploy from release.\n",
    "codex/rollout-2026-03-01-c1.jsonl": jsonl(
        codex("session_meta", "2026-03-01T09:00:00Z", id="c1", cwd="/home/u/shed"),
        codex("event_msg", "2026-03-01T09:00:00Z", type="user_message", message="Count the pots"),
    ),
    **{
        f"codex/rollout-2026-03-01-{parent}-guard.jsonl": jsonl(
            codex(
                "session_meta", id="g", parent_thread_id=parent, source={"subagent": {"other": "guardian"}}
            ),
            codex("event_msg", "2026-02-01T09:00:00Z", type="user_message", message=f"Judge {parent}"),
        )
        for parent in ("c1", "gone")
    },
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("digests"), FILES) as running:
        yield running


def at_match(server, url):
    return words_of(html_of(server, url).partition('id="match">')[2])


def test_a_conversation_opens_on_its_digest(server):
    words = words_of(html_of(server, PAGE))
    for expected in (
        "my-app · Claude Code",
        "Waiting for your answer Go on?",
        "You asked Fix the <b>valves</b>",
        "Last test run failed pytest",
        "4f2a91c Retry the <i>valve</i> b07e3d2 Prime the pump",
        "4 files changed valves.py +2 \N{MINUS SIGN}2",
        "1 subagent",
        "Your 31 messages",
    ):
        assert expected in words
    assert "api03" not in words
    assert "Soil is damp" not in words


@pytest.mark.parametrize(
    ("fact", "message"),
    [
        ("You asked", "You: Fix the"),
        ("Waiting for", "Agent: Two are fixed"),
        ("Last test run", "frost: assert"),
        ("4f2a91c", "[main 4f2a91c]"),
        ("b07e3d2", "[main b07e3d2]"),
        ("q17q", "You: Question q17q"),
        ("Where it was written", "Never water in frost."),
    ],
)
def test_each_fact_links_to_its_message(server, fact, message):
    assert at_match(server, link_in(html_of(server, PAGE), fact)).startswith(message)


def test_a_memory_that_the_hook_gave_links_to_the_prompt(server):
    event = {"session_id": "s-1", "cwd": APP, "prompt": "Does the hose leak, or never water in frost?"}
    assert server.client.post("/api/v1/hook", json=event).json()
    html = html_of(server, PAGE)
    assert "Was reminded of" in html
    assert at_match(server, link_in(html, "Where it was given")).startswith("You: Question q29q")


def test_a_files_changes_include_those_of_subagents(server):
    html = html_of(server, link_in(html_of(server, PAGE), "valves.py"))
    assert ("<del>wait()</del>" in html, "<ins>prime()</ins>" in html, "api03" in html) == (True, True, False)
    assert "changed no file" in html_of(server, PAGE, 400, changes="/etc/passwd")


def test_a_subagents_task_is_not_the_persons_message(server):
    html = html_of(server, link_in(html_of(server, PAGE), "Mend the pump"))
    assert "Task from the main agent Mend the pump" in words_of(html)
    assert "You" not in words_of(html)
    assert link_in(html, "Subagent of") == PAGE


def test_a_subagent_has_no_row_beside_its_parent_and_is_marked_in_search(server):
    assert not [path for path in server.paths("recent") if "agent-a1" in path or "c1-guard" in path]
    assert "subagent in my-app" in words_of(html_of(server, "/search", q="mend pump"))


def test_find_looks_in_the_whole_conversation_but_not_at_secrets(server):
    assert at_match(server, link_in(html_of(server, PAGE, find="A29A answer"), "a29a")).startswith(
        "Answer a29a"
    )
    assert "Nothing found" in html_of(server, PAGE, find="probe 12")
    assert "Tool call" in html_of(server, PAGE, find="probe 12", tools="on")
    assert "Nothing found" in html_of(server, PAGE, find=API_KEY[:16], tools="on")
    assert "at most 200" in html_of(server, PAGE, 400, find="a" * 201)


def test_the_export_is_masked_markdown(server):
    reply = server.client.get(link_in(html_of(server, PAGE), "Export as Markdown"))
    assert reply.headers["content-type"].startswith("text/markdown")
    assert reply.headers["content-disposition"].endswith(".md")
    for expected in (
        "- `b07e3d2` Prime the pump",
        r"> Fix the \<b\>valves",
        "```diff\n-wait()\n+retry(",
        "a29a",
    ):
        assert expected in reply.text
    assert reply.text.endswith("Go on?\n```\n```\n\n")
    assert "api03" not in reply.text
    assert server.client.get("/export/home/.gemini/GEMINI.md").status_code == 400


def test_the_api_folds_subagents_unless_their_parent_is_gone(server):
    items = {item["asked"][:10]: item for item in server.api("conversations")["items"]}
    assert {asked: (item["subagent"], len(item["subagents"])) for asked, item in items.items()} == {
        "Fix the <b": (False, 1),
        "Count the ": (False, 1),
        "Judge gone": (True, 0),
    }
    item = items["Fix the <b"]
    assert (item["project"], item["agent"], item["state"]) == ("my-app", "Claude Code", "waiting")
    assert [commit["hash"] for commit in item["commits"]] == ["4f2a91c", "b07e3d2"]
    assert f"{APP}/garden/valves.py" in item["files_changed"]
    assert {"Frost", "Hose", "House rules"} == {
        server.api(f"entries/{each}")["title"] for each in item["learned"]
    }
    assert items["Count the "]["state"] == "stopped"


def test_the_api_pages_and_narrows(server):
    first = server.api("conversations", limit=2)
    rest = server.api("conversations", limit=2, cursor=first["next"])
    assert (first["items"] + rest["items"], rest["next"]) == (server.api("conversations")["items"], None)
    assert server.paths("conversations", source="home") == []
    assert server.paths("conversations", project="shed") == ["rollout-2026-03-01-c1.jsonl"]


def test_a_member_learns_nothing_of_a_hidden_source(server):
    with server.stranger() as member:
        join(server, add_person(server, "member", claude="read"), member)
        (item,) = member.get("/api/v1/conversations").json()["items"]
        assert len(item["learned"]) == 2
        assert "House rules" not in member.get(PAGE).text


def test_what_was_saved_with_remember_counts_as_learned(serve, root):
    write(root, "garden.md", "# Garden")
    server = serve(root, "--writable")
    saved = server.client.post("/api/v1/remember", json={"text": "Sundials need levelling."}).json()
    write(
        root, "s.jsonl", jsonl(claude("user", "Note it"), *tool("mcp__leaf__remember", {}, saved["message"]))
    )
    assert [item["learned"] for item in server.sync().api("conversations")["items"]] == [[saved["id"]]]


def test_the_digest_shows_while_its_source_is_away(server):
    shutil.move(server.root / "claude", server.root / "away")
    try:
        server.client.post("/api/v1/sync")
        eventually(lambda: "offline" in [source["state"] for source in server.api("status")["sources"]])
        words = words_of(html_of(server, PAGE))
        assert ("claude is offline" in words, "4f2a91c" in words) == (True, True)
    finally:
        shutil.move(server.root / "away", server.root / "claude")
        server.sync()
