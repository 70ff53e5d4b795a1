"""Review by file, through the API and the pages of a real server."""

import json
import re
import subprocess
import sys

import pytest

from tests.support.files import shared, write
from tests.support.formats import topic
from tests.support.pages import words

MEMORY = ".claude/projects/-srv-garden/memory"
RULES = (
    "# Rules\n\n## Deploying\n\n- Deploy from main.\n\n"
    "## Layout\n\n- Code in src.\n- Tests in tests.\n\n## Style\n\n- Tabs.\n"
)
CHANGED = (
    "# Rules\n\n## Deploying\n\n- Deploy from release.\n\n## Style\n\n- Tabs.\n- No emoji.\n- No jokes.\n"
)


def files(server):
    return server.api("review", by="file")["items"]


def decide(server, wanted, action):
    return server.client.post(f"/api/v1/entries/{wanted}/{action}")


def text_of(reply):
    return words(reply.text)


def store(*texts):
    return json.dumps([{"id": text[:5], "text": text, "importance": 1} for text in texts], indent=1)


def test_a_file_is_one_item_and_one_decision(serve, root):
    before = {"CLAUDE.md": RULES, "memories.json": store("Likes tea.", "Has a cat.", "Drives a van.")}
    before[f"{MEMORY}/status.md"] = "---\nname: Status\ntype: project\n---\nBeds are dug.\n"
    for path, text in before.items():
        write(root, path, text)
    server = serve(root, "--writable")
    write(
        root, f"{MEMORY}/ask.md", "---\nname: Ask\ntype: feedback\nnode_type: memory\n---\n**Ask** first.\n"
    )
    write(root, "CLAUDE.md", CHANGED)
    write(root, "memories.json", store("Likes teas.", "Drives a van.", "Owns a boat."))
    write(root, f"{MEMORY}/status.md", before[f"{MEMORY}/status.md"] + "Leeks are in.\n")

    listed = files(server.sync())
    assert [(item["path"].rpartition("/")[2], item["changes"]) for item in listed] == [
        ("ask.md", 1), ("CLAUDE.md", 5), ("memories.json", 3), ("status.md", 1),
    ]  # fmt: skip
    first = server.api("review", by="file", limit=3)
    assert (first["total"], server.api("review", by="file", cursor=first["next"])["items"]) == (4, listed[3:])
    assert server.client.get("/api/v1/review?by=line").status_code == 400
    assert "4 files to review" in text_of(server.client.get("/"))
    new = server.client.get("/review").text
    assert "<strong>Ask</strong> first." in new
    assert "<dt>Node type</dt><dd>memory</dd>" in new
    page = server.client.get(listed[1]["url"])
    for said in ("File 2 of 4", "2 new, 1 changed, 2 removed", "Section “Layout” removed · 2 lines"):
        assert said in text_of(page)
    assert page.text.count('aria-label="Decide on this change"') == 3

    for item in listed:
        decide(server, item["id"], "forget").raise_for_status()
    assert {path: (root / path).read_text() for path in before} == before
    assert (files(server), (root / MEMORY / "ask.md").exists()) == ([], False)


def test_a_hunk_is_decided_alone_and_a_files_id_holds_only_for_what_it_had(serve, root):
    write(root, "CLAUDE.md", RULES)
    server = serve(root, "--writable")
    write(root, "CLAUDE.md", CHANGED)
    [item] = files(server.sync())
    _, section, added, _ = re.findall(r'action="/review/([\w-]+)/forget"', server.client.get("/review").text)

    server.client.post(f"/review/{section}/forget")
    server.client.post(f"/review/{added}/correct", data={"text": "- No emoji.\r\n  - Not one."})

    assert (root / "CLAUDE.md").read_text() == RULES.replace(
        "main", "release"
    ) + "- No emoji.\n  - Not one.\n"
    assert decide(server, item["id"], "keep").status_code == 409
    assert [each["changes"] for each in files(server)] == [1]


@pytest.mark.parametrize("rule", [{}, {"type": "yes"}], ids=["file", "type"])
def test_what_passes_is_listed_and_gains_no_trust(serve, root, rule):
    def status(*lines):
        write(root, f"{MEMORY}/status.md", "---\nname: Status\ntype: project\n---\n" + "\n".join(lines))
        return server.sync()

    write(root, f"{MEMORY}/ask.md", "---\nname: Ask\ntype: feedback\n---\nAsk first.\n")
    server = serve(root)
    [item] = files(status("Beds are dug."))
    decide(server, item["id"], "keep")
    server.client.post(f"/review/{files(status('Beds are sown.'))[0]['id']}/pass", data=rule)

    assert files(status("Beds are sown.", "Leeks are in.")) == []
    assert server.api(f"entries/{item['entry']}")["trust"] == "unconfirmed"
    assert "Leeks are in." in text_of(server.client.get("/review/passed"))
    write(root, f"{MEMORY}/ask.md", "---\nname: Ask\ntype: project\n---\nNever ask.\n")
    assert [each["title"] for each in files(server.sync())] == ["Ask"]

    again = {"location": "notes", "type": "project"} if rule else {"location": f"notes/{MEMORY}/status.md"}
    server.client.post("/review/passed", data=again)
    assert len(files(status("All is eaten."))) == 2


def test_held_decisions_are_written_in_one_step_once_that_is_allowed(serve, root):
    write(root, "CLAUDE.md", RULES)
    write(root, f"{MEMORY}/moles.md", topic("Moles", "Moles hate music."))
    server = serve(root)
    write(root, "CLAUDE.md", CHANGED)
    [item] = files(server.sync())
    assert "notes is read-only. Start with --writable" in text_of(server.client.get("/review"))
    decide(server, item["id"], "forget")
    decide(server, server.api("search", q="moles")["items"][0]["id"], "forget")
    assert server.client.post("/api/v1/review/write").status_code == 403
    write(root, "CLAUDE.md", CHANGED + "\nSign your commits.\n")
    server.stop()

    server._arguments.append("--writable")
    assert "2 entries not written yet" in text_of(server.start().idle().client.get("/review"))
    written = server.client.post("/api/v1/review/write").json()

    assert (root / "CLAUDE.md").read_text() == RULES + "\nSign your commits.\n"
    assert not (root / MEMORY / "moles.md").exists()
    assert [each["after"] for each in server.api("review")["items"]] == ["Sign your commits."]
    server.client.post(f"/api/v1/decisions/{written['decision']}/undo").raise_for_status()
    assert "emoji" in (root / "CLAUDE.md").read_text()
    assert server.idle().api("search", q="emoji")["items"] == server.api("search", q="moles")["items"] == []


def test_a_change_from_a_checkout_says_so(serve, root):
    def git(*arguments):
        subprocess.run(
            ["git", "-c", "user.name=A", "-c", "user.email=a@example.org", *arguments], cwd=root, check=True
        )

    git("init", "-q", "-b", "main")
    for text, branch in ((RULES, "old"), (CHANGED, "new")):
        write(root, "CLAUDE.md", text)
        git("add", ".")
        git("commit", "-qm", f"Rules, {branch}")
        git("branch", branch)
    server = serve(root)

    git("checkout", "-q", "old")
    assert re.search(
        r"It came with git checkout, at \w{7} “Rules, old”", text_of(server.sync().client.get("/review"))
    )
    write(root, "CLAUDE.md", RULES + "- By hand.\n")
    assert "came with git" not in text_of(server.sync().client.get("/review"))


def test_a_refused_keep_all_is_not_listed(serve, root):
    write(root, "CLAUDE.md", RULES)
    server = serve(root)
    write(root, "CLAUDE.md", CHANGED)

    assert server.sync().client.post("/review/keep-all", data={"version": "old"}).status_code == 409
    assert "No decision yet" in server.client.get("/review/decisions").text


def test_history_compares_any_two_versions_and_shows_a_move(serve, root):
    write(root, "CLAUDE.md", RULES)
    server = serve(root)
    for text in (CHANGED, RULES.replace("- Tests in tests.\n", "") + "- Tests in tests.\n"):
        write(root, "CLAUDE.md", text)
        server.sync()
    newest, _, oldest = re.findall(r"\?version=(\w+)", server.client.get("/history/notes/CLAUDE.md").text)

    page = server.client.get(f"/history/notes/CLAUDE.md?version={oldest}&against={newest}")

    assert "Moved from “Layout” to “Style” Tests in tests." in text_of(page)
    assert "<ins" not in page.text


def test_the_real_night_takes_eight_decisions(serve, tmp_path):
    def contents():
        found = (*home.glob(".claude/projects/*/memory/*.md"), *home.glob("code/*/CLAUDE.md"))
        return {path: path.read_bytes() for path in found}

    home = tmp_path / "home"
    subprocess.run([sys.executable, shared("tools/real_home.py"), "make", home], check=True)
    evening = contents()
    server = serve(home / "code/recommendarr", "--agents", "--writable", env={"HOME": str(home)})
    subprocess.run([sys.executable, shared("tools/real_home.py"), "night", home], check=True)
    morning, listed = contents(), files(server.sync())

    decisions = [decide(server, item["id"], "forget").json()["decision"] for item in listed]
    assert (len(decisions), files(server), contents()) == (8, [], evening)

    for number in decisions:
        server.client.post(f"/api/v1/decisions/{number}/undo").raise_for_status()
    assert (contents(), len(files(server.sync()))) == (morning, 8)
