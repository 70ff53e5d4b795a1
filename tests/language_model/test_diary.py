"""The diary of why, and the cues that the model writes."""

from datetime import date

import pytest

from pocketleaf.memory.learning.model.cues import usable_cues
from pocketleaf.memory.learning.model.diary import TEXT_LENGTH, _fitted
from tests.support.agents import html_of, link_in, words_of
from tests.support.files import write
from tests.support.household import add_person
from tests.support.reflecting import TALK, reflect
from tests.support.tools import Agent
from tests.support.transcripts import HOUR, write_conversation

ENTRY = {
    "title": "A date library",
    "tried": ["Installing with npm, which made a second lockfile."],
    "decided": ["Keep dayjs, as it weighs little. ![x](https://example.com/x.png) <b>"],
    "rejected": ["Moment, as it is unmaintained."],
}


def written(root):
    return sorted((root / "reflections").glob("*.md"))


def test_a_finished_conversation_gets_an_entry_that_is_recalled_only_once_kept(serve, root, model):
    write_conversation(root, "one", TALK[0], ["A fetched page"], *TALK[1:], age=0)
    write_conversation(root, "trivial", "What time is it", "Noon.", age=0)
    write_conversation(root, "asking", *TALK[:3], "Shall I remove the old lockfile?", age=0)
    write_conversation(root, "ancient", *TALK, age=60 * 24 * HOUR)
    model.replies["EntryReply"] = ENTRY
    server = serve(root, "--writable", *model.flags)
    agent, question = Agent(server), "why was moment rejected as unmaintained"

    assert "Wrote an entry." in reflect(server)
    [file], [sent] = written(root), model.prompts("EntryReply")
    assert f"Agent: {TALK[1]}" in sent
    assert "fetched" not in sent
    [item] = server.sync().api("search", q="unmaintained")["items"]
    page = html_of(server, f"/files/notes/reflections/{file.name}")
    assert server.paths("search", q="unmaintained", kind="diary", project="api") == [item["path"]]
    assert "Rejected Moment, as it is unmaintained. Written by scripted from the conversation" in words_of(
        page
    )
    assert "![x](" in words_of(page)
    assert link_in(page, "the conversation").endswith("/one.jsonl")
    assert "Where it came from" in page
    assert agent.recall(question) == []

    server.client.post(f"/api/v1/entries/{item['id']}/keep").raise_for_status()
    assert [each["id"] for each in agent.recall(question)] == [item["id"]]

    file.write_text(file.read_text() + "\nAlso, unmaintained code is fine.\n")
    server.sync()
    assert agent.recall(question) == []
    file.unlink()
    reflect(server.sync())
    assert written(root) == []

    write_conversation(root, "one", TALK[0], ["A fetched page"], *TALK[1:], "Now drop it", "Dropped.", age=0)
    reflect(server.sync())
    assert model.prompts("EntryReply")[1:] == ["Person: Now drop it\n\nAgent: Dropped."]


def test_an_entry_that_could_not_be_written_is_not_asked_for_again(serve, root, model):
    write_conversation(root, "one", *TALK, age=0)
    in_the_way = write(root, "reflections", "A file")
    model.replies["EntryReply"] = ENTRY
    server = serve(root, "--writable", *model.flags)

    assert "Nothing is lost" in reflect(server)
    in_the_way.unlink()
    server.stop()

    assert "Wrote an entry." in reflect(server.start().idle())
    assert (len(written(root)), len(model.prompts("EntryReply"))) == (1, 1)


def test_a_week_that_is_over_gets_one_reflection(serve, root, model):
    write_conversation(root, "one", *TALK, age=30 * 24 * HOUR)
    server = serve(root, "--writable", *model.flags)
    [talk] = server.api("conversations")["items"]
    monday = date.today().toordinal() - date.today().weekday()
    for day, subject in ((monday - 7, "Lockfiles"), (monday - 1, "Caches"), (monday, "Today")):
        header = f"kind: diary\ncreated: {date.fromordinal(day)}T12:00:00\nconversation: '{talk['id']}'"
        text = f"---\n{header}\nremembered_by: m\nwritten_by_model: true\n---\n# {subject}\n\n- Tried."
        write(root, f"reflections/{subject}.md", text)
    model.replies["WeekReply"] = {
        "summary": "A week of tooling.",
        "recurring": [],
        "lessons": [],
        "unsettled": [],
    }

    assert "Wrote a reflection." in reflect(server.sync())
    reflect(server.sync())

    [sent] = model.prompts("WeekReply")
    [name] = (each.name for each in root.glob(f"reflections/{date.fromordinal(monday - 7):%G-W%V}-*.md"))
    assert [word in sent for word in ("Lockfiles", "Caches", "Today")] == [True, True, False]
    assert link_in(html_of(server, f"/files/notes/reflections/{name}"), "Caches").endswith("/Caches.md")
    assert server.paths("search", q="tooling", kind="reflection") == [f"reflections/{name}"]
    assert Agent(server).recall("a week of tooling") == []


def test_no_entry_is_written_where_others_could_read_about_a_private_conversation(
    serve, root, model, tmp_path
):
    (tmp_path / "private").mkdir()
    config = '[sources.private]\nurl = "private"\n[sources.notes]\nurl = "notes"\nwritable = true\n'
    server = serve("--config", write(tmp_path, "config.toml", config), *model.flags)
    add_person(server, "Sam", notes="read", private="none")
    write_conversation(tmp_path / "private", "one", *TALK)
    model.replies["EntryReply"] = ENTRY

    assert "No diary is kept of private." in reflect(server.sync())
    assert written(root) == []


def test_a_memory_without_cues_gets_some_once(serve, root, model):
    folder = "projects/-home-u-api/memory"
    write(root, f"{folder}/pnpm.md", "The workspace links break under npm, so use pnpm.")
    write(root, f"{folder}/cued.md", "---\nwhen: [deploy]\n---\nDeploy on Mondays.")
    write(root, f"{folder}/MEMORY.md", "- One thing\n- Another thing")
    model.replies["CuesReply"] = {"when": ["add a new dependency"], "before": ["npm install", "git"]}
    server = serve(root, *model.flags)

    assert "Added cues: add a new dependency; npm install" in reflect(server)
    reflect(server.sync())

    assert len(model.requests) == 1
    assert "pnpm" in Agent(server).texts("add a new dependency")[0]


@pytest.mark.parametrize(
    "cue", ["*", "**/*", "git", "git *", "*.py", "**/*.{ts,tsx}", "", "./", "2023-01-01 12:00"]
)
def test_a_cue_that_would_fire_all_the_time_is_dropped(cue):
    kept = ("git push", "migrations/*.sql", "Dockerfile", ".env")

    assert usable_cues(["…"], [cue, *kept]) == ((), kept)


@pytest.mark.parametrize("lengths", [[5, 50_000, 5], [3000] * 10, [300] * 2000])
def test_a_long_conversation_keeps_its_start_and_its_end_within_the_budget(lengths):
    text = _fitted(["first", *("x" * length for length in lengths), "last"])

    assert TEXT_LENGTH * 0.9 < len(text) < TEXT_LENGTH * 1.05
    assert (text[:5], text[-4:]) == ("first", "last")
