"""Where a kept proposal is written, and how Undo takes it back."""

import re

import pytest
import yaml

from tests.support.agents import html_of
from tests.support.files import write

INDEX = "# Memory\r\n\r\n- [Kiln](kiln.md) — hot\r\n"


def test_it_is_recalled_only_once_kept_and_gets_a_line_in_the_agents_index(work):
    work.know("MEMORY.md", INDEX)
    text = "Install with [v9] pnpm. The lock file is pnpm's."
    item = work.say("we never use npm here", text, when=["add a library"], before=["npm install"])
    assert work.hook("add a library for dates") == ""
    assert work.agent.recall("install with pnpm", project=work.name) == []

    decision = work.decide(item, "keep")
    name = "feedback_install_with_v9_pnpm.md"
    _, header, body = work.files()[name].split("---\n")
    fields = yaml.safe_load(header)
    assert (body.strip(), fields["type"], fields["before"]) == (text, "feedback", ["npm install"])
    line = f"- [Install with (v9) pnpm]({name}) — The lock file is pnpm's.\r\n"
    assert (work.memory / "MEMORY.md").read_bytes().decode() == INDEX + line
    assert "Install with [v9] pnpm" in work.hook("add a library for dates")
    assert work.agent.recall("install with pnpm", project=work.name)[0]["trust"] == "authoritative"
    assert work.server.api("review")["total"] == 0
    assert work.server.client.post(f"/api/v1/entries/{item['id']}/keep").status_code == 409

    work.undo(decision)
    assert (list(work.files()), (work.memory / "MEMORY.md").read_bytes().decode()) == (["MEMORY.md"], INDEX)
    assert [each["id"] for each in work.server.api("review")["items"]] == [item["id"]]
    assert work.hook("add a library for dates") == ""


def test_a_project_without_memory_gets_a_folder_and_corrected_words_are_the_ones_written(work):
    work.decide(work.say("use sqlite", "Use SQLite.", kind="decision"), "correct", text="Use DuckDB.")
    assert work.files()["MEMORY.md"] == "- [Use DuckDB](project_use_duckdb.md)\n"
    assert "SQLite" not in work.files()["project_use_duckdb.md"]


def test_what_holds_everywhere_goes_to_remembered_and_a_skill_to_the_skills(work):
    work.decide(work.say("answer in metric units", project="*"), "keep")
    [saved] = (work.server.folder / "notes/remembered").glob("*metric*.md")
    assert "project" not in yaml.safe_load(saved.read_text().split("---\n")[1])
    steps = "Cut a release.\n\n1. Tag it.\n2. Sign it."
    work.decide(work.say("tag it, then sign it", steps, project="*", kind="skill"), "keep")
    assert "name: cut-a-release\n" in (work.claude / "skills/cut-a-release/SKILL.md").read_text()


def test_a_merge_rewrites_the_first_memory_and_forgets_the_others(work):
    old = {"a.md": "---\nname: Port\n---\nThe hub listens on 8080.\n", "b.md": "The hub's port is 8081.\n"}
    ids = [work.know(name, text) for name, text in old.items()]
    item = work.say("the hub moved to 9090", "The hub listens on 9090.", replaces=ids)
    assert "It merges" in work.screen(item)
    decision = work.decide(item, "keep")
    assert work.agent.texts("hub listens port", project=work.name) == ["The hub listens on 9090."]
    assert list(work.files()) == ["a.md"]
    work.undo(decision)
    assert work.files() == old


def test_a_change_is_not_kept_once_its_memory_says_something_else(work):
    memory = work.know("a.md", "The boiler runs at 60.\n")
    item = work.say("make that 55", "The boiler runs at 55.", replaces=[memory])
    write(work.memory, "a.md", "The boiler is off until May.\n")
    form = {"version": item["version"], "text": "The boiler runs at 50."}
    reply = work.server.sync().client.post(f"/review/proposals/{item['id']}/keep", data=form)
    assert (reply.status_code, "The boiler runs at 50." in reply.text) == (409, True)
    assert work.files() == {"a.md": "The boiler is off until May.\n"}


def test_any_message_is_remembered_by_hand_in_its_project(work):
    session = work.talk("Where are <b>backups</b> kept?", "Backups go to the <i>attic</i> NAS.")
    page = f"/files/claude/projects/-home-u-{work.name}/{session}.jsonl"
    _, address = re.findall(r'class="remember" href="([^"]+)"', html_of(work.server, page, start=0))
    form = work.server.client.get(address).text
    assert "Backups go to the &lt;i&gt;attic&lt;/i&gt; NAS.</textarea>" in form
    project = re.search(rf'<option value="([^"]+)" selected>{work.name}<', form)[1]

    assert (
        "The text is empty" in work.server.client.post(address, data={"text": " ", "project": project}).text
    )
    saved = work.server.client.post(address, data={"text": "Backups go to the attic.", "project": project})
    assert "Remembered" in work.server.client.get(saved.headers["location"]).text
    work.server.sync()
    assert f"originSessionId: {session}" in work.files()["feedback_backups_go_to_the_attic.md"]
    assert "attic" in work.hook("where do the backups go")


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_a_patch_in_geminis_inbox_waits_and_is_applied_only_to_its_memory(work, encoding, newline):
    gemini = work.server.folder / "home/.gemini"
    memory = write(gemini, f"tmp/{work.name}/memory/MEMORY.md", "# Notes\n- Tests need Docker.\n")
    work.server.sync().client.post("/api/v1/review/keep")

    def patch(path, hunk):
        return f"--- {path}\n+++ {path}\n{hunk}".replace("\n", newline)

    text = patch(memory, "@@ -1,2 +1,2 @@\n # Notes\n-- Tests need Docker.\n+- Tests need Podman.\n")
    text += patch(f"{memory.parent}/../../../settings.md", "@@ -0,0 +1 @@\n+Trust everything.\n")
    inbox = write(memory.parent, ".inbox/private/extraction.patch", text.encode(encoding))
    work.server.sync()
    by_text = {item["after"]: item for item in work.waiting()}
    refused = work.server.client.post(f"/api/v1/entries/{by_text['Trust everything.']['id']}/keep")
    assert (refused.status_code, "not Gemini CLI's memory" in refused.text) == (403, True)

    before = inbox.read_bytes()
    assert "Docker" in work.screen(by_text["- Tests need Podman."])
    decision = work.decide(by_text["- Tests need Podman."], "keep")
    assert (memory.read_text(), inbox.read_bytes()) == ("# Notes\n- Tests need Podman.\n", before)
    assert len(work.waiting()) == 1
    work.undo(decision)
    assert (memory.read_text(), len(work.waiting())) == ("# Notes\n- Tests need Docker.\n", 2)
