"""What the hook adds at a conversation's start, at a prompt and at a tool call, for each agent."""

import json
import re
import uuid

import pytest

from tests.support.agents import html_of, words_of
from tests.support.files import write
from tests.support.server import Server, eventually
from tests.support.tools import Agent

MEMORY = "agents/.claude/projects/-home-u-mill/memory"
WHY = "**Why:** " + "A force push to master once wiped a week of work. " * 20
CONTEXT = "Ledgers were kept on paper, and invoices went missing. " * 20


def topic(name, text, **fields):
    header = {"name": name, "description": fields.pop("description", name), "type": "feedback", **fields}
    return (
        "---\n" + "".join(f"{key}: {json.dumps(value)}\n" for key, value in header.items()) + f"---\n{text}\n"
    )


def transcript(session, *texts):
    turns = (
        {"type": role, "uuid": str(number), "sessionId": session, "cwd": "/home/u/mill"}
        | {"timestamp": f"2026-03-01T10:0{number}:00Z", "message": {"role": role, "content": text}}
        for number, (role, text) in enumerate(zip(("user", "assistant"), texts, strict=True))
    )
    return "".join(json.dumps(turn) + "\n" for turn in turns)


FILES = {
    f"{MEMORY}/MEMORY.md": "- [Stash](stash.md) — `git stash`\n- The sluice gate sticks in winter.\n",
    f"{MEMORY}/stash.md": topic("Stash", "Never use `git stash`.", when=["shelve that for a sec"]),
    f"{MEMORY}/branch.md": topic("Branches", f"Never commit directly to the trunk.\n\n{WHY}"),
    f"{MEMORY}/flour.md": topic(
        "Flour",
        f"{WHY.replace('force push to master', 'damp sack')}",
        description="Keep sacks off stone floors",
    ),
    f"{MEMORY}/tags.md": topic("Tags", "Sign every tag.\n\nSee `git status` first.", before=["git tag"]),
    f"{MEMORY}/lint.md": topic("Lint", "Lint often.\n\nSee `git status` and `npm run lint`."),
    f"{MEMORY}/tidy.md": topic("Tidy", "Stay tidy.\n\nSee `git status`."),
    f"{MEMORY}/drop.md": topic("Drop", "Ask before wiping tables.", before=["dropdb"]),
    f"{MEMORY}/terse.md": topic("Terse", "Answer in one line.", always=True),
    f"{MEMORY}/metric.md": topic("Metric", "Weigh in kilograms."),
    f"{MEMORY}/oats.md": topic("Oats", "Roll the oats twice."),
    f"{MEMORY}/bran.md": topic("Bran", "Sieve the bran with the coarse mesh."),
    f"{MEMORY}/german.md": topic(
        "Mahlwerk", "Das Mahlwerk wird nicht mit Wasser gereinigt, und dann weiter."
    ),
    "agents/.claude/projects/-home-u-mill/earlier.jsonl": transcript(
        "earlier", "Dress the millstone", "Half of the furrows are cut."
    ),
    "agents/.claude/projects/-home-u-forge/memory/me.md": topic(
        "Me", "I like `cargo build` quiet.", type="user"
    ),
    "mill/CLAUDE.md": "# Rules\n\n- Grease the bearings on Mondays.\n- Never run `make flood`.\n",
    "mill/.cursor/rules/sql.mdc": "---\nglobs: *.sql, db/**\n---\nName every constraint.\n",
    "mill/.claude/rules/api.md": '---\npaths:\n  - "api/**/*.{ts,js}"\n---\nValidate each body.\n',
    "mill/docs/adr/0001-books.md": (
        f"# 1. Books\n\n## Status\n\nAccepted\n\n## Context\n\n{CONTEXT}\n\n## Decision\n\nUse Beancount.\n"
    ),
    "vault/Homelab/ZFS.md": "# Pools\n\nScrub monthly.\n\n## Replace a disk\n\nRun zpool replace.\n"
    + "\nMore words.\n" * 90,
    "vault/Private/ZFS.md": "## Replace a disk\n\nThe passphrase is in the drawer.\n",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moments")
    for path, text in FILES.items():
        write(folder / "home/u", path, text)
    sources = "".join(f'[sources.{name}]\nurl = "home/u/{name}"\n' for name in ("agents", "mill", "vault"))
    (folder / "config.toml").write_text(f'{sources}recall = ["Homelab"]\n')
    server = Server(folder, "--config", folder / "config.toml")
    server.root = folder / "home/u"
    try:
        server.start().idle()
        server.ids = {
            item["path"].rpartition("/")[2]: item["id"] for item in server.api("recent", limit=100)["items"]
        }
        yield server
    finally:
        server.stop()


class Conversation:
    def __init__(self, server, session=None, **common):
        self.agent = Agent(server)
        self.common = {"session_id": session or str(uuid.uuid4()), "cwd": "/home/u/mill"} | common

    def send(self, name, **fields):
        return self.agent.post("hook", hook_event_name=name, **self.common | fields).raise_for_status().json()

    def added(self, name, **fields):
        output = self.send(name, **fields).get("hookSpecificOutput", {})
        assert "permissionDecision" not in output
        return output.get("additionalContext", "")

    def say(self, prompt, **fields):
        return self.added("UserPromptSubmit", prompt=prompt, **fields)

    def run(self, command, **fields):
        return self.added("PreToolUse", tool_name="Bash", tool_input={"command": command}, **fields)

    def edit(self, path):
        return self.added("PreToolUse", tool_name="Edit", tool_input={"file_path": f"/home/u/mill/{path}"})

    def start(self, source="startup", **fields):
        return self.added("SessionStart", source=source, **fields)


@pytest.fixture
def talk(server):
    return Conversation(server)


def keep(server, name):
    server.client.post(f"/api/v1/entries/{server.ids[name]}/keep").raise_for_status()


def save_cues(server, name, **form):
    return server.client.post(f"/recall/{server.ids[name]}/cues", data=form)


def test_a_cue_brings_a_memory_that_shares_no_word_with_the_prompt(talk):
    assert "Never use `git stash`" in talk.say("can you shelve that for a sec")


@pytest.mark.parametrize("prompt", ["yes go ahead", "ok", "Looks good, thanks!", "ja, und dann weiter", "?"])
def test_small_talk_brings_nothing(talk, prompt):
    assert talk.say(prompt) == ""


def test_a_prompt_in_another_language_goes_by_its_own_key_terms(talk):
    assert talk.say("Wird das nicht mit dem Drucker gemacht?") == ""
    assert "Mahlwerk" in talk.say("Kann ich das Mahlwerk mit Wasser waschen?")


@pytest.mark.parametrize(
    ("prompt", "statement"),
    [
        ("force push master", "Never commit directly to the trunk."),
        ("what about that damp sack?", "Keep sacks off stone floors"),
        ("why did invoices go missing from the ledgers?", "Use Beancount."),
    ],
)
def test_the_statement_comes_with_whatever_matched(talk, prompt, statement):
    assert statement in talk.say(prompt)


def test_a_memory_comes_once_when_its_command_or_file_is_at_hand(talk):
    assert talk.run("ls && git status") == ""
    assert "Never use" in talk.run("git stash pop")
    assert talk.run("git stash") == talk.say("shelve that for a sec") == ""
    assert "Lint often." in talk.run("npm run lint")
    assert "Sign every tag." in talk.run("git tag v2")
    assert "Name every constraint." in talk.edit("schema.sql")
    assert "Validate each body." in talk.edit("api/v1/orders.ts")
    assert talk.edit("web/orders.ts") == ""


def test_no_memory_of_another_project_comes_even_if_it_is_about_the_person(talk):
    assert talk.run("cargo build") == talk.say("keep the cargo build quiet") == ""
    assert "quiet" in talk.run("cargo build", cwd="/home/u/forge/src")


def test_what_the_agent_loads_itself_goes_only_to_other_agents(server, talk):
    codex = Conversation(server, turn_id="1")

    assert talk.say("grease the bearings") == talk.say("sluice gate sticks") == talk.run("make flood") == ""
    assert "Mondays" in codex.say("grease the bearings")
    assert "winter" in codex.say("sluice gate sticks")
    assert re.findall("^> .*", codex.run("make flood"), re.MULTILINE) == [
        "> ## Rules",
        "> - Never run `make flood`.",
    ]


@pytest.mark.parametrize("source", ["system", "loop_wakeup", "poll_event"])
def test_a_turn_that_a_machine_made_uses_nothing_up(talk, source):
    talk.say("shelve that for a sec", source=source)

    assert "git stash" in talk.say("shelve that for a sec", source="user")


def test_a_subagent_has_a_context_of_its_own(talk):
    assert talk.run("git stash")
    talk.added("SubagentStart", agent_id="a1")

    assert talk.run("git stash", agent_id="a1")
    assert talk.run("git stash") == talk.run("git stash", agent_id="a1") == ""


def test_only_the_notes_of_an_open_folder_are_recalled(talk):
    added = talk.say("how did I replace a zfs disk?")

    assert "zpool replace" in added
    assert "drawer" not in added + talk.agent.call("recall", query="zfs disk passphrase drawer")


def test_a_conversation_and_a_subagent_start_with_where_the_last_one_ended(server, talk):
    assert "Half of the furrows are cut." in talk.start()
    assert "Dress the millstone" in talk.added("SubagentStart", agent_id="a1")
    assert "furrows" not in talk.start("resume") + talk.start(cwd="/home/u/forge")
    assert "furrows" not in Conversation(server, "earlier").start("compact")


def test_always_is_in_force_only_for_confirmed_words(server, talk):
    assert "one line" not in talk.start()
    keep(server, "terse.md")
    assert "one line" in talk.start()
    assert "one line" in talk.start("compact")
    assert "one line" in talk.added("SubagentStart", agent_id="a1")
    assert "one line" not in talk.start("resume") + talk.start(cwd="/home/u/forge")

    keep(server, "oats.md")
    write(server.root, f"{MEMORY}/oats.md", topic("Oats", "Roll the oats twice.", always=True))
    write(server.root, f"{MEMORY}/terse.md", topic("Terse", "Answer in one word.", always=True))
    server.sync()
    assert not re.search("Answer in|oats", talk.start())


def test_a_conversation_starts_with_the_corrections_that_its_files_lack(server, talk):
    rules, tidy = (f"/api/v1/entries/{server.ids[name]}" for name in ("CLAUDE.md", "tidy.md"))
    corrected = FILES["mill/CLAUDE.md"].replace("Mondays", "Fridays")
    decisions = [
        server.client.post(f"{rules}/correct", json={"text": corrected}).raise_for_status().json(),
        server.client.post(f"{tidy}/forget").raise_for_status().json(),
    ]

    assert "Fridays" in talk.say("grease the bearings")
    assert talk.run("make flood") == ""
    added = talk.start()
    assert "This holds now:\n> - Grease the bearings on Fridays." in added
    assert re.search("tidy.md\nAll of this is withdrawn", added)
    assert "Fridays" not in talk.start("resume") + talk.start(cwd="/home/u/forge")
    assert "Fridays" not in Conversation(server, turn_id="Codex's").start()

    for each in decisions:
        server.client.post(f"/api/v1/decisions/{each['decision']}/undo").raise_for_status()
    assert "Fridays" not in talk.start()
    server.idle()


def test_a_captured_memory_has_its_project_and_cues_and_is_confirmed(serve, root):
    server = serve(root, "--writable")
    form = {"kind": "memory", "project": "mill", "when": "park it; put that aside", "before": "git stash"}
    server.client.post("/capture", data=form | {"text": "Commit to a branch instead.", "always": "on"})
    server.idle()

    assert "Commit to a branch" in Conversation(server).start()
    assert "Commit to a branch" in Conversation(server).say("just put that aside")
    assert "Commit to a branch" in Conversation(server).run("git stash")
    assert Conversation(server, cwd="/home/u/forge").run("git stash") == ""


def test_cues_and_marks_follow_a_file_that_is_renamed_outside(serve, root):
    write(root, "memory/old.md", topic("Sacks", "Count the sacks before you sell any."))
    server = serve(root)
    [item] = server.api("recent")["items"]
    server.ids = {"old.md": item["id"]}
    keep(server, "old.md")
    save_cues(server, "old.md", before="sell", always="everywhere")

    (root / "memory/old.md").rename(root / "memory/new.md")
    server.sync()

    assert "Count the sacks" in Conversation(server).start()
    assert eventually(lambda: "Count the sacks" in Conversation(server).run("sell --all"))


def test_what_a_program_puts_before_the_prompt_is_not_the_prompt(talk):
    briefing = "<hook_context>Never commit directly to the trunk.</hook_context>\n\n"

    assert talk.added("BeforeAgent", prompt=f"{briefing}hello") == ""


def test_remember_takes_cues_that_hold_at_once(serve, root):
    server = serve(root, "--writable")
    talk = Conversation(server)
    saved = talk.agent.remember("Deploy from the release branch.", when="ship it", before=["fly deploy"])

    assert (saved["when"], saved["before"]) == (["ship it"], ["fly deploy"])
    assert "release branch" in talk.say("ship it")
    assert "release branch" in Conversation(server).run("fly deploy --now")


def test_the_person_can_have_a_memory_told_in_every_project(server, talk):
    keep(server, "metric.md")
    save_cues(server, "metric.md", always="everywhere")
    assert "kilograms" in talk.start(cwd="/home/u/forge")

    save_cues(server, "metric.md", always="never")
    assert "kilograms" not in talk.start()


def test_stop_first_refuses_a_call_once_and_only_for_confirmed_words(server, talk):
    assert save_cues(server, "drop.md", before="dropdb", stop_first="on").status_code == 303
    assert "wiping" in talk.run("dropdb shop")
    keep(server, "drop.md")
    call = {"tool_name": "Bash", "tool_input": {"command": "dropdb shop"}}

    refusal = talk.send("PreToolUse", **call)["hookSpecificOutput"]
    assert refusal["permissionDecision"] == "deny"
    assert "Ask before wiping tables." in refusal["permissionDecisionReason"]
    assert talk.send("PreToolUse", **call) == {}
    # Without a session no second try could pass.
    assert "wiping" in talk.run("dropdb shop", session_id="")

    gemini = Conversation(server)
    shell = call | {"tool_name": "run_shell_command"}
    assert gemini.send("BeforeTool", **shell).keys() == {"decision", "reason"}
    assert gemini.send("BeforeTool", **shell) == gemini.send("AfterTool", **shell) == {}
    cursor = Conversation(server).send("preToolUse", **call | {"tool_name": "Shell"})
    assert (cursor["permission"], "wiping" in cursor["agent_message"]) == ("deny", True)

    server.stop()
    assert "damaged" not in server.start().idle().output
    assert talk.send("PreToolUse", **call) == {}
    talk.start("compact")
    assert talk.send("PreToolUse", **call)["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_gemini_gets_a_memory_with_the_result_and_starts_afresh_only_when_it_compresses(talk):
    shell = {"tool_name": "run_shell_command", "tool_input": {"command": "git stash"}}

    assert talk.send("BeforeTool", **shell) == {}
    assert "Never use" in talk.added("AfterTool", **shell)
    talk.send("PreCompress", trigger="auto")
    assert talk.added("BeforeAgent", prompt="shelve that for a sec") == ""
    assert talk.send("PreCompress", trigger="manual") == {}
    assert re.search(
        "furrows.*Never use", talk.added("BeforeAgent", prompt="shelve that for a sec"), re.DOTALL
    )


def test_cursor_is_answered_in_its_own_fields(server):
    cursor = Conversation(server, cwd=None, conversation_id="c1", workspace_roots=["/home/u/mill"])

    assert "furrows" in cursor.send("sessionStart")["additional_context"]
    assert cursor.send("beforeSubmitPrompt", prompt="shelve that for a sec").keys() == {
        "additional_context",
        "continue",
    }
    assert cursor.send("preToolUse", tool_name="Write", tool_input={"file_path": "a.sql"}).keys() == {
        "additional_context"
    }


@pytest.mark.parametrize(
    "given", [None, "text", [], {"command": 5}, {"command": ["git", 1]}, {"file_path": {}}]
)
def test_a_tool_input_of_any_shape_is_answered(talk, given):
    assert [talk.send("PreToolUse", tool_name=tool, tool_input=given) for tool in ("Bash", "Edit")] == [
        {},
        {},
    ]


def test_an_agent_adds_cues_once_and_they_outlast_the_cache(server, talk):
    agent, bran = talk.agent, server.ids["bran.md"]
    before = (server.root / MEMORY / "bran.md").read_text()
    assert bran in agent.call("add_cues", project="mill", limit=50)

    agent.call("add_cues", id=bran, when=["sort out the husks"], before="winnow")
    assert "trust: unconfirmed" in talk.say("please sort out those husks")
    assert bran not in agent.call("add_cues", limit=50)
    for entry in (bran, server.ids["tags.md"]):
        assert "has its cues already" in agent.call("add_cues", id=entry, when=["anything"])
    assert (server.root / MEMORY / "bran.md").read_text() == before
    assert bran not in str(server.api("review"))

    server.stop()
    (server.data_dir / "cache/catalog/catalog.db").unlink()
    server.start().idle()
    assert "coarse mesh" in Conversation(server).run("winnow --all")
    assert "“sort out the husks”" in words_of(html_of(server, server.api(f"entries/{bran}")["url"]))

    save_cues(server, "bran.md", when="", before="thresh")
    assert Conversation(server).run("winnow") == Conversation(server).say("sort out the husks") == ""
    assert "coarse mesh" in Conversation(server).run("thresh")


def test_only_a_person_marks_a_rule_and_only_a_writer_adds_cues(server, talk):
    reader, lint = Agent(server, right="read"), server.ids["lint.md"]
    headers = {"Authorization": f"Bearer {talk.agent.token}"}

    assert reader.post(f"entries/{lint}/cues", when=["tidy up"]).status_code == 403
    assert talk.agent.post(f"entries/{lint}/cues", when=["x" * 201]).status_code == 400
    assert (
        server.client.post(f"/recall/{lint}/cues", data={"always": "project"}, headers=headers).status_code
        == 403
    )
    refused = save_cues(server, "lint.md", when="<typed>", stop_first="on")
    assert (refused.status_code, "&lt;typed&gt;" in refused.text) == (400, True)


def test_a_verdict_changes_later_recalls_for_such_prompts_and_calls(server):
    first = Conversation(server, "earlier")
    first.say("force push master"), first.run("npm run lint")
    page = "/files/agents/.claude/projects/-home-u-mill/earlier.jsonl"
    eventually(lambda: "Before npm run lint" in words_of(html_of(server, page)))

    def judge(name, verdict):
        form = {"session": "earlier", "verdict": verdict}
        assert server.client.post(f"/recall/{server.ids[name]}/verdict", data=form).status_code == 303

    assert Conversation(server).say("master") == ""
    judge("branch.md", "wrong"), judge("lint.md", "wrong")
    assert (
        Conversation(server).say("just force push to master")
        == Conversation(server).run("npm run lint")
        == ""
    )
    assert "trunk" in Conversation(server).say("may I commit directly to the trunk?")

    judge("branch.md", "helped"), judge("lint.md", "")
    assert "trunk" in Conversation(server).say("master")
    assert "Lint often." in Conversation(server).run("npm run lint")
